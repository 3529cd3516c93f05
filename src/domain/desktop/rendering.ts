/** What a model reads of windows and elements. Screen text goes only inside `untrusted`. */
import { counted } from "../counted.ts"
import { untrusted } from "../untrusted.ts"
import { quoted } from "./labels.ts"
import type { Pattern, Rect } from "./protocol/shapes.ts"
import type { StateAfter, Changes, Element, Outcome, Reading, Window } from "./results.ts"
import { fileNameOf, isLinuxPath } from "./windowRules.ts"

/** Up to this many elements, each shows its colour. In longer lists only those with nothing else to show do. */
const FEW_ELEMENTS = 10
const REMOVED_SHOWN = 20

/** The others follow from the type or from a state. */
const notablePatterns: ReadonlyArray<Pattern> = ["scroll", "range-value", "text", "grid"]

type Part = string | false | undefined

const words = (...parts: ReadonlyArray<Part>) => parts.filter(Boolean).join(" ")
export const lines = (...parts: ReadonlyArray<Part>): string => parts.filter(Boolean).join("\n")

export const rectText = ({ x, y, width, height }: Rect): string => `@${x},${y} ${width}x${height}`

export const citation = (observationId: string, windowId: number): string =>
  `basedOn: ${JSON.stringify({ observationId, windowId })}`

export const windowLine = (window: Window): string =>
  words(
    window.kind,
    quoted(window.title),
    `windowId=${window.windowId}`,
    fileNameOf(window.executablePath ?? ""),
    `pid=${window.processId}`,
    window.minimized ? "minimized" : rectText(window.rect),
    window.maximized && "maximized",
    window.foreground && "foreground",
    !window.enabled && "blocked by a dialog",
    window.hung && "not responding",
  )

const flagsOf = ({ controlType, states, enabled, patterns }: Element) => {
  const flags = [
    // The entries of a menu that was opened in the background are not drawn, yet can be clicked.
    ...states.filter((state) => state !== "offscreen" || controlType !== "MenuItem"),
    ...(enabled ? [] : ["disabled"]),
    ...patterns.filter((pattern) => notablePatterns.includes(pattern)),
  ]
  return flags.length > 0 && `[${flags.join(" ")}]`
}

export const elementLine = (element: Element): string => {
  const { elementId, controlType, name, automationId, value, rect, states } = element
  // A number is a dialog's control id or a handle, which tells a named element's reader nothing.
  const idHelps = automationId !== "" && (name === "" || !/^\d+$/.test(automationId))
  return words(
    elementId,
    controlType,
    name !== "" && quoted(name),
    idHelps && `#${/^[\w.-]+$/.test(automationId) ? automationId : quoted(automationId)}`,
    value !== undefined && value !== name && `=${quoted(value)}`,
    flagsOf(element),
    rect.width > 0 && !states.includes("offscreen") && rectText(rect),
  )
}

export const popupLine = (popup: Window): string => `open: ${windowLine(popup)}`

/** A line for each element, except that the choices of a closed combo box follow it on its own line. */
const outline = (elements: ReadonlyArray<Element>, lineOf: (element: Element, index: number) => string) => {
  const rows: Array<{ element: Element; line: string; choices: Array<string> }> = []
  elements.forEach((element, index) => {
    const above = rows.at(-1)
    const isChoice =
      above?.element.controlType === "ComboBox" &&
      element.depth === above.element.depth + 1 &&
      element.controlType === "ListItem" &&
      element.enabled &&
      element.states.includes("offscreen")
    if (isChoice) above.choices.push(`${element.elementId} ${quoted(element.name)}`)
    else rows.push({ element, line: lineOf(element, index), choices: [] })
  })
  return rows.map(({ line, choices }) => words(line, choices.length > 0 && `choices: ${choices.join(", ")}`))
}

const treeLines = ({ elements, pixels, searched }: Reading) => {
  const colors = new Map(pixels.map(({ elementId, color }) => [elementId, color]))
  const lineOf = (element: Element, index: number) => {
    const isBare =
      element.name === "" && element.value === undefined && (elements[index + 1]?.depth ?? 0) <= element.depth
    const color = (isBare || elements.length <= FEW_ELEMENTS) && colors.get(element.elementId)
    return " ".repeat(searched ? 0 : element.depth) + words(elementLine(element), color)
  }
  return searched ? elements.map(lineOf) : outline(elements, lineOf)
}

const cutNotice = ({ cut, nextOffset, elements, searched, window }: Reading) => {
  if (cut === "elements") {
    return `Cut after ${counted(
      elements.length,
      "element",
    )}. screen_read goes on with offset: ${nextOffset}, or narrows with search or elementId.`
  }
  if (cut === "depth") return "Cut at the depth limit. screen_read with an elementId shows what is under that element."
  if (cut === "time") {
    return "Cut: the app answered too slowly to be read whole. screen_read with an elementId reads one part."
  }
  if (window.minimized) return "A minimized window may hide its elements. window_control restores it."
  if (searched) return elements.length === 0 && "Nothing matches."
  const onlyMenus =
    elements[0]?.controlType === "MenuBar" && elements.every(({ controlType }) => controlType.startsWith("Menu"))
  return (
    (elements.length === 0 || onlyMenus) &&
    `No elements${onlyMenus ? " but menus" : ""}. If the window draws its own content, use screen_shot and coordinates.`
  )
}

export const renderReading = (reading: Reading): string =>
  lines(
    citation(reading.observationId, reading.window.windowId),
    untrusted(lines(windowLine(reading.window), ...treeLines(reading), ...reading.popups.map(popupLine), reading.note)),
    cutNotice(reading),
  )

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

export const changeLine = (change: Changes["changed"][number]): string =>
  words("~", elementLine(change.element), wasText(change))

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
  return outline(added, (element, index) => {
    const { elementId, parentId } = added[index]!
    const indent = (indents.get(parentId) ?? -1) + 1
    indents.set(elementId, indent)
    const hasNewHolder = indent === 0 && parentId !== holder
    if (indent === 0) holder = parentId
    return words(`+ ${" ".repeat(indent)}${elementLine(element)}`, hasNewHolder && `(in ${parentId ?? "the window"})`)
  })
}

const renderChanges = (
  observationId: string,
  window: Window,
  { added, removed, changed, moved, ...changes }: Changes,
) => {
  const hidden = changed.filter(onlyLeftSight).length
  const countsHidden = hidden > FEW_ELEMENTS
  const gone = removed
    .filter(({ withParent }) => !withParent)
    .map(({ elementId, controlType, name }) => words("-", elementId, controlType, name !== "" && quoted(name)))
  const body = lines(
    changes.window && `~ ${windowLine(window)}`,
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
    body === "" && moved === 0 && "No element has changed so far.",
    changes.partial && "Only the part of the window that was read is compared.",
  )
}

const renderOpened = ({ window, reading }: StateAfter["opened"][number]) => {
  if (reading) return `It opened a ${window.kind}. Drive that with:\n${renderReading(reading)}`
  if (window.kind === "menu") {
    return "It opened a menu. Click an item by its id or name, or use the keys Down, Enter and Esc."
  }
  return `It opened a ${window.kind}, which screen_read can read by its windowId:\n${untrusted(windowLine(window))}`
}

export const renderStateAfter = ({
  observationId,
  window,
  changes,
  closed,
  exited,
  opened,
  owner,
  note,
  tip,
}: StateAfter): string =>
  lines(
    closed && `The window has closed${exited ? ", and its program has ended" : ""}.`,
    observationId !== undefined && window && changes && renderChanges(observationId, window, changes),
    !closed &&
      observationId === undefined &&
      "The window could not be read afterwards; read it before the next action.",
    note !== undefined && untrusted(note),
    owner && `The window behind it:\n${renderChanges(owner.observationId, owner.window, owner.changes)}`,
    ...opened.map(renderOpened),
    tip,
  )

const deliveries = {
  uia: " through UI Automation",
  posted: " as a window message",
  hardware: " as real input",
  none: "",
} as const

export const renderOutcome = ({
  confirmed,
  delivered,
  detail,
  window,
}: Outcome & { readonly window?: { readonly executablePath: string | null } }): string => {
  const way =
    delivered === "uia" && isLinuxPath(window?.executablePath ?? null) ? " through AT-SPI" : deliveries[delivered]
  return `${confirmed ? "Done and confirmed" : `Sent${way}, not confirmed`}${detail === undefined ? "" : ` (${detail.replace(/\.$/, "")})`}.`
}
