/** The built-ins that name elements. They act as the desktop tools do: in the background where that works, and read back. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import type { Config } from "../../../../domain/config/Config.ts"
import { parseElement } from "../../../../domain/desktop/elementText.ts"
import { MODIFIERS, parseChord } from "../../../../domain/desktop/keyChord.ts"
import {
  cleanLabel,
  cleanText,
  elementLabel,
  namesPassword,
  quotedLabel,
  redactValue,
} from "../../../../domain/desktop/labels.ts"
import { mayShow } from "../../../../domain/desktop/ocr/likeness.ts"
import { Button, PatternCall } from "../../../../domain/desktop/protocol/calls.ts"
import type { Element, WindowInfo } from "../../../../domain/desktop/protocol/shapes.ts"
import { can, hasTick, is } from "../../../../domain/desktop/rules/delivery.ts"
import { selectorText } from "../../../../domain/desktop/rules/selectors.ts"
import { tickOf } from "../../../../domain/desktop/rules/staleness.ts"
import { isDocumentWithText, takesNoText } from "../../../../domain/desktop/rules/typing.ts"
import type { ExpectedElement, Selector, Step, StepOf } from "../../../../domain/desktop/steps.ts"
import { hasMarker } from "../../../../domain/secrets/redact.ts"
import { restoreSecrets } from "../../../../domain/secrets/restore.ts"
import { MAX_TEXT_LENGTH } from "../../../../domain/vimina/Action.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { LIMITS } from "../../../../domain/vimina/vma/limits.ts"
import { type Value, describe, isTrue, toArray, toText } from "../../../../domain/vimina/vma/values.ts"
import { fitsPattern } from "../../../../domain/vimina/vma/wildcards.ts"
import { Caller } from "../../../../services/Caller.ts"
import { secretFor } from "../steps.ts"
import { anywhere } from "../windows.ts"
import { type Handlers, type ScriptContext, wholeNumber } from "./ScriptContext.ts"
import { type Look, windowInUse } from "./WindowInUse.ts"

const LAUNCH_WAIT_MS = 6000
const MAX_REMEMBERED = 200
const MAX_FIELD = 1000

const oneOf = <const Word extends string>(value: Value, words: ReadonlyArray<Word>): Word => {
  const found = words.find((word) => word.toLowerCase() === toText(value).trim().toLowerCase())
  if (found === undefined) throw new Fault(`Expected one of ${words.join(", ")} but got ${describe(value)}.`)
  return found
}

/** `name` replaces the name in `element`, so that a variable's text is never read as a selector. */
const selectorOf = (element: Value | undefined, name?: Value): Selector => {
  const parsed = element === undefined ? {} : parseElement(toText(element))
  if (typeof parsed === "string") throw new Fault(`${parsed} is an id, which lasts for one conversation. Give a name.`)
  const selector = { ...parsed, ...(name !== undefined && { name: toText(name) }) }
  if (selector.name?.trim() === "") throw new Fault("The element's name is empty.")
  return selector
}

/** A cell such as "no" must not tick a box, as any text that is not empty would in a condition. */
const meansTicked = (value: Value) => {
  const word = toText(value).trim()
  if (/^(?:true|yes|y|x|1|是)$/i.test(word)) return true
  if (/^(?:false|no|n|0|否|)$/i.test(word)) return false
  throw new Fault(
    `A box is ticked by true, yes, x or 1, and cleared by false, no, 0 or nothing, not by ${describe(value)}.`,
  )
}

const millis = (seconds: Value | undefined) =>
  seconds === undefined ? undefined : 1000 * wholeNumber(seconds, "A timeout in seconds", 0, 86_400)

const asTarget = ({ key, controlType, name, patterns, states, rect, traits }: Element): ExpectedElement => ({
  key,
  controlType,
  name,
  assumed: { patterns, states, rect, ...(traits && { traits }) },
})

/** `filled` has the checksums of the documents that scripts have filled, which the next row may therefore overwrite. */
export const elementActions = (
  context: ScriptContext,
  config: Config,
  filled: Map<string, number>,
  checksAnswers: boolean,
) => {
  const { desktop, host, holder, secrets } = context
  const window = windowInUse(context, config.waitForTimeoutMs)
  const toActOn = (element: Value, name?: Value) => window.find(selectorOf(element, name), { toActOn: true })
  const toRead = (element: Value, name?: Value) => window.find(selectorOf(element, name), { toActOn: false })

  const perform = Effect.fnUntraced(function* (step: Step, real: Value = false) {
    if (checksAnswers && ["click", "key", "invoke"].includes(step.kind))
      yield* window.answers.beforePress(yield* window.inUse)
    const { steps } = yield* desktop.act(host, {
      window: anywhere(yield* window.inUse),
      steps: [step],
      holder,
      input: isTrue(real) ? "real" : "background",
      // The script's approval covered the real mouse and keyboard.
      mayUseRealInput: () => Effect.succeed(true),
      // A read makes the driver wait until the app has taken the input.
      read: { maxElements: 1, maxDepth: 1 },
    })
    const [outcome] = steps
    if (outcome?.ok === false) return yield* Effect.fail(outcome.error)
  })

  const typing = Effect.fnUntraced(function* (text: Value, mode: StepOf<"type">["mode"]) {
    const step = { kind: "type", mode, rollback: config.rollbackEnabled } as const
    if (!Predicate.hasProperty(text, "secret")) {
      if (toText(text).length > MAX_TEXT_LENGTH)
        throw new Fault(`One step may type at most ${MAX_TEXT_LENGTH} characters.`)
      return { ...step, text: toText(text) }
    }
    // A variable of an earlier script may hold one that this script's question did not name.
    if (!secrets.has(String(text.secret))) throw new Fault("Call secret(name) in the script that types it.")
    const { value, anyField } = yield* secretFor(String(text.secret), host, yield* window.inUse)
    return { ...step, text: Redacted.value(value), secret: anyField ? "any field" : "password field" } as const
  })

  /** The engine confirms nothing by a picture, but a script must not go on from a field that plainly lacks its text. */
  const requireShown = (element: Value, text: string) =>
    window.patiently(
      Effect.map(toRead(element), (field) => {
        const shown = field.value ?? ""
        if (mayShow(shown, text) || hasMarker(shown)) return Result.void
        return Result.fail(
          new Fault(`In the picture, ${elementLabel(field)} reads ${quotedLabel(shown)}, not what was typed.`),
        )
      }),
    )

  const modeOf = (mode: Value) => oneOf(mode, ["replace", "append", "insert"])
  const documentKey = ({ windowId, startedAt }: WindowInfo, { key }: Element) =>
    JSON.stringify([host.id, windowId, startedAt, key])

  const handlers = {
    launch: Effect.fnUntraced(function* ({ name, args = [] }) {
      const words = toArray(args).map(toText)
      yield* Effect.fromResult(restoreSecrets(words.join("\n"), ""))
      const params = { name: toText(name), args: words, waitMs: LAUNCH_WAIT_MS, holder }
      const { conversation } = yield* Caller
      const { result } = yield* desktop.request(
        host,
        "launch",
        { ...params, conversation },
        { waitsMs: LAUNCH_WAIT_MS },
      )
      if (!result.window && result.exitCode) throw new Fault(`The program ended with exit code ${result.exitCode}.`)
    }),
    useWindow: ({ title, program = "", timeout }) =>
      title === undefined ? window.backToWindow : window.useWindow(toText(title), toText(program), millis(timeout)),
    useDialog: ({ title, timeout }) => window.useDialog(toText(title), millis(timeout)),

    clickOn: Effect.fnUntraced(function* ({ element, name, real, ...how }) {
      const { button = "left", count = 1, modifiers = [], selectionMode } = how
      const manner = {
        button: oneOf(button, Button.literals),
        count: wholeNumber(count, "The number of clicks", 1, 3),
        modifiers: toArray(modifiers).map((held) => oneOf(held, MODIFIERS)),
        ...(selectionMode && { selectionMode: oneOf(selectionMode, ["select", "add", "remove", "toggle"]) }),
      }
      yield* perform({ kind: "click", target: asTarget(yield* toActOn(element, name)), ...manner }, real)
    }),
    fill: Effect.fnUntraced(function* ({ element, text, mode, real }) {
      const field = yield* toActOn(element)
      // The engine finds the field that a label stands for, or refuses.
      if (takesNoText(field) && !is(field, "ocr")) {
        const step = yield* typing(text, mode === undefined ? "fill" : modeOf(mode))
        return yield* perform({ ...step, target: { selector: selectorOf(element) } }, real)
      }
      const key = documentKey(yield* window.inUse, field)
      if (mode === undefined && isDocumentWithText(field) && filled.get(key) !== (field.checksum ?? Number.NaN)) {
        throw new Fault(
          `${elementLabel(field)} is a document with text that this run did not put there. Empty it, or give mode="replace" or mode="append".`,
        )
      }
      yield* perform({ ...(yield* typing(text, modeOf(mode ?? "replace"))), target: asTarget(field) }, real)
      if (is(field, "ocr") && typeof text !== "object" && !namesPassword(field.name))
        yield* requireShown(element, toText(text))
      if (
        typeof text !== "object" &&
        toText(text).trim() !== "" &&
        // A form that empties itself keeps its choices and its dials.
        ["Edit", "Document"].includes(field.controlType) &&
        !is(field, "password") &&
        !namesPassword(field.name)
      )
        window.answers.noteFilled(yield* window.inUse, selectorOf(element))
      if (mode !== undefined || !field.traits?.includes("multiline")) return
      if (filled.size >= MAX_REMEMBERED) filled.clear()
      filled.set(key, (yield* toRead(element)).checksum ?? Number.NaN)
    }),
    typeText: Effect.fnUntraced(function* ({ text, mode = "insert", real }) {
      yield* window.ready
      yield* perform(yield* typing(text, modeOf(mode)), real)
    }),
    secret: ({ name }) => Effect.succeed({ secret: toText(name) }),
    setChecked: Effect.fnUntraced(function* ({ element, checked, real }) {
      const wanted = meansTicked(checked) ? "checked" : "unchecked"
      let box = yield* toRead(element)
      // A box with three states may need two clicks.
      for (let clicks = 0; !is(box, wanted); clicks++) {
        const label = elementLabel(box)
        if (!hasTick(box)) throw new Fault(`${label} has no tick. Use clickOn.`)
        if (is(box, "state-unknown")) {
          // A box that has told of its tick would do so again, so it is off.
          if (clicks > 0 && wanted === "unchecked") return
          throw new Fault(`${label} does not say whether it is ticked. Use clickOn.`)
        }
        if (clicks === 2) throw new Fault(`${label} did not become ${wanted}.`)
        const [target, before] = [asTarget(box.enabled ? box : yield* toActOn(element)), tickOf(box.states)]
        const clickSelects = can(box, "selection-item")
        yield* perform(clickSelects ? { kind: "invoke", target, pattern: "toggle" } : { kind: "click", target }, real)
        box = yield* window.patiently(
          Effect.map(toRead(element), (now) =>
            tickOf(now.states) === before
              ? Result.fail(new Fault(`${label} is still ${before} after a click.`))
              : Result.succeed(now),
          ),
        )
      }
    }),
    pressKey: Effect.fnUntraced(function* ({ keys, real }) {
      const chord = Result.getOrThrowWith(parseChord(toText(keys)), (why) => new Fault(`Cannot press it: ${why}`))
      yield* window.ready
      yield* perform({ kind: "key", chord }, real)
    }),
    scrollIn: Effect.fnUntraced(function* ({ element, direction: written, amount = 3, real }) {
      const way = oneOf(written, ["up", "down", "left", "right", "page-up", "page-down"])
      const direction = way === "page-up" ? "up" : way === "page-down" ? "down" : way
      const step = { direction, page: direction !== way, amount: wholeNumber(amount, "The amount", 1, 10_000) }
      const aim = element === null ? void (yield* window.ready) : { target: asTarget(yield* toActOn(element)) }
      yield* perform({ kind: "scroll", ...step, ...aim }, real)
    }),
    hoverOn: ({ element, real }) =>
      Effect.flatMap(toActOn(element), (found) => perform({ kind: "move", target: asTarget(found) }, real)),
    dragOnto: ({ element, to, real }) =>
      Effect.flatMap(Effect.all([toActOn(element), toActOn(to)]), ([from, end]) =>
        perform({ kind: "drag", target: asTarget(from), to: asTarget(end) }, real),
      ),
    invokeOn: Effect.fnUntraced(function* ({ element, name, value, ...call }) {
      const pattern = oneOf(call.pattern, PatternCall.literals)
      const takesValue = pattern === "setValue" || pattern === "setRangeValue"
      if (takesValue !== (value !== undefined))
        throw new Fault(`${pattern} ${takesValue ? "needs a" : "takes no"} value.`)
      if (pattern === "setRangeValue") wholeNumber(value!, "The value", -Number.MAX_VALUE, Number.MAX_VALUE)
      const target = asTarget(yield* toActOn(element, name))
      yield* perform({ kind: "invoke", target, pattern, ...(value !== undefined && { value: toText(value) }) })
    }),
    controlWindow: Effect.fnUntraced(function* ({ action: written, width = 0, height = 0 }) {
      const action = oneOf(written, ["activate", "minimize", "maximize", "restore", "resize", "close"])
      const side = (value: Value) => wholeNumber(value, "A width or height", 1, 32_767)
      yield* window.ready
      if (action === "close") yield* window.letClose
      yield* perform({
        kind: "window",
        action,
        ...(action === "resize" && { width: side(width), height: side(height) }),
      })
    }),

    getElement: ({ element, name }) =>
      Effect.map(toRead(element, name), (found) => ({
        name: cleanLabel(found.name, MAX_FIELD),
        type: found.controlType,
        value: cleanText(redactValue(found, found.value ?? ""), MAX_FIELD).text,
        checked: is(found, "checked"),
        selected: is(found, "selected"),
        enabled: found.enabled,
      })),
    getText: Effect.fnUntraced(function* ({ element }) {
      const found = yield* toRead(element)
      if (!can(found, "text") && !can(found, "value")) return cleanText(found.name, MAX_FIELD).text
      const params = { window: anywhere(yield* window.inUse), target: asTarget(found), label: found.name }
      const { text, truncated } = yield* desktop.readText(host, { ...params, maxLength: LIMITS.textLength })
      if (truncated) throw new Fault(`${elementLabel(found)} holds over ${LIMITS.textLength} characters.`)
      return cleanText(text.replace(/\r\n?/g, "\n"), LIMITS.textLength).text
    }),
    waitForElement: Effect.fnUntraced(function* ({ element, name, value, timeout, fresh = false, ...wanted }) {
      const selector = { ...selectorOf(element, name), ...(value !== undefined && { value: toText(value) }) }
      if (Object.keys(selector).length === 0) throw new Fault("Give an element, a name or a value to wait for.")
      const gone = isTrue(wanted.gone ?? false)
      const until = { kind: "element", window: { windowId: (yield* window.inUse).windowId }, selector, gone } as const
      const problem = `An element like ${selectorText(selector)} did not ${gone ? "go" : "appear"}.`
      const look = desktop.wait(host, { until, timeoutMs: 0 }).pipe(
        Effect.catchTag("AppHung", Effect.succeed),
        Effect.flatMap((seen): Look<void> => {
          if (!("met" in seen)) return Effect.succeed(Result.fail(seen))
          return seen.met ? Effect.succeed(Result.void) : window.missed(new Fault(problem))
        }),
      )
      const part = selector.name?.toLowerCase()
      const fits = (text: string) => !gone && part !== undefined && text.toLowerCase().includes(part)
      yield* window.expectAnswer(look, { fresh: isTrue(fresh), fits, timeoutMs: millis(timeout) })
    }),
    expectText: ({ text, timeout, fresh = false }) => window.expectText(toText(text), isTrue(fresh), millis(timeout)),
    expectClosed: ({ title, timeout }) => {
      if (title === undefined) return window.expectClosed(millis(timeout))
      const look = Effect.map(window.openWindows, (open) => {
        const left = open.find((other) => fitsPattern(toText(title), other.title))
        return left ? Result.fail(new Fault(`${quotedLabel(left.title)} is still open.`)) : Result.void
      })
      return window.patiently(look, millis(timeout))
    },
  } satisfies Partial<Handlers>

  return { handlers, lastCheck: window.lastCheck }
}
