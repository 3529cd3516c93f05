import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { WindowRef } from "../../../../domain/desktop/protocol/shapes.ts"
import { withoutStates } from "../../../../domain/desktop/targets.ts"
import { type ClickStyle, MAX_COORDINATE } from "../../../../domain/vimina/Action.ts"
import {
  type Labelled,
  assignLabels,
  controlWords,
  emptyBook,
  findLabel,
  toControl,
} from "../../../../domain/vimina/labels.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { type Value, isTrue, toText } from "../../../../domain/vimina/vma/values.ts"
import { KEPT_LENGTH } from "../reading.ts"
import { clickControl } from "../steps.ts"
import { type Handlers, type ScriptContext, inFrontmost, pointOf, wholeNumber } from "./ScriptContext.ts"

/** Labels from another machine mean nothing here. */
const controlsHere = ({ memory, host }: ScriptContext) =>
  memory.book.controls.filter(({ source }) => source.host.id === host.id)

const lookUp = (context: ScriptContext, label: Value) =>
  Effect.fromResult(findLabel({ ...context.memory.book, controls: controlsHere(context) }, toText(label)))

export const clickLabel = (context: ScriptContext, label: Value, style: ClickStyle) =>
  // A script may well click the same box twice, so its tick is not compared.
  Effect.flatMap(lookUp(context, label), (control) =>
    Effect.asVoid(clickControl(context, control, style, withoutStates)),
  )

const fieldsOf = (control: Labelled): Value => {
  const { states = [], value = "", ...fields } = toControl(control, KEPT_LENGTH)
  return {
    ...fields,
    value,
    tag: control.label,
    checked: states.includes("checked"),
    selected: states.includes("selected"),
  }
}

export const controlActions = (context: ScriptContext) => {
  const { host, memory, scanned, reader, run, pictures, desktop } = context
  const labelsHere = () => controlsHere(context).map(({ label }) => label)

  const scan = Effect.fnUntraced(function* (window: WindowRef, all: boolean) {
    const { source, controls, nextOffset, notes } = yield* reader.scanWhole(host, window, all)
    if (nextOffset !== undefined) run.warn(`The scan ended after ${nextOffset} elements; the window has more.`)
    for (const note of notes) run.warn(note)
    // The labels that the conversation has seen for this window hold in its scripts. Any other window starts afresh, as in Vimina.
    const isKnown = scanned.controls.some(
      ({ source: seen }) => seen.host.id === host.id && seen.window?.windowId === source.window.windowId,
    )
    memory.book = assignLabels(
      isKnown ? scanned : emptyBook,
      source,
      controls,
      yield* Clock.currentTimeMillis,
      true,
    ).book
    memory.variables.set("labels", labelsHere()).set("labelCount", controls.length)
    return controls.length
  })

  return {
    scan: ({ title = "", all = false }) =>
      title === "" ? scan({}, isTrue(all)) : inFrontmost(title, (window) => scan(window, isTrue(all))),
    clickLabel: ({ label }) => clickLabel(context, label, { right: false, double: false }),
    getLabels: () => Effect.sync(labelsHere),
    getControlByTag: ({ label }) => Effect.map(lookUp(context, label), fieldsOf),
    getControlList: () => Effect.sync(() => controlsHere(context).map(fieldsOf)),
    show: () =>
      Effect.forEach(
        controlsHere(context),
        (control) => run.log(`${control.label} ${controlWords(control, 200)} at ${control.rect.x},${control.rect.y}`),
        { discard: true },
      ),

    screenshot: Effect.fnUntraced(function* ({ filename = "", x, y, w, h }) {
      const isWhole = [x, y, w, h].every((part) => part === undefined)
      if (!isWhole && [x, y, w, h].includes(undefined)) throw new Fault("A region needs all of x, y, w and h.")
      const size = (value: Value = 0) => wholeNumber(value, "A width or height", 1, MAX_COORDINATE)
      const region = isWhole ? undefined : { ...pointOf(x ?? 0, y ?? 0), width: size(w), height: size(h) }
      const { path } = yield* pictures.save(yield* reader.engine.capture(host, region), toText(filename))
      yield* run.log(`Saved ${path}`)
      return path
    }),

    getScreenSize: () =>
      Effect.map(desktop.request(host, "displays", {}), ({ result }) => {
        const { width = 0, height = 0 } = result.displays.find(({ primary }) => primary)?.rect ?? {}
        memory.variables.set("screenWidth", width).set("screenHeight", height)
        return { width, height }
      }),
  } satisfies Partial<Handlers>
}
