import * as Effect from "effect/Effect"
import { CANCELLED_EARLY, MAX_LISTED_PATHS } from "../../../domain/fleet/agent/envelope.ts"
import { NotRun } from "../../../domain/fleet/agent/errors.ts"
import type { AnchorCheck, Anchors, ExpectedAnchors } from "../../../domain/fleet/anchors.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"

export const anchorFields = (anchors: Anchors) => ({
  pre_tree_fingerprint: anchors.tree,
  pre_head_commit: anchors.commit,
  head_commit: anchors.commit,
  dirty_before: anchors.dirty,
  line_endings: anchors.lineEndings,
})

/** Ends the job, naming the anchor and the paths that differ. */
export const mismatched = (
  anchor: NonNullable<AnchorCheck["mismatch"]>,
  { actual, paths }: Pick<AnchorCheck, "actual" | "paths">,
  expected: ExpectedAnchors,
  message: string,
) => {
  const listed = {
    paths: paths.slice(0, MAX_LISTED_PATHS),
    paths_omitted: Math.max(0, paths.length - MAX_LISTED_PATHS),
  }
  const anchor_mismatches = [{ anchor, expected: expected[anchor], actual: actual[anchor], ...listed }]
  return new NotRun({ findings: { status: "unverifiable", anchor_mismatches, message, ...anchorFields(actual) } })
}

export const unlessCancelled = <A, E, R>(job: Job, work: Effect.Effect<A, E, R>) =>
  Effect.raceFirst(work, Effect.andThen(job.cancelled, new NotRun({ findings: CANCELLED_EARLY })))
