/** Drives the VMA machine: performs each action that it asks for, and gives way between slices of computing. */
import * as Effect from "effect/Effect"
import type { Host } from "../../../domain/desktop/Host.ts"
import { cleanLabel, namesPassword, quoted } from "../../../domain/desktop/labels.ts"
import type { WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"
import { MARKER } from "../../../domain/secrets/redact.ts"
import { type LabelBook, emptyBook } from "../../../domain/vimina/labels.ts"
import * as Actions from "../../../domain/vimina/vma/actions.ts"
import { Fault } from "../../../domain/vimina/vma/Fault.ts"
import { Machine } from "../../../domain/vimina/vma/Machine.ts"
import { type Given, givenTo } from "../../../domain/vimina/vma/parameters.ts"
import { parseScript } from "../../../domain/vimina/vma/parse.ts"
import type { Program } from "../../../domain/vimina/vma/Program.ts"
import { type Value, preview } from "../../../domain/vimina/vma/values.ts"
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { NamedSecrets } from "../../../services/NamedSecrets.ts"
import { Settings } from "../../../services/Settings.ts"
import { storeInMemory } from "../../conversationStore.ts"
import type { Engine } from "../Engine.ts"
import type { Labels } from "../Labels.ts"
import { makePictures } from "../pictures.ts"
import { type ScriptRun, noTurn } from "../ScriptRun.ts"
import type { Reader } from "./reading.ts"
import { controlActions } from "./script/controlActions.ts"
import { inputActions } from "./script/inputActions.ts"
import { type Handlers, type Memory, type ScriptContext, localActions } from "./script/ScriptContext.ts"
import { windowActions } from "./script/windowActions.ts"
import { foregroundOf, windowWords } from "./windows.ts"

const SLICE_MS = 8

type Handler = (args: Readonly<Record<string, Value>>) => Effect.Effect<Value | void, { readonly message: string }>

const holderOf = (conversation: string) => `${conversation} script`

const lastSeen = (book: LabelBook) => book.controls.at(-1)?.seenAt ?? -1

export const makeScripting = Effect.fnUntraced(function* (reader: Reader, labels: Labels) {
  const desktop = yield* Desktop
  const { config } = yield* Settings
  const pictures = yield* makePictures
  const memories = storeInMemory((): Memory => ({ variables: new Map(), book: emptyBook }))
  const filled = new Map<string, number>()

  const drive = Effect.fnUntraced(function* (machine: Machine, run: ScriptRun, handlers: Partial<Handlers>) {
    let sliceEnd = 0
    const sliceIsOver = () => performance.now() > sliceEnd
    for (;;) {
      if (sliceIsOver()) {
        yield* Effect.yieldNow
        sliceEnd = performance.now() + SLICE_MS
      }
      yield* run.whenGoing
      const halt = machine.run(sliceIsOver)
      if (halt.kind === "done") return
      if (halt.kind === "failed") return yield* run.fail(halt.problem)
      if (halt.kind === "slice") continue
      // The linker has checked the arguments against the parameters that the handler's type comes from.
      const handler = handlers[halt.name] as Handler
      const result = yield* Effect.suspend(() => handler(halt.args)).pipe(
        Effect.catchDefect((thrown) => (thrown instanceof Fault ? Effect.fail(thrown) : Effect.die(thrown))),
        Effect.catch(({ message }) => run.fail(cleanLabel(message, 2000))),
      )
      machine.resume(result ?? null)
    }
  })

  /** Answering the question may have put another window in front, which the script would then scan, click or type into. */
  const returnTo = Effect.fnUntraced(function* (host: Host, holder: string, { windowId }: WindowInfo) {
    if ((yield* foregroundOf(desktop, host))?.windowId !== windowId)
      yield* desktop.input(host, { steps: [], holder, activate: { windowId } })
  })

  const execute = Effect.fnUntraced(function* (
    program: Program,
    host: Host | undefined,
    startIn: WindowInfo | undefined,
    given: Given,
    run: ScriptRun,
  ) {
    const { conversation } = yield* Caller
    const kept = yield* memories((left) => left)
    const scanned = yield* labels.book
    // Scripts on two machines may run at once, so each works on a copy that it leaves behind at its end.
    const memory: Memory = {
      variables: new Map(kept.variables),
      book: lastSeen(kept.book) > lastSeen(scanned) ? kept.book : scanned,
    }
    const machine = new Machine(program, memory.variables, config.vimina.maxScriptSteps, given)
    run.progress = () => ({
      ...(machine.steps > 0 && { position: machine.position }),
      linesExecuted: machine.steps,
      warnings: [...machine.warnings],
    })
    const passwords = [...given.keys()].filter(namesPassword).map((name) => [name, MARKER] as const)
    run.variables = () => preview(new Map([...memory.variables, ...passwords]))
    for (const result of ["_", "_return"]) memory.variables.delete(result)

    const holder = holderOf(conversation)
    const context: ScriptContext | undefined = host && {
      desktop,
      host,
      holder,
      run,
      memory,
      scanned,
      reader,
      pictures,
      secrets: program.secrets,
    }
    const checksAnswers = program.actions.has("expectText") || program.actions.has("waitForElement")
    const byName =
      context && [...program.actions].some(Actions.isElementAction)
        ? (yield* Effect.promise(() => import("./script/elementActions.ts"))).elementActions(
            context,
            config,
            filled,
            checksAnswers,
          )
        : undefined
    const handlers = {
      ...byName?.handlers,
      ...localActions(run),
      ...(context && { ...inputActions(context), ...windowActions(context), ...controlActions(context) }),
    }
    const begin =
      host && startIn
        ? Effect.catch(returnTo(host, holder, startIn), ({ message }) =>
            run.fail(`The window that the script was to start in cannot be brought back. ${cleanLabel(message, 2000)}`),
          )
        : Effect.void
    const end = Effect.map(desktop.release(holder), (wasHolding) => {
      if (wasHolding) run.warn("Keys or buttons were still down at the end, and were released.")
      Object.assign(kept, memory)
    })
    const lastCheck = Effect.catch(byName?.lastCheck ?? Effect.void, ({ message }) =>
      run.fail(cleanLabel(message, 2000)),
    )
    yield* Effect.ensuring(Effect.all([begin, drive(machine, run, handlers), lastCheck]), end)
  })

  const prepareScript: Engine["prepareScript"] = Effect.fnUntraced(function* (resolveHost, script, variables) {
    const program = yield* Effect.fromResult(parseScript(script))
    const given = yield* Effect.fromResult(givenTo(program.parameters, variables))
    const needsMachine = [...program.actions].some(Actions.needsMachine)
    const host = yield* needsMachine ? resolveHost : Effect.catchTag(resolveHost, "NoTarget", () => Effect.undefined)
    const secrets = [...program.secrets]
    // The service words the refusal, which here comes before anything has run.
    const unknown = secrets.find((name) => !Object.hasOwn(config.secrets, name))
    if (unknown !== undefined) yield* (yield* NamedSecrets).use(unknown, { host: null, program: null })
    const types = secrets.map((name) => `, and types the secret ${quoted(name)}`).join("")
    const alwaysAsk = secrets.some((name) => config.secrets[name]?.ask)
    const holder = holderOf((yield* Caller).conversation)
    const inFront =
      host && needsMachine && (config.requireApproval || alwaysAsk)
        ? Effect.catchTag(foregroundOf(desktop, host), "DesktopLocked", () => Effect.undefined)
        : Effect.undefined
    const startIn = yield* inFront
    const acts = [...program.actions].some(Actions.needsTurn)
    const start = startIn ? `, starting in ${windowWords(startIn)}` : ""
    return {
      host,
      totalLines: program.totalLines,
      canPause: true,
      acts,
      turn: host && acts ? yield* desktop.turn(host, holder) : noTurn,
      remark: needsMachine ? `, which can use the real mouse and keyboard in any window${start}${types}` : "",
      alwaysAsk,
      wayBack: Effect.map(inFront, (window) => (host && window ? returnTo(host, holder, window) : Effect.void)),
      execute: (run) => execute(program, host, startIn, given, run),
    }
  })
  return prepareScript
})
