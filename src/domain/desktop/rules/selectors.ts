/** What a selector means: which elements fit it, and which of several is the one. */
import { Ambiguous, NotFound } from "../errors.ts"
import { centreOf, contains } from "../geometry.ts"
import { cleanLabel, elementLabel, INVISIBLE, pointText, quotedLabel } from "../labels.ts"
import { UNCLEAR_PICTURE } from "../ocr/keys.ts"
import type { Filter, Surface } from "../protocol/looks.ts"
import type { Element, WindowInfo } from "../protocol/shapes.ts"
import type { Selector } from "../steps.ts"
import { dialogLabel } from "./staleness.ts"

export type Search = Selector & { readonly text?: string }

const MAX_LISTED = 20

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")

/** A read shows a name on one line, so a space in it may stand for a line break or a tab. */
const asShown = (text: string) => literal(text).replaceAll(" ", `(?: |[${INVISIBLE}]+(?![${INVISIBLE}]))`)

/** What a read leaves off both ends of a name. */
const BLANK = String.raw`\s\ufeff${INVISIBLE}`

/** A label's colon and a command's ellipsis are not part of what people call it. */
const ENDING = ":.…： "
export const bare = (name: string) => name.trim().replace(new RegExp(`(?<![${ENDING}])[${ENDING}]+$`), "")

const wholeName = (name: string) =>
  name.trim() === ""
    ? `^${literal(name)}$`
    : bare(name) === ""
      ? `^[${BLANK}]*${asShown(name.trim())}[${BLANK}]*$`
      : `^[${BLANK}]*${asShown(bare(name))}[${ENDING}${BLANK}]*$`

const filterOf = ({ controlType, name, automationId, value }: Selector, expression: (text: string) => string) => ({
  ...(controlType !== undefined && { controlType }),
  ...(name !== undefined && { name: expression(name), nameHolds: bare(name) }),
  ...(automationId !== undefined && { automationId: expression(automationId) }),
  ...(value !== undefined && { value: expression(value) }),
})

/** For a target. A part would not do: "Save" must never pick "Don't Save". */
export const wholeFilter = (selector: Selector): Filter => ({
  ...filterOf(selector, (text) => `^${literal(text)}$`),
  ...(selector.name !== undefined && { name: wholeName(selector.name) }),
})

/** An emoji, a pictogram or a glyph of an icon font before a caption. In UTF-16 units, which .NET matches too. */
export const ICON = String.raw`(?:[\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\ue000-\uf8ff\ufe0f\u200d]|[\ud83c-\ud83e][\udc00-\udfff]){1,8}\s{0,8}`

/**
 * For a target that no element has as its whole name. A wizard's buttons have arrows, as in "Next >", others an icon,
 * and Windows Forms adds to a cell's name how its column is sorted.
 */
export const decoratedFilter = (selector: Selector & { readonly name: string }): Filter => ({
  ...wholeFilter(selector),
  name: `^(?:[<‹«←]+ ?|${ICON})?${asShown(selector.name.trim())}(?: ?[>›»→]+|, (?:Not sorted|Sorted \\w+)\\.)?\\s*$`,
})

/** A terminal's lines have no blanks at their end, so a prompt such as "Password: " has lost its own. */
const partOf = (text: string, spelled = literal) =>
  /\S $/.test(text) ? `${spelled(text.slice(0, -1))}(?:\\s|$)` : spelled(text)

/** For a wait. In a value, a line break stays apart from a space. */
export const partFilter = (search: Search): Filter => ({
  ...filterOf(search, partOf),
  ...(search.name !== undefined && { name: partOf(search.name, asShown) }),
  ...(search.text !== undefined && { anyText: partOf(search.text) }),
})

/** For a read's search, whose text may be a name as another read showed it. */
export const searchFilter = (search: Search): Filter => ({
  ...partFilter(search),
  ...(search.text !== undefined && { anyText: partOf(search.text, asShown) }),
})

type Described = Pick<Element, "controlType" | "name" | "automationId" | "patterns" | "value">

/** The test that a driver makes. */
export const passes = (filter: Filter): ((element: Described) => boolean) => {
  const tests = (["name", "automationId", "value", "anyText"] as const).flatMap((field) => {
    if (filter[field] === undefined) return []
    const expression = new RegExp(filter[field], "i")
    const fields = field === "anyText" ? (["name", "automationId", "value"] as const) : [field]
    return [(element: Described) => fields.some((own) => element[own] !== undefined && expression.test(element[own]))]
  })
  return (element) =>
    (filter.controlType ?? element.controlType).toLowerCase() === element.controlType.toLowerCase() &&
    (filter.pattern === undefined || element.patterns.includes(filter.pattern)) &&
    tests.every((test) => test(element))
}

export const selectorText = (selector: Selector): string =>
  `{${Object.entries(selector)
    .map(([field, text]) => `${field}: ${quotedLabel(text)}`)
    .join(", ")}}`

/** What is nearest to the user comes first: menus and drop-downs, the window or the dialog that blocks it, other dialogs. */
export const nearestFirst = (surfaces: ReadonlyArray<Surface>): Array<Surface> => {
  const rank = ({ window }: Surface, index: number) => (index === 0 ? 1 : window.kind === "dialog" ? 2 : 0)
  return surfaces
    .map((surface, index) => ({ surface, rank: rank(surface, index) }))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ surface }) => surface)
}

const preferences: ReadonlyArray<(element: Element) => boolean> = [
  // A dialog inside a window has a Close button, and so has the window behind it.
  ({ blocked }) => !blocked,
  // A field shares its name with the label before it, and a button with the text inside it.
  ({ controlType }) => controlType !== "Text",
  // A group box is often named like a button in it, a page like its tab, and a scrolling panel like its content.
  ({ controlType, patterns }) =>
    patterns.some((pattern) => pattern !== "scroll") || (controlType !== "Group" && controlType !== "Pane"),
  // Qt names a bar of tabs after the current one.
  ({ controlType }) => controlType !== "Tab",
  // A dialog's own Close button shares its name with the one on its title bar.
  ({ traits = [] }) => !traits.includes("titleBar"),
  // A file list and the closed "Save in" box above it both hold "Documents".
  ({ controlType, rect, patterns }) => controlType !== "ListItem" || rect.width > 0 || patterns.includes("scroll-item"),
]

const isMenuItem = ({ controlType }: Element) => controlType === "MenuItem"

/** Whether no other element of that name could be preferred to it. */
export const isFirstChoice = (element: Element): boolean => preferences.every((prefers) => prefers(element))

/** WPF's label holds a second text with the same words. */
const isInnerText = ({ controlType, rect }: Element, index: number, all: ReadonlyArray<Element>) => {
  const outer = all[index - 1]
  return controlType === "Text" && outer?.controlType === "Text" && contains(outer.rect, centreOf(rect))
}

/** WPF's expander has the name of the button that opens it. */
const holdsItsButton = ({ controlType, rect }: Element, index: number, all: ReadonlyArray<Element>) => {
  const inner = all[index + 1]
  return controlType === "Group" && inner?.controlType === "Button" && contains(rect, centreOf(inner.rect))
}

/** A libadwaita row has the name of its switch or radio button, and no use but to press that. */
const holdsItsTick = ({ controlType, rect, patterns }: Element, index: number, all: ReadonlyArray<Element>) => {
  const inner = all[index + 1]
  const isTick = inner?.controlType === "CheckBox" || inner?.controlType === "RadioButton"
  return controlType === "ListItem" && patterns.length === 0 && isTick && contains(rect, centreOf(inner.rect))
}

/** The matches that a person would mean. */
export const likeliest = ({ elements, menuOpen }: Pick<Surface, "elements" | "menuOpen">): ReadonlyArray<Element> =>
  [...(menuOpen ? [isMenuItem] : []), ...preferences].reduce(
    (left, prefers) => (left.some(prefers) ? left.filter(prefers) : left),
    elements.filter((...match) => !isInnerText(...match) && !holdsItsButton(...match) && !holdsItsTick(...match)),
  )

/** Qt gives a view's id to its headings and cells too. By itself, the id means the view. */
export const isViewWithParts = (selector: Selector, [view, ...parts]: ReadonlyArray<Element>): boolean =>
  Object.keys(selector).join() === "automationId" &&
  view?.patterns.includes("grid") === true &&
  parts.length > 0 &&
  parts.every(({ controlType }) => /^(?:Header|Data|List|Tree)Item$/.test(controlType))

const FIELDS = new Set(["Edit", "ComboBox", "Spinner", "Slider"])
export const isField = ({ controlType }: Pick<Element, "controlType">): boolean => FIELDS.has(controlType)

/** Of several matches, those that text would be meant for: a file dialog has a field "Name:" and a column "Name". */
export const fieldsAmong = (matches: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  const takers = matches.filter((match) => isField(match) || match.patterns.includes("value"))
  return takers.some(isField) ? takers : matches
}

/** Whoever writes out the colon of "Pages:" means the one that has it. Leaving it out says nothing. */
export const spelledAs = ({ name = "" }: Selector, matches: ReadonlyArray<Element>): ReadonlyArray<Element> => {
  const spelling = (text: string) => cleanLabel(text, Infinity).toLowerCase().replaceAll("…", "...")
  const same = matches.filter((match) => spelling(match.name) === spelling(name))
  return bare(name) !== name.trim() && same.length > 0 ? same : matches
}

export const listed = (matches: ReadonlyArray<Element>): Ambiguous["matches"] =>
  matches.slice(0, MAX_LISTED).map((element) => {
    const { key, name, automationId, rect } = element
    const place = rect.width > 0 ? `at ${pointText(centreOf(rect))}` : "out of sight"
    return { key, description: `${elementLabel(element)}${name && automationId && ` #${automationId}`} ${place}` }
  })

export const ambiguous = (selector: Selector, matches: ReadonlyArray<Element>): Ambiguous =>
  new Ambiguous({ detail: selectorText(selector), matches: listed(matches) })

const blockerAmong = (popups: ReadonlyArray<WindowInfo>) =>
  popups.find(({ kind }) => kind === "dialog") ?? popups.find(({ kind }) => kind !== "menu")

/** Says where to look next. `near` are the elements that match in part. */
export const notFound = (
  selector: Selector,
  all: ReadonlyArray<Surface>,
  near: ReadonlyArray<Element>,
  misread: ReadonlyArray<Element> = [],
): NotFound => {
  const surfaces = all.filter(({ window }) => window.enabled)
  const dialog = all[0]?.window.enabled === false ? blockerAmong(surfaces.map(({ window }) => window)) : undefined
  const place = dialog ? ` in the ${dialogLabel(dialog)}, which blocks the window` : ""
  const routes = surfaces.flatMap(({ inClosedMenus = [] }) => inClosedMenus).map((names) => names.map(quotedLabel))
  const unclear = surfaces.find(({ source }) => source === UNCLEAR_PICTURE)
  const hints = [
    routes.length > 0 &&
      ` now (a closed menu has it; click each of ${routes
        .slice(0, 3)
        .map((route) => route.join(" > "))
        .join(", or of ")})`,
    surfaces[0]?.window.minimized && " while the window is minimised (restore it)",
    near.length > 0 && ` whole (in part: ${near.map(elementLabel).join(", ")})`,
    misread.length > 0 && ` as the picture was read (nearest: ${misread.map(elementLabel).join(", ")})`,
    unclear?.note && ` in what could be read (${unclear.note.replace(/\.$/, "")})`,
  ]
  const hint = hints.find(Boolean) || ""
  return new NotFound({ reason: "element", detail: selectorText(selector) + hint + place })
}
