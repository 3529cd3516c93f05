/** The life of scripts on either engine: one at a time on a machine, ended by stop, time limit, cancel or unload. */
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import { Unsupported } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { unrecorded } from "../../domain/desktop/recording/Entry.ts"
import { counted } from "../../domain/counted.ts"
import { ScriptFailed, ScriptRunning, ScriptStopped } from "../../domain/vimina/errors.ts"
import { LOG_PREFIX, type ScriptReport } from "../../domain/vimina/results.ts"
import { Caller } from "../../services/Caller.ts"
import { record } from "../../services/desktop/Recorder.ts"
import { Watchers } from "../../services/desktop/Watchers.ts"
import { Settings } from "../../services/Settings.ts"
import { storeInMemory } from "../conversationStore.ts"
import { type Job, ScriptRun } from "./ScriptRun.ts"

interface Started {
  readonly conversation: string
  readonly run: ScriptRun
  readonly fiber: Fiber.Fiber<void, ScriptFailed>
}

const NO_MACHINE = "this computer"

const idle: ScriptReport = {
  ok: true,
  state: "idle",
  running: false,
  paused: false,
  linesExecuted: 0,
  log: [],
  logDropped: 0,
  warnings: [],
  variables: {},
}

const STOP_POLL_MS = 200

const refuseIfStopped = ({ host, acts }: Job) =>
  host && acts ? Effect.flatMap(Watchers, (watchers) => watchers.refuseIfStopped(host)) : Effect.void

/** A script that waits, or that Vimina.exe runs, asks the driver for nothing that it could refuse. */
const untilStopped = (job: Job) =>
  refuseIfStopped(job).pipe(
    Effect.catchIf(
      ({ _tag }) => _tag !== "MachineStopped",
      () => Effect.void,
    ),
    Effect.delay(STOP_POLL_MS),
    Effect.forever,
  )

const settle = (run: ScriptRun, exit: Exit.Exit<void, ScriptFailed>) => {
  if (Exit.isSuccess(exit)) run.state = "finished"
  else if (Cause.hasInterruptsOnly(exit.cause)) run.state = "stopped"
  else {
    run.state = "failed"
    run.failure = Option.getOrElse(
      Cause.findErrorOption(exit.cause),
      () => new ScriptFailed({ problem: `Farhand itself failed (${Cause.squash(exit.cause)}).`, log: [] }),
    )
  }
}

export const makeScripts = Effect.gen(function* () {
  const { scriptTimeoutMs } = (yield* Settings).config.vimina
  const scope = yield* Effect.scope
  /** The latest run on each machine, the very latest last. */
  const history = storeInMemory((): { runs: Array<Started> } => ({ runs: [] }))
  const active = new Set<Started>()

  const requireFree = (job: Job, conversation: string) =>
    Effect.suspend(() => {
      const isBusy = [...active].some(
        (other) => other.run.job.host?.id === job.host?.id && (job.host || other.conversation === conversation),
      )
      return isBusy ? Effect.fail(new ScriptRunning({ machine: job.host?.label ?? NO_MACHINE })) : Effect.void
    })

  const start = Effect.fnUntraced(function* (job: Job, background: boolean) {
    const { conversation, progress } = yield* Caller
    yield* requireFree(job, conversation)
    const run = new ScriptRun(job, (line) => (background ? Effect.void : progress(LOG_PREFIX + line)))
    const tooLong = `It ran for ${scriptTimeoutMs} ms, which is the limit (vimina.scriptTimeoutMs).`
    const outOfTime = Effect.andThen(run.rest(scriptTimeoutMs), run.fail(tooLong))
    const inItsTurn = Effect.catch(job.turn.during(job.execute(run)), (error) =>
      error._tag === "ScriptFailed" ? Effect.fail(error) : run.fail(error.message),
    )
    const stopPressed = Effect.catch(untilStopped(job), ({ message }) => run.fail(message))
    const fiber = yield* Effect.forkIn(Effect.raceAllFirst([inItsTurn, outOfTime, stopPressed]), scope, {
      startImmediately: true,
    })
    const started = { conversation, run, fiber }
    active.add(started)
    fiber.addObserver((exit) => {
      settle(run, exit)
      active.delete(started)
    })
    yield* history(
      (kept) => (kept.runs = [...kept.runs.filter((other) => other.run.job.host?.id !== job.host?.id), started]),
    )
    return started
  })

  const finish = Effect.fnUntraced(function* ({ run, fiber }: Started) {
    yield* Fiber.await(fiber)
    if (run.failure) return yield* run.failure
    const report = run.report()
    return run.state === "stopped" ? yield* new ScriptStopped({ log: report.log }) : report
  })

  const prepare = Effect.fnUntraced(function* (job: Job, script: string, background: boolean) {
    yield* requireFree(job, (yield* Caller).conversation)
    yield* refuseIfStopped(job)
    const act = `run a VMA script of ${counted(job.totalLines, "line")}${background ? " in the background" : ""}${job.remark}`
    const run = background
      ? Effect.uninterruptible(Effect.map(start(job, true), ({ run }) => run.report()))
      : Effect.acquireUseRelease(start(job, false), finish, ({ fiber }) => Fiber.interrupt(fiber))
    const noted = job.host && job.acts ? record(job.host, [unrecorded("a VMA script ran here")]) : Effect.void
    return {
      change: { machine: job.host?.label ?? NO_MACHINE, act, detail: script, alwaysAsk: job.alwaysAsk },
      run: Effect.andThen(noted, run),
    }
  })

  /** The running scripts that a call addresses, else the latest one. */
  const addressed = Effect.fnUntraced(function* (host: Host | undefined) {
    const { conversation } = yield* Caller
    const isMeant = (started: Started) =>
      started.conversation === conversation && (!host || started.run.job.host?.id === host.id)
    const running = [...active].filter(isMeant)
    return running.length > 0 ? running : yield* history(({ runs }) => runs.filter(isMeant).slice(-1))
  })

  const reportOf = (runs: ReadonlyArray<Started>) => runs.at(-1)?.run.report() ?? idle

  return {
    prepare,
    requireNoneOfOthers: (host: Host) =>
      Effect.flatMap(Caller, ({ conversation }) =>
        [...active].some(
          (other) =>
            other.conversation !== conversation && other.run.job.host?.id === host.id && other.run.state === "running",
        )
          ? Effect.fail(new ScriptRunning({ machine: host.label }))
          : Effect.void,
      ),
    report: (host: Host | undefined) => Effect.map(addressed(host), reportOf),
    stop: Effect.fnUntraced(function* (host: Host | undefined) {
      const runs = yield* addressed(host)
      yield* Fiber.interruptAll(runs.map(({ fiber }) => fiber))
      return reportOf(runs)
    }),
    pause: Effect.fnUntraced(function* (host: Host | undefined) {
      const runs = yield* addressed(host)
      if (runs.some(({ run }) => run.active && !run.job.canPause)) {
        return yield* new Unsupported({
          detail:
            "Vimina.exe takes no request while it runs a script, so the script goes on. Stop it with vimina_vmaStop, or set vimina.engine: builtin.",
        })
      }
      for (const { run } of runs) run.setPaused(true)
      yield* Effect.forEach(runs, ({ run }) => run.job.turn.giveUp)
      return reportOf(runs)
    }),
    prepareResume: Effect.fnUntraced(function* (host: Host | undefined) {
      const runs = yield* addressed(host)
      const paused = runs.filter(({ run }) => run.state === "paused")
      const machine = paused.map(({ run }) => run.job.host?.label ?? NO_MACHINE).join(" and ")
      const lines = paused.map(({ run }) => run.progress().position?.line ?? 1).join(" and ")
      const resumes = yield* Effect.forEach(
        paused,
        ({
          run,
          run: {
            job: { turn, wayBack },
          },
        }) =>
          Effect.map(wayBack, (goBack) =>
            turn.take.pipe(
              Effect.andThen(goBack),
              Effect.onError(() => turn.giveUp),
              Effect.map(() => run.setPaused(false)),
            ),
          ),
      )
      return {
        change:
          paused.length === 0 ? undefined : { machine, act: `let the paused VMA script go on from line ${lines}` },
        run: Effect.map(Effect.all(resumes), () => reportOf(runs)),
      }
    }),
  }
})
