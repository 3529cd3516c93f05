/** Turns what the Vimina tools did into the calls of a recorded script. */
import * as Result from "effect/Result"
import { formatChord, isTyping } from "../../domain/desktop/keyChord.ts"
import type { WindowInfo } from "../../domain/desktop/protocol/shapes.ts"
import { clickOn, enterAfter, UNSEEN_KEY } from "../../domain/desktop/recording/entries.ts"
import { call, type Entry, unrecorded, windowEntry } from "../../domain/desktop/recording/Entry.ts"
import { entered, nameOfElement } from "../../domain/desktop/recording/naming.ts"
import type { Arrival } from "../../domain/desktop/rules/echo.ts"
import { hasMarker } from "../../domain/secrets/redact.ts"
import { type Action, type ClickStyle, clickOptions, clickVerb } from "../../domain/vimina/Action.ts"
import { controlWords, type Labelled } from "../../domain/vimina/labels.ts"

const real = true

export const labelEntries = (control: Labelled, style: ClickStyle, all: ReadonlyArray<Labelled>): Array<Entry> => {
  const { window } = control.source
  const tree = all
    .filter(({ source }) => source.window?.windowId === window?.windowId)
    .map(({ type, target, ...seen }) => ({
      ...seen,
      key: target?.key ?? seen.key,
      controlType: type,
      automationId: "",
      patterns: target?.assumed?.patterns ?? [],
      depth: 0,
    }))
  const named = window && control.target ? nameOfElement(control.target, tree) : Result.fail("Vimina.exe found it")
  if (Result.isFailure(named))
    return [unrecorded(`${clickVerb(style)} the ${controlWords(control, 80)}, since ${named.failure}`)]
  return [windowEntry(window!), clickOn(named.success, clickOptions(style), undefined, real)]
}

/** `act` is the action in the words of its question, which hold no typed text. */
export const actionEntries = (
  action: Action,
  act: string,
  window: WindowInfo | undefined,
  arrival: Arrival,
): Array<Entry> => {
  const inWindow = (entry: Entry) => (window ? [windowEntry(window), entry] : [unrecorded(act)])
  if (action.kind === "activate") return inWindow(call("controlWindow", ["activate"]))
  if (action.kind === "inputSecret")
    return inWindow(call("typeText", [{ secret: action.secret, isNew: false }], { real }))
  if (action.kind === "input" && !hasMarker(action.text)) {
    const value = entered("Text", action.text, arrival)
    return [...inWindow(call("typeText", [value], { real })), ...enterAfter(value, action.text, real)]
  }
  if (action.kind === "key")
    return isTyping(action.chord) && arrival !== "plain"
      ? [unrecorded(`${act}, since ${UNSEEN_KEY}`)]
      : inWindow(call("pressKey", [formatChord(action.chord)], { real }))
  return [unrecorded(`${act}, since it names no element`)]
}
