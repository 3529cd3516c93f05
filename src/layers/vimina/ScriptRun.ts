import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import type { Host } from "../../domain/desktop/Host.ts"
import { redact } from "../../domain/secrets/redact.ts"
import { ScriptFailed } from "../../domain/vimina/errors.ts"
import type { ScriptReport, ScriptState } from "../../domain/vimina/results.ts"
import type { Position } from "../../domain/vimina/vma/Fault.ts"
import { shown } from "../../domain/vimina/vma/values.ts"
import type { Turn } from "../../services/desktop/Desktop.ts"
import type { EngineError, InputError } from "../../services/vimina/Vimina.ts"

const WARNINGS = 20
const LOG_LINES = 1000
const LOG_LINE_LENGTH = 2000

export const noTurn: Turn<never> = { take: Effect.void, giveUp: Effect.void, during: (work) => work }

/** A script that an engine is ready to run. */
export interface Job {
  /** Absent for a script that touches no machine. */
  readonly host: Host | undefined
  readonly totalLines: number
  readonly canPause: boolean
  /** Whether it can change its machine. */
  readonly acts: boolean
  /** Kept while it runs, and given up while it is paused. */
  readonly turn: Turn<InputError>
  /** Words that the approval question adds, such as the window that it starts in. */
  readonly remark: string
  /** Set when it types a named secret that asks before each use. */
  readonly alwaysAsk?: boolean
  /** Notes the window in front, and gives the program that brings it back once a question has been answered. */
  readonly wayBack: Effect.Effect<Effect.Effect<void, InputError>, EngineError>
  readonly execute: (run: ScriptRun) => Effect.Effect<void, ScriptFailed>
}

export interface Progress {
  readonly position?: Position
  readonly linesExecuted: number
  readonly warnings: ReadonlyArray<string>
}

/** One run of a script: its state, its log, and a clock that stands still while it is paused. */
export class ScriptRun {
  readonly job: Job
  /** The engine replaces these two with views of its own state. */
  progress: () => Progress = () => ({ linesExecuted: 0, warnings: [] })
  variables: () => ScriptReport["variables"] = () => ({})
  state: Exclude<ScriptState, "idle"> = "running"
  failure: ScriptFailed | undefined
  private readonly lines: Array<string> = []
  private readonly warnings = new Set<string>()
  private dropped = 0
  private readonly going = Latch.makeUnsafe(true)
  private readonly halted = Latch.makeUnsafe(false)
  private readonly echo: (line: string) => Effect.Effect<void>

  constructor(job: Job, echo: (line: string) => Effect.Effect<void>) {
    this.job = job
    this.echo = echo
  }

  get active(): boolean {
    return this.state === "running" || this.state === "paused"
  }

  get whenGoing(): Effect.Effect<void> {
    return this.going.await
  }

  setPaused(paused: boolean): void {
    if (!this.active) return
    this.state = paused ? "paused" : "running"
    const [closing, opening] = paused ? [this.going, this.halted] : [this.halted, this.going]
    closing.closeUnsafe()
    opening.openUnsafe()
  }

  /** Waits for `ms` of running time. */
  rest(ms: number): Effect.Effect<void> {
    return Effect.gen({ self: this }, function* () {
      for (let left = ms; left > 0;) {
        yield* this.going.await
        const start = yield* Clock.currentTimeMillis
        if (yield* Effect.raceFirst(Effect.as(Effect.sleep(left), true), Effect.as(this.halted.await, false))) return
        left -= (yield* Clock.currentTimeMillis) - start
      }
    })
  }

  log(text: string): Effect.Effect<void> {
    return Effect.suspend(() => {
      const line = shown(text, LOG_LINE_LENGTH)
      if (this.lines.push(line) > LOG_LINES) {
        this.lines.shift()
        this.dropped++
      }
      return this.echo(line)
    })
  }

  warn(text: string): void {
    if (this.warnings.size < WARNINGS) this.warnings.add(text)
  }

  /** A failure at the place where the script now is. */
  fail(problem: string): Effect.Effect<never, ScriptFailed> {
    return Effect.suspend(() =>
      Effect.fail(
        new ScriptFailed({
          ...this.progress().position,
          problem: redact(problem),
          log: [...this.lines],
          variables: this.variables(),
        }),
      ),
    )
  }

  report(): ScriptReport {
    const { position, linesExecuted, warnings } = this.progress()
    const { state, active, failure, job } = this
    return {
      ok: true,
      state,
      running: active,
      paused: state === "paused",
      ...(!active && { success: state === "finished" }),
      ...(failure && { error: new ScriptFailed({ ...position, problem: failure.problem, log: [] }).message }),
      ...(job.host && { machine: job.host.label }),
      ...(position && { currentLine: position.line }),
      totalLines: job.totalLines,
      linesExecuted,
      log: [...this.lines],
      logDropped: this.dropped,
      warnings: [...warnings, ...this.warnings].map((warning) => redact(warning)),
      variables: this.variables(),
    }
  }
}
