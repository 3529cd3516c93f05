import * as Effect from "effect/Effect"
import type { ResolveError } from "../../domain/desktop/connectionErrors.ts"
import { StaleObservation, type Unsupported } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import { unrecorded } from "../../domain/desktop/recording/Entry.ts"
import { UnknownLabel } from "../../domain/vimina/errors.ts"
import { type Labelled, type Source, findLabel, sinceLastScan, toControl } from "../../domain/vimina/labels.ts"
import type { FoundControl } from "../../domain/vimina/results.ts"
import { withVariables } from "../../domain/vimina/vma/parameters.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Caller } from "../../services/Caller.ts"
import { record } from "../../services/desktop/Recorder.ts"
import { Watchers } from "../../services/desktop/Watchers.ts"
import { Settings } from "../../services/Settings.ts"
import { type On, type Prepared, Vimina } from "../../services/vimina/Vimina.ts"
import type { Engine, Finding } from "./Engine.ts"
import type { Labels } from "./Labels.ts"
import { makePictures } from "./pictures.ts"
import { labelEntries } from "./recording.ts"
import { makeScripts } from "./scripts.ts"

/** Which engine serves which machine. */
export interface Engines {
  readonly all: ReadonlyArray<Engine>
  readonly to: (on: On) => { readonly engine: Engine; readonly host: Effect.Effect<Host, ResolveError | Unsupported> }
  /** The engine that made a scan. */
  readonly of: (source: Source) => Engine
}

/** Build it after the engines, so that scripts end before their engine does. */
export const makeVimina = Effect.fnUntraced(function* (engines: Engines, labels: Labels) {
  const { maxTextLength, maxObservationAgeMs } = (yield* Settings).config
  const pictures = yield* makePictures
  const scripts = yield* makeScripts
  const clean = (text: string) => cleanLabel(text, maxTextLength)
  const shown = (control: Labelled) => toControl(control, maxTextLength)

  const on = <A, E>(choice: On, use: (engine: Engine, host: Host) => Effect.Effect<A, E>) => {
    const { engine, host } = engines.to(choice)
    return Effect.flatMap(host, (resolved) => use(engine, resolved))
  }
  const namedHost = (choice: On) => (choice.host === undefined ? Effect.undefined : engines.to(choice).host)

  /** Holds an action on either engine to `check` and to the user's Stop, before the question and after it, and records it. */
  const overseen = <A, E1, E2, E3 = never>(
    host: Host,
    preparing: Effect.Effect<Prepared<A, E1>, E2>,
    check: Effect.Effect<void, E3> = Effect.void,
  ) => {
    const mayAct = Effect.andThen(
      Effect.flatMap(Watchers, ({ refuseIfStopped }) => refuseIfStopped(host)),
      check,
    )
    return Effect.map(Effect.andThen(mayAct, preparing), ({ change, run, recorded }) => ({
      change,
      run: Effect.tap(Effect.andThen(mayAct, run), () =>
        Effect.flatMap(
          recorded ?? Effect.succeed([unrecorded(`${change?.act}, since it names no element`)]),
          (entries) => record(host, entries),
        ),
      ),
    }))
  }

  /** Real input moves the focus, and the keys of another conversation's script would follow it. */
  const clearOfScripts = <A, E1, E2>(host: Host, preparing: Effect.Effect<Prepared<A, E1>, E2>) =>
    overseen(host, preparing, scripts.requireNoneOfOthers(host))

  const labelFirst = Effect.fnUntraced(function* ({
    source,
    controls: [best],
    unplaced,
  }: Finding): Effect.fn.Return<FoundControl> {
    const window = source.title === "" ? {} : { windowTitle: clean(source.title) }
    if (unplaced) return { ok: true, found: true, name: clean(unplaced.name), type: clean(unplaced.type), ...window }
    const [labelled] = best ? yield* labels.assign(source, [best], false) : []
    return { ok: true, found: labelled !== undefined, ...(labelled && shown(labelled)), ...window }
  })

  return Vimina.of({
    info: Effect.fn("Vimina.info")((choice) => {
      const engine = engines.to(choice).engine.name
      return on(choice, ({ describe }, host) =>
        Effect.map(describe(host), (facts) => ({ engine, reachable: true, machine: host.label, ...facts })),
      ).pipe(Effect.catch(({ message }) => Effect.succeed({ engine, reachable: false, problem: message })))
    }),

    windows: Effect.fn("Vimina.windows")((choice) => on(choice, (engine, host) => engine.windows(host))),

    scan: Effect.fn("Vimina.scan")(function* (input) {
      const { source, controls, nextOffset, notes } = yield* on(input, (engine, host) =>
        engine.scan(host, input.title, input.all, input.offset),
      )
      const isRescan = input.offset === 0 && !input.full && (yield* Caller).seesEarlierResults
      const before = isRescan ? (yield* labels.book).controls.map(shown) : []
      const labelled = (yield* labels.assign(source, controls, input.offset === 0)).map(shown)
      const since = sinceLastScan(before, labelled)
      return {
        ok: true as const,
        windowTitle: clean(source.title),
        total: labelled.length,
        controls: labelled,
        ...(nextOffset !== undefined && { nextOffset }),
        notes,
        ...(since && { since }),
      }
    }),

    findByName: Effect.fn("Vimina.findByName")(function* (input) {
      const finding = yield* on(input, (engine, host) => engine.findByName(host, input.name, input.window))
      return {
        ...(yield* labelFirst(finding)),
        ...(finding.controls.length > 1 && { matches: finding.controls.length }),
      }
    }),

    findAt: Effect.fn("Vimina.findAt")((input) =>
      Effect.flatMap(
        on(input, (engine, host) => engine.findAt(host, { x: input.x, y: input.y }, input.window)),
        labelFirst,
      ),
    ),

    mousePosition: Effect.fn("Vimina.mousePosition")((choice) =>
      on(choice, (engine, host) => engine.mousePosition(host)),
    ),

    screenshot: Effect.fn("Vimina.screenshot")((input) =>
      on(input, (engine, host) =>
        Effect.flatMap(engine.capture(host, input.region), (picture) =>
          pictures.saveAndAttach(picture, input.filename, (limits) => engine.captureWithin(host, picture.rect, limits)),
        ),
      ),
    ),

    prepare: Effect.fn("Vimina.prepare")((choice, action) =>
      on(choice, (engine, host) => clearOfScripts(host, engine.prepare(host, action))),
    ),

    prepareBackgroundClick: Effect.fn("Vimina.prepareBackgroundClick")((choice, click) =>
      on(choice, (engine, host) => overseen(host, engine.prepareBackgroundClick(host, click))),
    ),

    prepareClick: Effect.fn("Vimina.prepareClick")(function* (input) {
      const host = yield* namedHost(input)
      const book = yield* labels.book
      const control = yield* Effect.fromResult(findLabel(book, input.label))
      const { source, label, seenAt } = control
      if (host && host.id !== source.host.id) {
        return yield* new UnknownLabel({ label, detail: `it was seen on ${source.host.label}, not on ${host.label}` })
      }
      const ageOf = yield* (yield* ApprovalWaits).ages
      if (ageOf(seenAt) > maxObservationAgeMs) {
        return yield* new StaleObservation({
          reason: "expired",
          detail: `the scan is more than ${maxObservationAgeMs} ms old`,
        })
      }
      const recorded = Effect.succeed(labelEntries(control, input, book.controls))
      const preparing = Effect.map(engines.of(source).prepareClick(control, input), (click) => ({ ...click, recorded }))
      return yield* clearOfScripts(source.host, preparing)
    }),

    releaseHeld: Effect.withSpan(
      Effect.forEach(engines.all, (engine) => engine.releaseHeld, { discard: true }),
      "Vimina.releaseHeld",
    ),

    prepareScript: Effect.fn("Vimina.prepareScript")(function* (input) {
      const { engine, host } = engines.to(input)
      const { script, variables = {}, background } = input
      const job = yield* engine.prepareScript(host, script, variables)
      return yield* scripts.prepare(job, withVariables(script, variables), background)
    }),
    scriptReport: Effect.fn("Vimina.scriptReport")((choice) => Effect.flatMap(namedHost(choice), scripts.report)),
    stopScript: Effect.fn("Vimina.stopScript")((choice) => Effect.flatMap(namedHost(choice), scripts.stop)),
    pauseScript: Effect.fn("Vimina.pauseScript")((choice) => Effect.flatMap(namedHost(choice), scripts.pause)),
    prepareResume: Effect.fn("Vimina.prepareResume")((choice) =>
      Effect.flatMap(namedHost(choice), scripts.prepareResume),
    ),
  })
})
