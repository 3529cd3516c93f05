import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional, unlisted } from "../../domain/config/fields.ts"
import { changedLines } from "../../domain/desktop/changeText.ts"
import { clampWait, conditionOf, waitFields } from "../../domain/desktop/conditions.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { elementLine } from "../../domain/desktop/outline.ts"
import { citation, lines, renderFoundAgain, renderReading, windowLine } from "../../domain/desktop/rendering.ts"
import { Changes, Element, Reading, shownWindow, Window } from "../../domain/desktop/results.ts"
import { waitEntries } from "../../domain/desktop/recording/entries.ts"
import { windowEntry } from "../../domain/desktop/recording/Entry.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Caller } from "../../services/Caller.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { record } from "../../services/desktop/Recorder.ts"
import { Settings } from "../../services/Settings.ts"
import { readingTool } from "../Tool.ts"
import { resolveHost } from "./request.ts"
import { changedSinceSeen, changesSinceRead, observe, observedFacts, readOptions } from "./observe.ts"

const Output = Schema.Struct({
  ok: Schema.Literal(true),
  met: Schema.Boolean,
  timedOut: Schema.Boolean,
  /** The answer rests on text that was read from a picture. */
  inPicture: Schema.optionalKey(Schema.Boolean),
  /** The elements that met the condition. */
  matches: Schema.Array(Element),
  /** Elements that differ from when they were last seen. */
  changed: Changes.fields.changed,
  /** After a wait for a window, for a caller that has an earlier read of it in view. */
  changes: Schema.optionalKey(Changes),
  ...Reading.fields,
  observationId: Schema.optionalKey(Schema.String),
  window: Schema.optionalKey(Window),
})

const renderSeen = ({ observationId, window, matches, changed, changes, ...rest }: typeof Output.Type) => {
  if (window === undefined) return undefined
  if (observationId === undefined) return untrusted(windowLine(window))
  if (matches.length === 0) {
    const reading = { ...rest, observationId, window }
    const whole = renderReading(reading)
    const isPlain = rest.popups.length === 0 && rest.note === undefined
    const news = changes && isPlain && renderFoundAgain(reading, changes)
    return news && news.length < whole.length ? news : whole
  }
  const others = changed.filter(({ element }) => matches.every(({ elementId }) => elementId !== element.elementId))
  return lines(
    citation(observationId, window.windowId),
    untrusted(lines(windowLine(window), ...matches.map((element) => elementLine(element)), ...changedLines(others))),
  )
}

export const waitFor = readingTool({
  name: "wait_for",
  description: "Wait until a window is there, has an element or a value, or is in the foreground.",
  input: Schema.Struct({
    ...hostFields,
    ...waitFields,
    basedOn: optional(unlisted(BasedOn), "Fixes the machine, and is the window if none is named."),
  }),
  output: Output,
  render: (result) =>
    lines(
      result.met
        ? `The condition is met${result.inPicture ? ", as read from the picture" : ""}.`
        : "Timed out: the condition was NOT met.",
      renderSeen(result),
    ),
  audit: (result) => ({ ...observedFacts(result), met: result.met }),
  read: Effect.fnUntraced(function* (input) {
    const { config } = yield* Settings
    const cited = input.basedOn && (yield* (yield* Observations).recall(input.basedOn)).cited
    const until = yield* Effect.fromResult(conditionOf(input, cited ? { windowId: cited.window.windowId } : undefined))
    const timeoutMs = clampWait(input.timeoutMs ?? config.waitForTimeoutMs)
    const host = cited ? cited.host : yield* resolveHost(input)
    const params = { until, timeoutMs, read: readOptions(config) }
    const { met, window, matches, snapshot, inPicture } = yield* (yield* Desktop).wait(host, params)
    const place =
      window && (until.kind === "element" || !until.gone) ? [windowEntry(window, input.timeoutMs && timeoutMs)] : []
    if (met && (window || until.kind !== "element"))
      yield* record(host, [...place, ...waitEntries(until, input.timeoutMs && timeoutMs)])
    const verdict = { ok: true as const, met, timedOut: !met, ...(inPicture && { inPicture }) }
    if (snapshot === undefined) {
      return {
        ...verdict,
        matches: [],
        changed: [],
        elements: [],
        pixels: [],
        popups: [],
        ...(window && { window: shownWindow(window, config.maxTextLength) }),
      }
    }
    const matched = new Set(matches.map(({ key }) => key))
    const onFirstPage = snapshot.elements.filter(({ key }) => matched.has(key)).length === matched.size
    const { observation, reading } = yield* onFirstPage || until.kind !== "element"
      ? observe(host, snapshot)
      : observe(
          host,
          { window: snapshot.window, source: snapshot.source, popups: snapshot.popups, elements: matches },
          { search: until.selector },
        )
    const changed = yield* changedSinceSeen(observation)
    const isSeenAgain = met && until.kind !== "element" && (yield* Caller).seesEarlierResults
    const changes = isSeenAgain && (yield* changesSinceRead(observation))
    return {
      ...verdict,
      ...reading,
      changed,
      ...(changes && { changes }),
      matches: observation.seen.filter(({ key }) => matched.has(key)).map(({ element }) => element),
    }
  }),
})
