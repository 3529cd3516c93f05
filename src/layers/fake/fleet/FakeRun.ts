import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { expand } from "../../../domain/fleet/agent/command.ts"
import { envelopeFor, type Findings, outputFields } from "../../../domain/fleet/agent/envelope.ts"
import { outputCapture } from "../../../domain/fleet/agent/outputCapture.ts"
import type { Board } from "../../../domain/fleet/relay/Board.ts"
import {
  againstHistory,
  type CommandHistory,
  historyKey,
  NO_HISTORY,
} from "../../../domain/fleet/relay/commandHistory.ts"
import { publicLease, type StoredLease } from "../../../domain/fleet/relay/stored.ts"
import { offerOf, recordOf } from "../../../domain/fleet/relay/views.ts"
import type { Report } from "../../../domain/fleet/Report.ts"
import type { TestCase } from "../../../domain/fleet/TestResults.ts"
import { judge } from "../../../domain/fleet/verdict/judge.ts"
import { retryAfter } from "../../../domain/fleet/verdict/retries.ts"
import { toTime } from "../../../domain/fleet/wire/basics.ts"
import { type Device, Feature } from "../../../domain/fleet/wire/device.ts"
import type { Envelope } from "../../../domain/fleet/wire/envelope.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { isOpen, type RunRecord } from "../../../domain/fleet/wire/run.ts"
import type { OutputUpdate } from "../../../services/fleet/RelayClient.ts"

export interface FakeResult {
  readonly stdout?: string
  readonly stderr?: string
  readonly exitCode?: number
  readonly tests?: ReadonlyArray<TestCase>
  /** Contents by path. */
  readonly artifacts?: Readonly<Record<string, string>>
}

export interface FakeFleetMachine {
  readonly name: string
  /** Default: `linux`. */
  readonly os?: "windows" | "macos" | "linux"
  readonly online?: boolean
  readonly labels?: ReadonlyArray<string>
  /** Tool versions by name. */
  readonly tools?: Readonly<Record<string, string>>
  /** Where its checkout differs from the dispatcher's, which makes a run without sync unverifiable. */
  readonly differingPaths?: ReadonlyArray<string>
  /** Gets the argv with its placeholders filled in. `hangs` runs until it is cancelled. Default: passes in silence. */
  readonly run?: (argv: ReadonlyArray<string>) => FakeResult | "hangs" | "lost"
}

const idOf = ({ name }: FakeFleetMachine) => sha256(name).slice(0, 16)

export const deviceOf = (machine: FakeFleetMachine): Device => ({
  machine_id: idOf(machine),
  machine_name: machine.name,
  platform: { os: machine.os ?? "linux", arch: "x64" },
  caps: machine.tools ?? {},
  labels: machine.labels ?? [],
  features: [Feature.extended, Feature.sync, Feature.workTrees, Feature.env],
  online: machine.online ?? true,
  streams: machine.online === false ? 0 : 1,
  paired_at: toTime(0),
  last_seen_at: toTime(0),
})

const captured = (text = "") => {
  const capture = outputCapture("utf-8")
  capture.write(Buffer.from(text))
  return capture.end()
}

/** One run of the fake relay: a real `Board`, with each lease answered by its machine's function. */
export class FakeRun {
  readonly verdict = Deferred.makeUnsafe<Report>()
  readonly printed: Array<OutputUpdate> = []
  readonly #board: Board
  readonly #machines: ReadonlyMap<string, FakeFleetMachine>
  readonly #store: (data: Uint8Array) => string
  readonly #envelopes = new Map<number, Envelope>()
  readonly #histories: Map<string, CommandHistory>
  #finishedAt: string | null = null
  #given: Report | undefined

  constructor(
    board: Board,
    machines: ReadonlyArray<FakeFleetMachine>,
    store: (data: Uint8Array) => string,
    histories: Map<string, CommandHistory>,
  ) {
    this.#histories = histories
    this.#board = board
    this.#machines = new Map(machines.map((machine) => [idOf(machine), machine]))
    this.#store = store
  }

  leases() {
    return this.#board.leases.map(publicLease)
  }

  record(): RunRecord {
    const { plan, leases, cancelled } = this.#board
    const rows = leases.map((lease) => ({ lease, envelope: this.#envelopes.get(lease.number) ?? null }))
    return recordOf(plan, rows, { cancelled, finished_at: this.#finishedAt })
  }

  report(): Report {
    return this.#given ?? judge(this.record(), this.#finishedAt ?? this.#board.plan.task.created_at)
  }

  /** Answers every offer, those that an answer brings about included. */
  advance(now: number): void {
    for (const lease of this.#board.leases) {
      if (lease.state !== "offered" || lease.held) continue
      const findings = this.#findings(lease)
      if (findings === undefined) this.#board.heartbeat(lease, {}, now)
      else this.#close(lease, findings, now)
    }
    if (!this.#board.idle) return
    this.#finishedAt = toTime(now)
    const key = historyKey(this.#board.plan.task)
    const [report, history] = againstHistory(this.report(), this.#histories.get(key) ?? NO_HISTORY)
    this.#histories.set(key, history)
    this.#given = report
    Deferred.doneUnsafe(this.verdict, Effect.succeed(report))
  }

  cancel(now: number): boolean {
    if (this.#finishedAt !== null) return false
    this.#board.cancel(now)
    for (const lease of this.#board.leases.filter(isOpen)) this.#close(lease, { status: "cancelled" }, now)
    this.advance(now)
    return true
  }

  #close(lease: StoredLease, findings: Findings, now: number): void {
    const profile = deviceOf(this.#machines.get(lease.machine_id)!)
    const { task } = this.#board.plan
    const envelope = envelopeFor(offerOf(task, lease), profile, findings)
    this.#envelopes.set(lease.number, envelope)
    const result = { outcome: findings.status, refusal_reason: null, validation_errors: [] }
    this.#board.report(lease, result, now, retryAfter(task, lease, envelope, []))
  }

  #findings(lease: StoredLease): Findings | undefined {
    const { task } = this.#board.plan
    const { machine_id, machine_name, index } = lease
    const { differingPaths: paths = [], run } = this.#machines.get(machine_id)!
    if (paths.length > 0 && !task.sync) {
      return {
        status: "unverifiable",
        anchor_mismatches: [{ anchor: "tree", expected: task.base_tree, actual: sha256(paths.join()), paths }],
      }
    }
    const result = run?.(expand(task.command_argv, offerOf(task, lease))) ?? {}
    if (result === "hangs") return undefined
    if (result === "lost") return { status: "lost" }
    for (const stream of ["stdout", "stderr"] as const) {
      const text = result[stream]
      if (text) this.printed.push({ type: "output", machine_id, machine_name, index, stream, text })
    }
    const files = Object.entries(result.artifacts ?? {}).map(([path, text]) => ({ path, data: Buffer.from(text) }))
    return {
      status: result.exitCode ? "nonzero_exit" : "ok",
      exit_code: result.exitCode ?? 0,
      head_commit: task.base_commit,
      pre_tree_fingerprint: task.base_tree,
      ...outputFields(captured(result.stdout), captured(result.stderr)),
      ...(result.tests && { tests: { cases: result.tests, unreadable: [] } }),
      ...(task.artifacts && {
        artifacts: files.map(({ path, data }) => ({ path, bytes: data.length, sha256: this.#store(data) })),
      }),
    }
  }
}
