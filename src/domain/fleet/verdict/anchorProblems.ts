import type { AnchorProblem } from "../Report.ts"
import type { AnchorMismatch, Envelope } from "../wire/envelope.ts"
import type { LeaseRecord } from "../wire/run.ts"
import type { Task } from "../wire/task.ts"

type Problem = Omit<AnchorProblem, "machine_name">

const NAMES = { commit: "commit", tree: "working tree", command: "command hash" }

const described = ({ anchor, expected, actual, paths = [], paths_omitted, note }: AnchorMismatch): Problem => {
  const what =
    expected === null
      ? `the dispatcher gave no ${NAMES[anchor]}`
      : actual === null
        ? `its ${NAMES[anchor]} could not be taken`
        : `its ${NAMES[anchor]} is ${actual.slice(0, 12)}, not ${expected.slice(0, 12)}`
  const remarks = [note, paths_omitted ? `${paths_omitted} more paths differ` : ""].filter(Boolean)
  return { anchor, problem: remarks.length > 0 ? `${what} (${remarks.join("; ")})` : what, paths }
}

/** An envelope's `base_commit` and `base_tree` only echo the offer, so these look at what the machine measured. */
const measuredMismatches = (task: Task, envelope: Envelope): Array<AnchorMismatch> => {
  const head = (envelope.pre_head_commit ?? envelope.head_commit) || null
  const measured: Array<AnchorMismatch> = [
    { anchor: "commit", expected: task.base_commit, actual: head },
    {
      anchor: "tree",
      expected: task.base_tree,
      actual: envelope.pre_tree_fingerprint ?? null,
      ...(envelope.fingerprint_error && { note: envelope.fingerprint_error }),
    },
    { anchor: "command", expected: task.command_hash, actual: envelope.command_hash ?? null },
  ]
  return measured.filter(({ expected, actual }) => expected === null || expected !== actual)
}

/** Why nothing can be concluded from this lease's result. Empty when it is sound. */
export const anchorProblems = (task: Task, { envelope, validation_errors }: LeaseRecord): Array<Problem> => {
  if (envelope === null) return []
  if (validation_errors.length > 0) {
    return [{ anchor: "envelope", problem: `its result lacks a valid ${validation_errors.join(", ")}`, paths: [] }]
  }
  if (envelope.anchor_mismatches?.length) return envelope.anchor_mismatches.map(described)
  if (envelope.status === "unverifiable") {
    const problem = envelope.message ?? envelope.fingerprint_error ?? "it could not verify its checkout"
    return [{ anchor: "tree", problem, paths: [] }]
  }
  const ran = envelope.status === "ok" || envelope.status === "nonzero_exit" || envelope.status === "timeout"
  const mismatches = measuredMismatches(task, envelope)
  // An agent that broke down early has measured nothing, and that is its failure, not a mismatch.
  return (
    ran ? mismatches : envelope.status === "crashed" ? mismatches.filter(({ actual }) => actual !== null) : []
  ).map(described)
}
