/** What a model reads of windows and elements. Screen text goes only inside `untrusted`. */
import { counted } from "../counted.ts"
import { untrusted } from "../untrusted.ts"
import { differenceLines } from "./changeText.ts"
import { quoted, rectText } from "./labels.ts"
import { elementLine, outline, type Part, words } from "./outline.ts"
import type { StateAfter, Changes, Outcome, Reading, Window } from "./results.ts"
import { fileNameOf } from "./windowRules.ts"

/** Up to this many matches of a search, each shows its colour. Elsewhere only those with nothing else to show do. */
const FEW_ELEMENTS = 10
const OCR_NOTICE = "[ocr] and what is under it was read from the picture, and may be misread. It can be clicked."

export const lines = (...parts: ReadonlyArray<Part>): string => parts.filter(Boolean).join("\n")

export const citation = (observationId: string, windowId: number): string =>
  `basedOn: ${JSON.stringify({ observationId, windowId })}`

/** A window that is read is mostly the one in front, and in a list most are not. Only the exception is marked. */
const windowState = (window: Window, place: boolean, inList: boolean) =>
  words(
    window.hidden ? "hidden" : window.minimized ? "minimized" : place && rectText(window.rect),
    window.maximized && "maximized",
    inList ? window.foreground && "foreground" : !window.foreground && "in the background",
    !window.enabled && "blocked by a dialog",
    window.hung && "not responding",
  )

const HIDDEN = "The window is hidden, not closed. window_control with restore shows it again."

const programOf = (window: Window) => words(fileNameOf(window.executablePath ?? ""), `pid=${window.processId}`)

const titleOf = (window: Window) => `${window.kind} ${quoted(window.title)}`

const identityOf = (window: Window) => words(titleOf(window), `windowId=${window.windowId}`, programOf(window))

export const windowLine = (window: Window): string => words(identityOf(window), windowState(window, true, true))

export const popupLine = (popup: Window): string => `open: ${windowLine(popup)}`

const treeLines = ({ elements, pixels, searched, full }: Reading) => {
  const colors = new Map(pixels.map(({ elementId, color }) => [elementId, color]))
  const rows = elements.map((element, index) => {
    const isBare =
      element.name === "" && element.value === undefined && (elements[index + 1]?.depth ?? 0) <= element.depth
    const after = (isBare || (searched && elements.length <= FEW_ELEMENTS)) && colors.get(element.elementId)
    return { element, indent: searched ? 0 : element.depth, after }
  })
  return searched || full
    ? rows.map(({ element, indent, after }) => " ".repeat(indent) + words(elementLine(element, { place: true }), after))
    : outline(rows)
}

const hasNoControls = (elements: Reading["elements"]) =>
  elements.length === 0 ||
  (elements[0]?.controlType === "MenuBar" && elements.every(({ controlType }) => controlType.startsWith("Menu")))

/** Why a window is read in a lesser way helps a person more than it helps the next action. */
export const withoutCause = (note: string): string => note.replace(/, because .*/, ".")

const cutNotice = ({ cut, nextOffset, elements, searched, window }: Reading) => {
  if (cut === "elements") {
    return `Cut after ${counted(
      elements.length,
      "element",
    )}. screen_read goes on with offset: ${nextOffset}, or narrows with search or element.`
  }
  if (cut === "depth") return "Cut at the depth limit. screen_read with an element shows what is under it."
  if (cut === "time") {
    return "Cut: the app answered too slowly to be read whole. screen_read with an element reads one part."
  }
  if (window.hidden) return HIDDEN
  if (window.minimized) return "A minimized window may hide its elements. window_control restores it."
  if (searched) return elements.length === 0 && "Nothing matches."
  return (
    hasNoControls(elements) && `No elements${elements.length > 0 ? " but menus" : ""}. screen_shot shows what it draws.`
  )
}

const readingUnder = (heading: string, reading: Reading) =>
  lines(
    citation(reading.observationId, reading.window.windowId),
    untrusted(
      lines(
        heading,
        ...treeLines(reading),
        ...reading.popups.map(popupLine),
        reading.note && (reading.full ? reading.note : withoutCause(reading.note)),
      ),
    ),
    cutNotice(reading),
    reading.elements.some(({ states }) => states.includes("modal")) &&
      "What is behind a [modal] dialog is blocked until it closes.",
    reading.elements.some(({ states }) => states.includes("ocr")) && OCR_NOTICE,
  )

/** The window's place matters where its elements have theirs, or where there is nothing to name. */
const stateOf = ({ window, full, searched, elements }: Reading) =>
  windowState(window, full || searched || hasNoControls(elements), false)

export const renderReading = (reading: Reading): string =>
  readingUnder(words(identityOf(reading.window), stateOf(reading)), reading)

const noChange = (picture: Changes["picture"]) => {
  if (picture) return `No text has changed, but the picture has, within ${rectText(picture)}.`
  return picture === null ? "No element has changed so far, nor has the picture." : "No element has changed so far."
}

const renderChanges = (observationId: string, window: Window, changes: Changes, heading?: string) => {
  if (window.hidden) return lines(citation(observationId, window.windowId), HIDDEN)
  const difference = differenceLines(window, changes)
  const body = lines(heading, ...difference)
  // A window's place and state are our own words, where its title is not.
  const isOurs =
    !heading && changes.window && difference.length === 1 && changes.windowChanged?.includes("title") === false
  return lines(
    citation(observationId, window.windowId),
    body !== "" && (isOurs ? body : untrusted(body)),
    changes.moved > 0 && `${counted(changes.moved, "element")} moved.`,
    difference.length === 0 && changes.moved === 0 && noChange(changes.picture),
    changes.partial && "Only the part of the window that was read is compared.",
  )
}

/** A window that a wait has found again: which it is, and how it differs. Its line has the title. */
export const renderFoundAgain = (reading: Reading, changes: Changes): string => {
  const windowChanged = changes.windowChanged?.filter((fact) => fact !== "title") ?? []
  const rest = { ...changes, windowChanged, window: windowChanged.length > 0 }
  return `Since it was read:\n${renderChanges(reading.observationId, reading.window, rest, identityOf(reading.window))}`
}

/** "Modal" says that the window is blocked. If that is all its news, it is cited again only when the dialog closes. */
const besideDialog = (window: Window, changes: Changes, opened: StateAfter["opened"]): Changes | undefined => {
  const isModal = !window.enabled && opened.some(({ window, reading }) => window.kind === "dialog" && reading)
  if (!isModal || changes.windowChanged?.join() !== "enabled") return changes
  const others = changes.moved + changes.added.length + changes.removed.length + changes.changed.length
  return others > 0 ? { ...changes, window: false } : undefined
}

const renderOpened = ({ window, reading }: StateAfter["opened"][number], opener: Window | undefined) => {
  const program = window.processId !== opener?.processId && programOf(window)
  const heading = words(quoted(window.title), program, reading && stateOf(reading))
  const kind = window.kind === "dialog" && opener?.enabled === false ? "dialog (modal)" : window.kind
  if (reading && window.hidden) return `Its app keeps it under a new id:\n${readingUnder(heading, reading)}`
  if (reading) return `It opened a ${kind}:\n${readingUnder(heading, reading)}`
  if (window.kind === "menu") return "It opened a menu. Click an item, or press Esc."
  return `It opened a ${window.kind}, which screen_read can read by its windowId:\n${untrusted(windowLine(window))}`
}

export const renderStateAfter = (after: StateAfter): string => {
  const { observationId, window, closed, exited, opened, owner, note, tip } = after
  const changes = window && after.changes && besideDialog(window, after.changes, opened)
  return lines(
    closed && `The window has closed${exited ? ", and its program has ended" : ""}.`,
    observationId !== undefined && window && changes && renderChanges(observationId, window, changes),
    !closed &&
      observationId === undefined &&
      "The window could not be read afterwards; read it before the next action.",
    note !== undefined && untrusted(note),
    owner && `Behind it:\n${renderChanges(owner.observationId, owner.window, owner.changes)}`,
    // A menu and its submenu are two windows.
    ...new Set(opened.map((one) => renderOpened(one, window ?? owner?.window))),
    tip,
  )
}

export const renderOutcome = ({ confirmed, delivered, detail }: Outcome): string => {
  const state = confirmed
    ? "Done and confirmed"
    : delivered === "none"
      ? "Nothing sent, not confirmed"
      : `Sent${delivered === "hardware" ? " as real input" : ""}, not confirmed`
  return `${state}${detail === undefined ? "" : ` (${detail.replace(/\.$/, "")})`}.`
}
