import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Point, WindowRef } from "../../../../domain/desktop/protocol/shapes.ts"
import type { RawStep } from "../../../../domain/desktop/protocol/calls.ts"
import {
  type RawAction,
  type ClickStyle,
  MAX_NOTCHES,
  MAX_TEXT_LENGTH,
  rawSteps,
} from "../../../../domain/vimina/Action.ts"
import { hasMarker } from "../../../../domain/secrets/redact.ts"
import { readKey, readKeys, readSendKeys } from "../../../../domain/vimina/keys.ts"
import type { ActionArguments } from "../../../../domain/vimina/vma/actions.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { type Value, isTrue, toText } from "../../../../domain/vimina/vma/values.ts"
import { clickInBackground, secretFor, typeSecret } from "../steps.ts"
import { anywhere, foregroundOf, noFocus } from "../windows.ts"
import { clickLabel } from "./controlActions.ts"
import { type Handlers, type ScriptContext, inFrontmost, pointOf, wholeNumber } from "./ScriptContext.ts"

type ClickArguments = ActionArguments<"click">

const orFault = <A>(result: Result.Result<A, string>) =>
  Result.getOrThrowWith(result, (problem) => new Fault(`Cannot press it: ${problem}`))

const styleOf = ({ rightClick = false, doubleClick = false }: ClickArguments): ClickStyle => ({
  right: isTrue(rightClick),
  double: isTrue(doubleClick),
})

const isBackend = ({ useBackend = false, useMouse = false }: ClickArguments) => isTrue(useBackend) && !isTrue(useMouse)

export const inputActions = (context: ScriptContext) => {
  const { desktop, host, holder, memory, secrets } = context
  const { request } = desktop
  const sendSteps = (steps: ReadonlyArray<RawStep>) => Effect.asVoid(desktop.input(host, { steps, holder }))
  const send = (action: RawAction) => sendSteps(rawSteps(action))

  const inFront = Effect.flatMap(foregroundOf(desktop, host), (foreground) =>
    foreground ? Effect.succeed(foreground) : noFocus,
  )

  const clickBehind = Effect.fnUntraced(function* (wanted: Point | undefined, style: ClickStyle) {
    const { cursor, under } = (yield* request(host, "pointer", wanted ? { at: wanted } : {})).result
    if (under === undefined) return yield* Effect.fail(new Fault("There is no window at that point."))
    yield* clickInBackground(context, under, wanted ?? cursor, style)
  })

  const click: Handlers["click"] = (args) => {
    const { x, y } = args
    if (typeof x === "string" && y === undefined) return clickLabel(context, x, styleOf(args))
    if ((x === undefined) !== (y === undefined)) throw new Fault("A click takes x and y, a label, or nothing.")
    const at = x === undefined || y === undefined ? undefined : pointOf(x, y)
    return isBackend(args) ? clickBehind(at, styleOf(args)) : send({ kind: "click", at, ...styleOf(args) })
  }

  const clickIn = Effect.fnUntraced(function* (ref: WindowRef, args: ActionArguments<"clickByTitle">) {
    const at = pointOf(args.x, args.y)
    const raises = isTrue(args.bringToFront ?? !isBackend(args))
    const { result: window } = yield* request(host, "window", { window: ref })
    const ofIt = { windowId: window.windowId }
    if (isBackend(args)) {
      if (raises) yield* desktop.input(host, { steps: [], holder, activate: ofIt })
      return void (yield* clickInBackground(context, window, at, styleOf(args)))
    }
    const guard = { expect: anywhere(window), ...(raises && { activate: ofIt }) }
    yield* desktop.input(host, { steps: rawSteps({ kind: "click", at, ...styleOf(args) }), holder, ...guard })
  })

  return {
    click,
    rightClick: (args) => click({ ...args, rightClick: true }),
    doubleClick: (args) => click({ ...args, doubleClick: true }),
    clickByTitle: (args) => inFrontmost(args.title, (window) => clickIn(window, args)),
    moveTo: ({ x, y }) => send({ kind: "move", at: pointOf(x, y) }),
    drag: ({ x1, y1, x2, y2 }) => send({ kind: "drag", at: pointOf(x1, y1), to: pointOf(x2, y2) }),
    scroll: ({ delta }) => {
      const notches = wholeNumber(delta, "The number of notches", -MAX_NOTCHES, MAX_NOTCHES)
      return notches === 0 ? Effect.void : send({ kind: "scroll", delta: notches })
    },
    getMousePos: () =>
      Effect.map(request(host, "pointer", {}), ({ result: { cursor } }): Value => {
        memory.variables.set("mouseX", cursor.x).set("mouseY", cursor.y)
        return cursor
      }),
    input: (args) => {
      const text = toText(args.text)
      if (text.length > MAX_TEXT_LENGTH) throw new Fault(`One input may type at most ${MAX_TEXT_LENGTH} characters.`)
      if (hasMarker(text)) return Effect.asVoid(Effect.flatMap(inFront, (window) => typeSecret(context, window, text)))
      return text === "" ? Effect.void : send({ kind: "input", text })
    },
    inputSecret: Effect.fnUntraced(function* ({ name }) {
      if (!secrets.has(toText(name))) throw new Fault("Write the name of the secret out, in quotes.")
      const window = yield* inFront
      yield* typeSecret(context, window, yield* secretFor(toText(name), host, window))
    }),
    key: ({ key }) => sendSteps(orFault(readKeys(toText(key)))),
    sendKeys: ({ keys }) => sendSteps(orFault(readSendKeys(toText(keys)))),
    keyDown: ({ key }) => send({ kind: "keyDown", key: orFault(readKey(toText(key))) }),
    keyUp: ({ key }) => send({ kind: "keyUp", key: orFault(readKey(toText(key))) }),
    beep: ({ freq = 800, duration = 200 }) =>
      Effect.asVoid(
        request(host, "beep", {
          frequency: wholeNumber(freq, "The frequency", 37, 32_767),
          ms: wholeNumber(duration, "The duration", 0, 10_000),
        }),
      ),
  } satisfies Partial<Handlers>
}
