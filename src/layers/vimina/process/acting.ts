/** Actions through Vimina.exe. It tells no window's program, so no allow rule can cover them. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InputBlocked, StaleObservation, Unsupported } from "../../../domain/desktop/errors.ts"
import { centreOf } from "../../../domain/desktop/geometry.ts"
import { formatChord } from "../../../domain/desktop/keyChord.ts"
import { cleanLabel, quoted } from "../../../domain/desktop/labels.ts"
import { restoreSecrets } from "../../../domain/secrets/restore.ts"
import {
  type RawAction,
  clickVerb,
  describeAction,
  describeBackgroundClick,
  maskedDetail,
  usesKeyboard,
} from "../../../domain/vimina/Action.ts"
import { BackendClickRefused } from "../../../domain/vimina/errors.ts"
import { controlWords } from "../../../domain/vimina/labels.ts"
import { Caller } from "../../../services/Caller.ts"
import { Settings } from "../../../services/Settings.ts"
import { type Engine, done } from "../Engine.ts"
import type { LocalHelper } from "./localHelper.ts"
import { hasInTitle, listWindows, scanWith, titleFor } from "./reading.ts"
import { type Call, type Holdable, type Session, noNamedSecrets, processHost } from "./session.ts"

const titleWords = (title: string) => quoted(cleanLabel(title, 80))

const wireOf = (action: RawAction): readonly [method: string, params: object] => {
  const { kind, window } = action
  switch (kind) {
    case "activate":
      return [kind, { title: window }]
    case "click":
      return ["clickAt", { ...action.at, right: action.right, dbl: action.double, backend: false, window }]
    case "move":
      return ["moveMouse", action.at]
    case "drag":
      return [kind, { x1: action.at.x, y1: action.at.y, x2: action.to.x, y2: action.to.y }]
    case "mouseDown":
    case "mouseUp":
      return [kind, { ...action.at, button: action.button }]
    case "scroll":
      return ["runVma", { script: `scroll ${action.delta}` }]
    // These two carry no window: it is already confirmed in front, and Vimina's own search could pick another.
    case "input":
      return [kind, { text: action.text }]
    case "key":
      return [kind, { keys: formatChord(action.chord) }]
    case "keyDown":
    case "keyUp":
      return [kind, { keys: action.key.name }]
  }
}

const holdableOf = (action: RawAction): Holdable | undefined =>
  "key" in action ? { key: action.key.name } : "button" in action ? { button: action.button } : undefined

const foregroundTitle = (call: Call) => Effect.map(scanWith(call, "", false), ({ source }) => source.title)

/** Vimina itself never checks that the window took the focus. */
const bringToFront = Effect.fnUntraced(function* (call: Call, title: string) {
  yield* call("activate", { title }, Schema.Unknown)
  const inFront = yield* foregroundTitle(call)
  if (!hasInTitle(inFront, title))
    return yield* new InputBlocked({ detail: `${titleWords(inFront)} is in front, not ${titleWords(title)}` })
})

const refuseChromium = Effect.fnUntraced(function* (call: Call, title: string | undefined) {
  const part = title ?? (yield* foregroundTitle(call))
  const window = (yield* listWindows(call)).find((other) => hasInTitle(other.title ?? "", part))
  if (window?.className?.startsWith("Chrome_")) {
    const detail = `${titleWords(window.title ?? "")} is a Chromium window, whose pages ignore background clicks`
    return yield* new BackendClickRefused({ detail })
  }
})

const passwordWords = /pass(?:word|code|phrase|wort)|\bpin\b|密码|密碼|口令/i

/** Vimina tells neither the focus nor, in its public builds, which fields are for passwords. So any sign of one counts. */
const showsPassword = (call: Call, title: string) =>
  Effect.map(scanWith(call, title, true), ({ controls }) =>
    controls.some(({ name, states }) => states.includes("password") || passwordWords.test(name)),
  )

export const makeActing = Effect.fnUntraced(function* (
  { exclusively, hold, forget, requireOwnDevices }: Session,
  helper: LocalHelper,
) {
  const { requireApproval } = (yield* Settings).config

  const inTurn = <A, E>(use: (call: Call) => Effect.Effect<A, E>) =>
    Effect.flatMap(helper.turn, (turn) =>
      turn.during(exclusively((call) => Effect.andThen(requireOwnDevices, use(call)))),
    )

  const mayBeSecret = Effect.fnUntraced(function* (title: string) {
    const seen = yield* helper.mayFocusPassword(title)
    return (
      seen ??
      (yield* Effect.catchTag(
        exclusively((call) => showsPassword(call, title)),
        "ViminaFailed",
        () => Effect.succeed(false),
      ))
    )
  })

  const prepare: Engine["prepare"] = Effect.fnUntraced(function* (_, wanted) {
    const { conversation } = yield* Caller
    if (wanted.kind === "inputSecret") return yield* noNamedSecrets
    // Vimina cannot read the field, so no secret can be put back.
    if (wanted.kind === "input") yield* Effect.fromResult(restoreSecrets(wanted.text, ""))
    const action: RawAction = wanted.window
      ? { ...wanted, window: yield* titleFor(exclusively, wanted.window) }
      : wanted
    const types = usesKeyboard(action) && action.kind !== "keyUp"
    const title = action.window || (types ? yield* exclusively(foregroundTitle) : "")
    const words = describeAction(
      action,
      title ? titleWords(title) : usesKeyboard(action) ? "the window in front" : "the window at that place",
    )
    const isSecret = requireApproval && words.detail !== undefined && (yield* mayBeSecret(title))
    const holdable = holdableOf(action)

    const send = Effect.fnUntraced(function* (call: Call) {
      const isInFront = types && !action.window && (yield* foregroundTitle(call)) === title
      if (title && (action.kind === "activate" || (types && !isInFront))) yield* bringToFront(call, title)
      if (action.kind === "activate") return done(words.act, true)
      if (holdable && action.kind.endsWith("Down")) hold(holdable, conversation)
      yield* call(...wireOf(action), Schema.Unknown)
      if (holdable && action.kind.endsWith("Up")) forget(holdable)
      return done(words.act, false)
    })
    return {
      change: { machine: processHost.label, ...words, ...(isSecret && { detail: maskedDetail(action) }) },
      run: inTurn(send),
    }
  })

  const prepareBackgroundClick: Engine["prepareBackgroundClick"] = Effect.fnUntraced(function* (_, click) {
    if (click.right || click.double)
      return yield* new BackendClickRefused({ detail: "Vimina.exe would make it a single left click" })
    const window = yield* titleFor(exclusively, click.window)
    yield* exclusively((call) => refuseChromium(call, window))
    const act = describeBackgroundClick(click, window ? titleWords(window) : "the window at that place")
    const send = inTurn((call) =>
      call("clickAt", { ...click.at, right: false, dbl: false, backend: true, window }, Schema.Unknown),
    )
    return { change: { machine: processHost.label, act }, run: Effect.as(send, done(act, false)) }
  })

  const prepareClick: Engine["prepareClick"] = (control, style) => {
    const { title } = control.source
    const window = title ? titleWords(title) : "the window in front"
    const act = `${clickVerb(style)} the ${controlWords(control, 80)} (${control.label}) in ${window} with the real mouse`
    // Vimina keeps one label map for everyone and clicks the old point whatever is there, so look again first.
    const run = inTurn(
      Effect.fnUntraced(function* (call) {
        if (title && !hasInTitle(yield* foregroundTitle(call), title)) yield* bringToFront(call, title)
        const find = (all: boolean) =>
          Effect.map(scanWith(call, title, all), ({ controls }) => ({
            controls,
            same: controls.find(
              ({ key, type, name }) => key === control.key && type === control.type && name === control.name,
            ),
          }))
        const quick = yield* find(false)
        const { controls, same } = quick.same ? quick : yield* find(true)
        if (!same)
          return yield* new StaleObservation({
            reason: "element",
            detail: `the ${controlWords(control, 80)} has gone, moved or changed`,
          })
        if (!same.enabled)
          return yield* new Unsupported({
            detail: `The ${controlWords(control, 80)} is disabled, so no click was sent.`,
          })
        const how = { right: style.right, dbl: style.double }
        const isUnique =
          title !== "" && same.label !== undefined && controls.filter(({ label }) => label === same.label).length === 1
        yield* isUnique
          ? call("clickLabel", { label: same.label, ...how }, Schema.Unknown)
          : call(
              "clickAt",
              { ...centreOf(same.rect), ...how, backend: false, window: title || undefined },
              Schema.Unknown,
            )
        return done(act, false)
      }),
    )
    return Effect.succeed({ change: { machine: processHost.label, act }, run })
  }

  return { prepare, prepareBackgroundClick, prepareClick }
})
