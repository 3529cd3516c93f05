import * as Order from "effect/Order"
import { counted } from "../../counted.ts"
import { redact } from "../../secrets/redact.ts"
import type { AnchorProblem, Outcome } from "../Report.ts"
import type { Envelope } from "../wire/envelope.ts"
import { isOpen, type LeaseRecord, type RunRecord } from "../wire/run.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { anchorProblems } from "./anchorProblems.ts"
import { type Captured, capturedUnder, type StreamName, STREAMS } from "./captured.ts"
import { sharedSecrets } from "./sharedSecrets.ts"
import { failureCount, type Tests, testsOf } from "./testsOf.ts"

type Streams = Record<StreamName, Captured>

/** One lease, judged by itself. */
export interface Execution {
  /** Unique in its run. */
  readonly label: string
  readonly lease: LeaseRecord
  readonly outcome: Outcome
  /** It failed, and a later try came to an end. */
  readonly retried?: boolean
  readonly reasons: ReadonlyArray<string>
  readonly problems: ReadonlyArray<AnchorProblem>
  /** What it printed, so far if it did not finish. Equal secrets have equal markers on every machine. */
  readonly output: Streams | undefined
  readonly tests: Tests | undefined
}

/** An execution that came to its own end, on the right files. */
export interface Ran extends Execution {
  readonly envelope: Envelope
  readonly output: Streams
  readonly tests: Tests
}

export const thatRan = (executions: ReadonlyArray<Execution>): Array<Ran> =>
  executions.flatMap((execution) => {
    const { outcome, output, tests, lease } = execution
    const counts = !lease.superseded && (outcome === "ok" || outcome === "failed")
    return counts && lease.envelope && output && tests
      ? [{ ...execution, envelope: lease.envelope, output, tests }]
      : []
  })

const PYTEST_FOUND_NO_TESTS = 5

/** pytest has an exit code of its own for a batch whose files all skip themselves. Whether each ran is checked apart. */
const hadNothingToRun = (task: Task, envelope: Envelope, { transcript }: Tests) =>
  task.mode === "split" &&
  envelope.exit_code === PYTEST_FOUND_NO_TESTS &&
  transcript?.runs.length === 1 &&
  transcript.runs.every(
    ({ runner, totals, unnamed_files }) =>
      runner === "pytest" && totals.passed + totals.failed === 0 && (task.split === "queue" || Boolean(unnamed_files)),
  )

const failure = (task: Task, envelope: Envelope, tests: Tests): string | undefined => {
  if (envelope.setup && envelope.setup.exit_code !== 0)
    return `setup failed (exit code ${envelope.setup.exit_code ?? "none"})`
  if (envelope.status === "timeout") return envelope.message ? "timed out" : `timed out after ${task.timeout_ms} ms`
  if (envelope.status === "crashed") return envelope.signal ? `killed by ${envelope.signal}` : "crashed"
  if (hadNothingToRun(task, envelope, tests)) return undefined
  if (envelope.status !== "ok" || envelope.exit_code !== 0) return `exit code ${envelope.exit_code ?? "none"}`
  const asked = task.compare === undefined || task.junit?.length
  const runs = asked ? tests.runs : []
  const failed = runs.reduce((sum, run) => sum + failureCount(run), 0)
  if (failed > 0) return `${counted(failed, "test")} failed, although the exit code was 0`
  return tests.erred.length > 0 ? `${listed(tests.erred)} reported a failure, although the exit code was 0` : undefined
}

const ending = (task: Task, lease: LeaseRecord, tests: Tests | undefined): [Outcome, string | undefined] => {
  const { state, envelope } = lease
  const message = envelope?.message ?? lease.message
  if (isOpen(lease)) return ["pending", undefined]
  if (state === "refused" || envelope?.status === "refused") {
    return ["refused", [lease.refusal_reason ?? envelope?.refusal_reason, message].filter(Boolean).join(": ")]
  }
  const finished = envelope?.status === "ok" || envelope?.status === "nonzero_exit"
  if (envelope?.status === "cancelled" || (state === "cancelled" && !finished)) return ["cancelled", message]
  if (envelope === null || tests === undefined || envelope.status === "lost")
    return ["expired", message ?? "contact was lost; the command may have run"]
  const reason = failure(task, envelope, tests)
  return [reason === undefined ? "ok" : "failed", [...new Set([reason, envelope.message])].filter(Boolean).join("; ")]
}

const canonicalOrder = Order.mapInput(
  Order.Tuple([Order.Number, Order.String, Order.String, Order.Number]),
  (lease: LeaseRecord) => [lease.index, lease.machine_name, lease.machine_id, lease.attempt] as const,
)

const unfinished = (text: string): Captured => ({
  text,
  whole: false,
  decoded: true,
  raw: undefined,
  normalized: undefined,
})

const outputOf = ({ envelope, late_envelope, output_so_far }: LeaseRecord, key: string): Streams | undefined => {
  const sent = envelope ?? late_envelope
  const streams = sent && { stdout: capturedUnder(key, sent, "stdout"), stderr: capturedUnder(key, sent, "stderr") }
  const finished = sent?.status === "ok" || sent?.status === "nonzero_exit"
  if (finished || streams?.stdout.text || streams?.stderr.text) return streams
  if (output_so_far) return { stdout: unfinished(output_so_far.stdout), stderr: unfinished(output_so_far.stderr) }
  return sent?.status === "timeout" || sent?.status === "crashed" ? streams : undefined
}

/** Hides secrets alike in what every machine sent, whether its agent hid them, knew them or neither. */
const hiddenAlike = (leases: ReadonlyArray<LeaseRecord>, key: string) => {
  const sent = leases.map((lease) => outputOf(lease, key))
  const hiddenWith = (hide: (text: string) => string, all: typeof sent) =>
    all.map(
      (streams) =>
        streams && {
          stdout: { ...streams.stdout, text: hide(streams.stdout.text) },
          stderr: { ...streams.stderr, text: hide(streams.stderr.text) },
        },
    )
  const known = hiddenWith((text) => redact(text, { key }), sent)
  const reported = leases.map(({ envelope }) =>
    (envelope?.tests?.cases ?? []).map(({ name, message = "" }) => `${name}\n${message}`).join("\n"),
  )
  const printed = STREAMS.map((stream) => known.flatMap((streams) => streams?.[stream].text ?? []))
  const held = [...printed, reported].flatMap((texts) => sharedSecrets(texts, key))
  const hide = (text: string) => redact(text, { key, held })
  return { hide, outputs: held.length > 0 ? hiddenWith(hide, known) : known }
}

/** The try that counts keeps the plain label, and the others get their numbers. */
const withTriesApart = (executions: Array<Execution>) => {
  const counting = new Map(thatRan(executions).map(({ label, lease }) => [label, lease.attempt]))
  return executions.map((one): Execution => {
    const { attempt, retry = 0 } = one.lease
    const counts = counting.get(one.label) ?? attempt
    if (attempt === counts) return one
    return { ...one, label: `${one.label} (try ${retry + 1})`, ...(attempt < counts && { retried: true }) }
  })
}

/** In an order that does not depend on who paired or finished first. */
export const executionsOf = ({ task, leases }: Pick<RunRecord, "task" | "leases">): Array<Execution> => {
  const idsByName = Map.groupBy(
    new Map(leases.map((lease) => [lease.machine_id, lease.machine_name])),
    ([, name]) => name,
  )
  const sorted = leases.toSorted(canonicalOrder)
  // A run of the first release has no key. No digest leaves the judge, so any will do.
  const { hide, outputs } = hiddenAlike(sorted, task.secret_key ?? task.task_id)
  const executions = sorted.map((lease, place): Execution => {
    const output = outputs[place]
    const { machine_id, machine_name } = lease
    const name = idsByName.get(machine_name)?.length === 1 ? machine_name : `${machine_name} (${machine_id})`
    const label = task.mode === "split" ? `${name} #${lease.index}` : name
    const problems = anchorProblems(task, lease).map((problem) => ({ machine_name: name, ...problem }))
    if (problems.length > 0) {
      return {
        label,
        lease,
        outcome: "unverifiable",
        reasons: problems.map(({ problem }) => problem),
        problems,
        output: undefined,
        tests: undefined,
      }
    }
    const tests = lease.envelope && output ? testsOf(task, lease.envelope, output, hide) : undefined
    const [outcome, reason] = ending(task, lease, tests)
    return { label, lease, outcome, reasons: reason ? [hide(reason)] : [], problems, output, tests }
  })
  return task.retry ? withTriesApart(executions) : executions
}
