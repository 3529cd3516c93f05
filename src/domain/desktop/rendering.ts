/** What a model reads of windows and elements. Screen text goes only inside `untrusted`. */
import { counted } from "../counted.ts"
import { untrusted } from "../untrusted.ts"
import { quoted, rectText } from "./labels.ts"
import { elementLine, outline, type Part, withScreen, words } from "./outline.ts"
import type { StateAfter, Changes, Outcome, Reading, Window } from "./results.ts"
import { isTerminal, newLines } from "./terminal.ts"
import { fileNameOf } from "./windowRules.ts"

/** Up to this many elements, each shows its colour. In longer lists only those with nothing else to show do. */
const FEW_ELEMENTS = 10
const REMOVED_SHOWN = 20
const OCR_NOTICE = "[ocr] and what is under it was read from the picture, and may be misread. It can be clicked."

export const lines = (...parts: ReadonlyArray<Part>): string => parts.filter(Boolean).join("\n")

export const citation = (observationId: string, windowId: number): string =>
  `basedOn: ${JSON.stringify({ observationId, windowId })}`

const windowState = (window: Window, place: boolean) =>
  words(
    window.hidden ? "hidden" : window.minimized ? "minimized" : place && rectText(window.rect),
    window.maximized && "maximized",
    window.foreground && "foreground",
    !window.enabled && "blocked by a dialog",
    window.hung && "not responding",
  )

const HIDDEN = "The window is hidden, not closed. window_control with restore shows it again."

const programOf = (window: Window) => words(fileNameOf(window.executablePath ?? ""), `pid=${window.processId}`)

const titleOf = (window: Window) => `${window.kind} ${quoted(window.title)}`

export const windowLine = (window: Window): string =>
  words(titleOf(window), `windowId=${window.windowId}`, programOf(window), windowState(window, true))

export const popupLine = (popup: Window): string => `open: ${windowLine(popup)}`

const treeLines = ({ elements, pixels, searched, full }: Reading) => {
  const colors = new Map(pixels.map(({ elementId, color }) => [elementId, color]))
  const rows = elements.map((element, index) => {
    const isBare =
      element.name === "" && element.value === undefined && (elements[index + 1]?.depth ?? 0) <= element.depth
    const after = (isBare || ((searched || full) && elements.length <= FEW_ELEMENTS)) && colors.get(element.elementId)
    return { element, indent: searched ? 0 : element.depth, after }
  })
  return searched || full
    ? rows.map(({ element, indent, after }) => " ".repeat(indent) + words(elementLine(element, { place: true }), after))
    : outline(rows)
}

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
  const onlyMenus =
    elements[0]?.controlType === "MenuBar" && elements.every(({ controlType }) => controlType.startsWith("Menu"))
  return (
    (elements.length === 0 || onlyMenus) &&
    `No elements${onlyMenus ? " but menus" : ""}. If the window draws its own content, use screen_shot and coordinates.`
  )
}

/** `heading` stands for the window, whose id the citation has. */
const readingUnder = (heading: string, reading: Reading) =>
  lines(
    citation(reading.observationId, reading.window.windowId),
    untrusted(lines(heading, ...treeLines(reading), ...reading.popups.map(popupLine), reading.note)),
    cutNotice(reading),
    reading.elements.some(({ states }) => states.includes("ocr")) && OCR_NOTICE,
  )

export const renderReading = (reading: Reading): string => readingUnder(windowLine(reading.window), reading)

const wasText = ({ element, was }: Changes["changed"][number]) => {
  const old = words(
    was.name !== undefined && quoted(was.name),
    was.value !== undefined &&
      (was.value === element.value ? "different where it is not shown" : `=${quoted(was.value)}`),
    was.states?.filter((state) => state !== "focused" && !element.states.includes(state)).join(" "),
    was.enabled !== undefined && (was.enabled ? "enabled" : "disabled"),
  )
  return old !== "" && `(was ${old})`
}

const printedLines = (element: Changes["changed"][number]["element"], before: string) => {
  const { lines, isWhole } = newLines(before, element.value ?? "")
  return withScreen(`~ ${elementLine(element, { value: false })} now ends with:`, lines, isWhole)
}

export const changeLine = (change: Changes["changed"][number]): string =>
  isTerminal(change.element) && change.was.value !== undefined
    ? printedLines(change.element, change.was.value)
    : words(
        "~",
        elementLine({ ...change.element, patterns: [] }, { value: change.was.value !== undefined }),
        wasText(change),
      )

const onlyLeftSight = ({ element, was: { states, ...others } }: Changes["changed"][number]) =>
  states !== undefined &&
  Object.keys(others).length === 0 &&
  !states.includes("offscreen") &&
  element.states.filter((state) => !states.includes(state)).join() === "offscreen" &&
  states.every((state) => state === "focused" || element.states.includes(state))

/** Each new branch starts at the margin, so that it cannot seem part of the one before, and says what holds it. */
const addedLines = (added: Changes["added"]) => {
  const indents = new Map<string | undefined, number>()
  let holder: string | undefined
  const rows = added.map(({ parentId, ...element }) => {
    const indent = (indents.get(parentId) ?? -1) + 1
    indents.set(element.elementId, indent)
    const hasNewHolder = indent === 0 && parentId !== holder
    if (indent === 0) holder = parentId
    return { element, indent, after: hasNewHolder && `(in ${parentId ?? "the window"})` }
  })
  return outline(rows).map((line) => `+ ${line}`)
}

const noChange = (picture: Changes["picture"]) => {
  if (picture) return `No text has changed, but the picture has, within ${rectText(picture)}.`
  return picture === null ? "No element has changed so far, nor has the picture." : "No element has changed so far."
}

const renderChanges = (
  observationId: string,
  window: Window,
  { added, removed, changed, moved, ...changes }: Changes,
) => {
  if (window.hidden) return lines(citation(observationId, window.windowId), HIDDEN)
  const hidden = changed.filter(onlyLeftSight).length
  const countsHidden = hidden > FEW_ELEMENTS
  const gone = removed
    .filter(({ withParent }) => !withParent)
    .map(({ elementId, controlType, name }) => words("-", elementId, controlType, name !== "" && quoted(name)))
  const body = lines(
    changes.window && words("~", titleOf(window), windowState(window, changes.windowChanged?.includes("rect") ?? true)),
    ...changed.filter((change) => !countsHidden || !onlyLeftSight(change)).map(changeLine),
    countsHidden && `~ ${hidden} elements went out of sight`,
    ...addedLines(added),
    ...gone.slice(0, REMOVED_SHOWN),
    gone.length > REMOVED_SHOWN && `- and ${gone.length - REMOVED_SHOWN} more`,
  )
  return lines(
    citation(observationId, window.windowId),
    body !== "" && untrusted(body),
    moved > 0 && `${counted(moved, "element")} moved; their ids still hold.`,
    body === "" && moved === 0 && noChange(changes.picture),
    changes.partial && "Only the part of the window that was read is compared.",
  )
}

/** The dialog is then all the news, and the window is cited again when that closes. */
const isOnlyBlocked = ({ window, changes, opened }: StateAfter) =>
  window?.enabled === false &&
  changes?.windowChanged?.join() === "enabled" &&
  changes.moved + changes.added.length + changes.removed.length + changes.changed.length === 0 &&
  opened.some(({ window, reading }) => window.kind === "dialog" && reading)

const renderOpened = ({ window, reading }: StateAfter["opened"][number], opener: Window | undefined) => {
  const program = window.processId !== opener?.processId && programOf(window)
  const heading = words(titleOf(window), program, windowState(window, true))
  if (reading && window.hidden) return `Its app keeps it under a new id:\n${readingUnder(heading, reading)}`
  if (reading) return `It opened a ${window.kind}:\n${readingUnder(heading, reading)}`
  if (window.kind === "menu") {
    return "It opened a menu. Click an item by its id or name, or use the keys Down, Enter and Esc."
  }
  return `It opened a ${window.kind}, which screen_read can read by its windowId:\n${untrusted(windowLine(window))}`
}

export const renderStateAfter = (after: StateAfter): string => {
  const { observationId, window, changes, closed, exited, opened, owner, note, tip } = after
  return lines(
    closed && `The window has closed${exited ? ", and its program has ended" : ""}.`,
    observationId !== undefined &&
      window &&
      changes &&
      (isOnlyBlocked(after) ? "The window is blocked." : renderChanges(observationId, window, changes)),
    !closed &&
      observationId === undefined &&
      "The window could not be read afterwards; read it before the next action.",
    note !== undefined && untrusted(note),
    owner && `The window behind it:\n${renderChanges(owner.observationId, owner.window, owner.changes)}`,
    ...opened.map((one) => renderOpened(one, window ?? owner?.window)),
    tip,
  )
}

export const renderOutcome = ({ confirmed, delivered, detail }: Outcome): string => {
  const state = confirmed
    ? "Done and confirmed"
    : `Sent${delivered === "hardware" ? " as real input" : ""}, not confirmed`
  return `${state}${detail === undefined ? "" : ` (${detail.replace(/\.$/, "")})`}.`
}
