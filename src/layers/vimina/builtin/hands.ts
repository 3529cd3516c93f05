/** Sends input, one request an action, and remembers who may have left a key or button down. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Host } from "../../../domain/desktop/Host.ts"
import { REDACTED } from "../../../domain/desktop/labels.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { ExpectedElement, Point, WindowInfo, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import type { InputMode, RawStep, Step } from "../../../domain/desktop/protocol/steps.ts"
import { StaleObservation, UnknownOutcome } from "../../../domain/desktop/errors.ts"
import { type ClickStyle, clickOptions } from "../../../domain/vimina/Action.ts"
import { BackendClickRefused } from "../../../domain/vimina/errors.ts"
import type { Labelled } from "../../../domain/vimina/labels.ts"
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { Settings } from "../../../services/Settings.ts"
import { lettingGo } from "../turn.ts"
import { anywhere, isChromium, windowWords } from "./windows.ts"

const KEY_MS = 25

type Guard = Pick<OpParams<"input">, "expect" | "activate">

const keysIn = (step: RawStep) =>
  step.kind === "text" ? step.text.length : step.kind === "keys" ? step.chords.length : 0

export const refuseChromium = (window: WindowInfo) =>
  isChromium(window)
    ? Effect.fail(
        new BackendClickRefused({
          detail: `${windowWords(window)} is a Chromium window, whose pages ignore background clicks`,
        }),
      )
    : Effect.void

export const makeHands = Effect.gen(function* () {
  const { request } = yield* Desktop
  const { accessibility, staleCheckTree, helperTimeoutMs } = (yield* Settings).config
  const holding = new Map<string, Map<string, Host>>()

  const release = (holder: string) =>
    Effect.suspend(() => {
      const hosts = [...(holding.get(holder)?.values() ?? [])]
      holding.delete(holder)
      return Effect.forEach(hosts, (host) => lettingGo(request(host, "release", { holder })), {
        concurrency: "unbounded",
      })
    }).pipe(Effect.map((answers) => answers.some(Option.exists(({ result }) => result.released > 0))))

  yield* Effect.addFinalizer(() => Effect.forEach([...holding.keys()], release, { concurrency: "unbounded" }))

  const send = Effect.fnUntraced(function* (host: Host, holder: string, steps: ReadonlyArray<RawStep>, guard: Guard) {
    // Noted first: the key may go down though its reply never comes.
    if (steps.some(({ kind }) => kind === "keyDown" || kind === "down"))
      holding.set(holder, (holding.get(holder) ?? new Map()).set(host.id, host))
    const timeoutMs = steps.reduce((ms, step) => ms + keysIn(step) * KEY_MS, helperTimeoutMs)
    const { conversation } = yield* Caller
    const { result } = yield* request(host, "input", { steps, conversation, holder, ...guard }, { timeoutMs })
    const hosts = holding.get(holder)
    if (result.held === 0 && hosts?.delete(host.id) && hosts.size === 0) holding.delete(holder)
    return result
  })

  /** One checked step in a window. Returns whether its effect was read back. */
  const perform = Effect.fnUntraced(function* (
    host: Host,
    holder: string,
    window: WindowInfo,
    step: Step,
    input: InputMode,
  ) {
    const isPoint = "target" in step && step.target !== undefined && "x" in step.target
    const { conversation } = yield* Caller
    const expected = isPoint ? window : anywhere(window)
    const { result } = yield* request(host, "act", {
      window: expected,
      steps: [step],
      input,
      accessibility,
      conversation,
      holder,
    })
    const [outcome] = result.steps
    if (outcome === undefined) return yield* new UnknownOutcome({ detail: "the helper reported no outcome" })
    return outcome.ok ? outcome.confirmed : yield* Effect.fail(outcome.error)
  })

  const act = (host: Host, holder: string, window: WindowInfo, step: Step) =>
    Effect.catchTag(perform(host, holder, window, step, "real"), "NeedsRealInput", Effect.die)

  return {
    send,
    raise: (host: Host, holder: string, activate: WindowRef) => Effect.asVoid(send(host, holder, [], { activate })),
    act,
    /** Returns whether anything was still down. */
    release,
    holdsAnything: (host: Host) => [...holding.values()].some((hosts) => hosts.has(host.id)),

    clickInBackground: (host: Host, holder: string, window: WindowInfo, at: Point, style: ClickStyle) =>
      refuseChromium(window).pipe(
        Effect.andThen(
          perform(host, holder, window, { kind: "click", target: at, ...clickOptions(style) }, "background"),
        ),
        Effect.catchTag("NeedsRealInput", ({ detail }) => new BackendClickRefused({ detail })),
      ),

    /** With `sameState`, a box that was ticked or cleared since the scan counts as changed. */
    clickControl: Effect.fnUntraced(function* (
      holder: string,
      control: Labelled,
      style: ClickStyle,
      sameState: boolean,
    ) {
      const { source, key, type, name, states } = control
      if (source.window === undefined)
        return yield* new StaleObservation({ reason: "unknown", detail: "the other engine made that scan" })
      const target: ExpectedElement = {
        key,
        controlType: type,
        ...(staleCheckTree && !name.includes(REDACTED) && { name }),
        ...(staleCheckTree && sameState && { states }),
      }
      return yield* act(source.host, holder, source.window, { kind: "click", target, ...clickOptions(style) })
    }),
  }
})
export type Hands = Effect.Success<typeof makeHands>
