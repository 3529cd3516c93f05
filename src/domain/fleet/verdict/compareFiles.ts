import * as Order from "effect/Order"
import type { ArtifactRow, Difference } from "../Report.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { withCachesFolded } from "./cacheFolders.ts"
import type { Ran } from "./executions.ts"

/** The field's value on each machine, unless it is the same on all. `identity` is for a value that is shown in short. */
export const fieldDifference = (
  field: string,
  executions: ReadonlyArray<Ran>,
  value: (execution: Ran) => string,
  identity = value,
): Array<Difference> => {
  if (new Set(executions.map(identity)).size < 2) return []
  const values = Object.fromEntries(executions.map((execution) => [execution.lease.machine_id, value(execution)]))
  return [{ field, values, explained: false, diffs: [] }]
}

export const artifactRows = (task: Task, executions: ReadonlyArray<Ran>): Array<ArtifactRow> => {
  const files = executions.flatMap(({ label, envelope }) =>
    (envelope.artifacts ?? []).map((file) => ({ label, ...file })),
  )
  return [...Map.groupBy(files, ({ path }) => path)]
    .toSorted(([a], [b]) => Order.String(a, b))
    .map(([path, copies]) => ({
      path,
      equal:
        task.mode === "split"
          ? null
          : copies.length === executions.length && new Set(copies.map((copy) => copy.sha256)).size === 1,
      copies: copies.map(({ label, sha256, bytes, stored = true }) => ({ label, sha256, bytes, stored })),
    }))
}

const MAX_ARTIFACT_DIFFERENCES = 20

const artifactDifferences = (artifacts: ReadonlyArray<ArtifactRow>, executions: ReadonlyArray<Ran>) =>
  artifacts
    .filter(({ equal }) => equal === false)
    .slice(0, MAX_ARTIFACT_DIFFERENCES)
    .flatMap(({ path, copies }) => {
      const described = new Map(copies.map(({ label, sha256, bytes }) => [label, `${bytes} bytes, sha256 ${sha256}`]))
      return fieldDifference(`artifact ${path}`, executions, ({ label }) => described.get(label) ?? "missing")
    })

/** Compares what a replicated command left behind: artifacts, the paths it changed and, for a run that writes, their content. */
export const fileDifferences = (
  task: Task,
  artifacts: ReadonlyArray<ArtifactRow>,
  executions: ReadonlyArray<Ran>,
): Array<Difference> => {
  // A W2M agent reports neither.
  const reporting = executions.filter(({ envelope }) => envelope.changed_paths !== undefined)
  const measured = executions.filter(({ envelope }) => envelope.post_tree_fingerprint)
  // An older agent lists each file of a cache.
  const paths = ({ envelope }: Ran) => withCachesFolded(envelope.changed_paths ?? []).toSorted()
  const sets = reporting.map((execution) => new Set(paths(execution)))
  const isShared = (path: string) => Number(sets.every((set) => set.has(path)))
  const changed = fieldDifference(
    "changed_paths",
    reporting,
    (execution) =>
      listed(
        paths(execution).toSorted((a, b) => isShared(a) - isShared(b)),
        20,
      ) || "none",
    (execution) => JSON.stringify([paths(execution), execution.envelope.changed_paths_omitted ?? 0]),
  )
  // JUnit files hold timings, so trees with them never match.
  const content =
    task.write && !task.junit?.length && changed.length === 0
      ? fieldDifference("post_tree_fingerprint", measured, ({ envelope }) => envelope.post_tree_fingerprint ?? "")
      : []
  return [...artifactDifferences(artifacts, executions), ...changed, ...content]
}
