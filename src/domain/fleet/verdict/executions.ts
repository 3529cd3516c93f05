import * as Order from "effect/Order"
import type { AnchorProblem, Outcome } from "../Report.ts"
import type { Envelope } from "../wire/envelope.ts"
import { isOpen, type LeaseRecord, type RunRecord } from "../wire/run.ts"
import type { Task } from "../wire/task.ts"
import { counted } from "../../counted.ts"
import { anchorProblems } from "./anchorProblems.ts"

/** One lease, judged by itself. */
export interface Execution {
  /** Unique in its run. */
  readonly label: string
  readonly lease: LeaseRecord
  readonly outcome: Outcome
  readonly reasons: ReadonlyArray<string>
  readonly problems: ReadonlyArray<AnchorProblem>
}

/** An execution that came to its own end, on the right files. */
export interface Ran extends Execution {
  readonly envelope: Envelope
}

export const thatRan = (executions: ReadonlyArray<Execution>): Array<Ran> =>
  executions.flatMap((execution) => {
    const {
      outcome,
      lease: { envelope, superseded },
    } = execution
    return envelope && !superseded && (outcome === "ok" || outcome === "failed") ? [{ ...execution, envelope }] : []
  })

const failure = (task: Task, envelope: Envelope): string | undefined => {
  if (envelope.setup && envelope.setup.exit_code !== 0)
    return `setup failed (exit code ${envelope.setup.exit_code ?? "none"})`
  if (envelope.status === "timeout") return envelope.message ? "timed out" : `timed out after ${task.timeout_ms} ms`
  if (envelope.status === "crashed") return envelope.signal ? `killed by ${envelope.signal}` : "crashed"
  if (envelope.status !== "ok" || envelope.exit_code !== 0) return `exit code ${envelope.exit_code ?? "none"}`
  const failed = envelope.tests?.cases.filter(({ status }) => status === "failed").length
  return failed ? `${counted(failed, "test")} failed, although the exit code was 0` : undefined
}

const ending = (task: Task, lease: LeaseRecord): [Outcome, string | undefined] => {
  const { state, envelope } = lease
  const message = envelope?.message ?? lease.message
  if (isOpen(lease)) return ["pending", undefined]
  if (state === "refused" || envelope?.status === "refused") {
    return ["refused", [lease.refusal_reason ?? envelope?.refusal_reason, message].filter(Boolean).join(": ")]
  }
  const finished = envelope?.status === "ok" || envelope?.status === "nonzero_exit"
  if (envelope?.status === "cancelled" || (state === "cancelled" && !finished)) return ["cancelled", message]
  if (envelope === null || envelope.status === "lost")
    return ["expired", message ?? "contact was lost; the command may have run"]
  const reason = failure(task, envelope)
  return [reason === undefined ? "ok" : "failed", [...new Set([reason, envelope.message])].filter(Boolean).join("; ")]
}

const canonicalOrder = Order.mapInput(
  Order.Tuple([Order.Number, Order.String, Order.String, Order.Number]),
  (lease: LeaseRecord) => [lease.index, lease.machine_name, lease.machine_id, lease.attempt] as const,
)

/** In an order that does not depend on who paired or finished first. */
export const executionsOf = ({ task, leases }: RunRecord): Array<Execution> => {
  const idsByName = Map.groupBy(
    new Map(leases.map((lease) => [lease.machine_id, lease.machine_name])),
    ([, name]) => name,
  )
  return leases.toSorted(canonicalOrder).map((lease) => {
    const { machine_id, machine_name } = lease
    const name = idsByName.get(machine_name)?.length === 1 ? machine_name : `${machine_name} (${machine_id})`
    const label = task.mode === "split" ? `${name} #${lease.index}` : name
    const problems = anchorProblems(task, lease).map((problem) => ({ machine_name: name, ...problem }))
    if (problems.length > 0) {
      return { label, lease, outcome: "unverifiable", reasons: problems.map(({ problem }) => problem), problems }
    }
    const [outcome, reason] = ending(task, lease)
    return { label, lease, outcome, reasons: reason ? [reason] : [], problems }
  })
}
