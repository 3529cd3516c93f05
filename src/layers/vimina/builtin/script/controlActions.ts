import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { WindowRef } from "../../../../domain/desktop/protocol/shapes.ts"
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
import { type Value, toText } from "../../../../domain/vimina/vma/values.ts"
import { type Handlers, type Stage, inFrontmost, pointOf, wholeNumber } from "./Stage.ts"

const NAME_LENGTH = 1000

/** Labels from another machine mean nothing here. */
const controlsHere = ({ memory, host }: Stage) =>
  memory.book.controls.filter(({ source }) => source.host.id === host.id)

const lookUp = (stage: Stage, label: Value) =>
  Effect.fromResult(findLabel({ ...stage.memory.book, controls: controlsHere(stage) }, toText(label)))

export const clickLabel = (stage: Stage, label: Value, style: ClickStyle) =>
  // A script may well click the same box twice, so its tick is not compared.
  Effect.flatMap(lookUp(stage, label), (control) =>
    Effect.asVoid(stage.hands.clickControl(stage.holder, control, style, false)),
  )

const fieldsOf = (control: Labelled): Value => {
  const { states = [], ...fields } = toControl(control, undefined, NAME_LENGTH)
  return { ...fields, tag: control.label, checked: states.includes("checked") }
}

export const controlActions = (stage: Stage) => {
  const { host, memory, scanned, looking, run, pictures, request } = stage
  const labelsHere = () => controlsHere(stage).map(({ label }) => label)

  const scan = Effect.fnUntraced(function* (window: WindowRef) {
    const { source, controls, nextOffset, notes } = yield* looking.scanWhole(host, window)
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
    scan: ({ title }) => (title === undefined || title === "" ? scan({}) : inFrontmost(title, scan)),
    clickLabel: ({ label }) => clickLabel(stage, label, { right: false, double: false }),
    getLabels: () => Effect.sync(labelsHere),
    getControlByTag: ({ label }) => Effect.map(lookUp(stage, label), fieldsOf),
    getControlList: () => Effect.sync(() => controlsHere(stage).map(fieldsOf)),
    show: () =>
      Effect.forEach(
        controlsHere(stage),
        (control) => run.log(`${control.label} ${controlWords(control, 200)} at ${control.rect.x},${control.rect.y}`),
        { discard: true },
      ),

    screenshot: Effect.fnUntraced(function* ({ filename = "", x, y, w, h }) {
      const isWhole = [x, y, w, h].every((part) => part === undefined)
      if (!isWhole && [x, y, w, h].includes(undefined)) throw new Fault("A region needs all of x, y, w and h.")
      const size = (value: Value = 0) => wholeNumber(value, "A width or height", 1, MAX_COORDINATE)
      const region = isWhole ? undefined : { ...pointOf(x ?? 0, y ?? 0), width: size(w), height: size(h) }
      const { path } = yield* pictures.save(yield* looking.engine.capture(host, region), toText(filename))
      yield* run.log(`Saved ${path}`)
      return path
    }),

    getScreenSize: () =>
      Effect.map(request(host, "displays", {}), ({ result }) => {
        const { width = 0, height = 0 } = result.displays.find(({ primary }) => primary)?.rect ?? {}
        memory.variables.set("screenWidth", width).set("screenHeight", height)
        return { width, height }
      }),
  } satisfies Partial<Handlers>
}
