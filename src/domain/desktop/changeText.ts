/** How a window differs from before, as lines: `~` for what changed, `+` for what is new and `-` for what has gone. */
import { quoted, rectText } from "./labels.ts"
import { elementLine, outline, runsOf, withScreen, words } from "./outline.ts"
import type { State } from "./protocol/shapes.ts"
import type { Changes, Window, WindowFact } from "./results.ts"
import { isRow } from "./rules/rows.ts"
import { isTerminal, newLines } from "./terminal.ts"

type Change = Changes["changed"][number]

const HIDDEN_SHOWN = 10
const REMOVED_SHOWN = 20

/** An element has one state of each group, so the one that it gained says which it lost. */
const EXCLUSIVE: ReadonlyArray<ReadonlyArray<State>> = [
  ["checked", "unchecked", "mixed", "state-unknown"],
  ["expanded", "collapsed"],
]

const gained = ({ element, was }: Change) => element.states.filter((state) => was.states && !was.states.includes(state))

const lost = (change: Change) => {
  const implied = EXCLUSIVE.filter((group) => gained(change).some((state) => group.includes(state))).flat()
  const needsNoWord = ["focused", ...implied, ...change.element.states]
  return change.was.states?.filter((state) => !needsNoWord.includes(state)) ?? []
}

const subject = ({ element, was }: Change, type = true) =>
  words(elementLine(element, { type, value: false, flags: false }), was.name && element.name === "" && '""')

/** What an element has gained, and then what it had instead. `all` when that is said of several. */
const news = (change: Change, all = false) => {
  const { element, was } = change
  const value = element.value ?? ""
  const states = new Set([...element.states.filter((state) => state === "ocr"), ...gained(change)])
  const flags = words(...states, was.enabled !== undefined && (element.enabled ? "enabled" : "disabled"))
  const old = words(
    // A status line changes all the time, and its old text is no loss.
    was.name !== undefined && (element.controlType !== "Text" || element.name === "") && quoted(was.name),
    was.value === value ? "different where it is not shown" : was.value && `=${quoted(was.value)}`,
    ...lost(change),
  )
  return words(
    was.value !== undefined && `=${quoted(value)}`,
    flags && `[${words(all && "all", flags)}]`,
    old && `(${all ? "all were" : "was"} ${old})`,
  )
}

const printedLines = ({ element }: Change, before: string) => {
  const { lines, isWhole } = newLines(before, element.value ?? "")
  return withScreen(`~ ${elementLine(element, { value: false })} now ends with:`, lines, isWhole)
}

const keepsText = ({ was }: Change) => was.name === undefined && was.value === undefined

const changedAlike = (one: Change, other: Change) =>
  keepsText(one) &&
  keepsText(other) &&
  one.element.controlType === other.element.controlType &&
  news(one) === news(other)

export const changedLines = (changed: Changes["changed"]): Array<string> =>
  runsOf(changed, changedAlike).map((run) => {
    const [first] = run
    return isTerminal(first.element) && first.was.value !== undefined
      ? printedLines(first, first.was.value)
      : words("~", run.map((one) => subject(one, one === first)).join(", "), news(first, run.length > 1))
  })

const onlyLeftSight = (change: Change) => keepsText(change) && news(change) === "[offscreen]"

const keptLines = (changed: Changes["changed"]) => {
  const hidden = changed.filter(onlyLeftSight).length
  return hidden > HIDDEN_SHOWN
    ? [...changedLines(changed.filter((change) => !onlyLeftSight(change))), `~ ${hidden} elements went out of sight`]
    : changedLines(changed)
}

/** Each new branch starts at the margin, so that it cannot seem part of the one before, and says what holds it. */
const addedLines = (added: Changes["added"]) => {
  const indents = new Map<string | undefined, number>()
  let holder: string | undefined
  const rows = added.map(({ parentId, ...element }) => {
    const indent = (indents.get(parentId) ?? -1) + 1
    indents.set(element.elementId, indent)
    const hasNewHolder = indent === 0 && parentId !== holder
    if (indent === 0) holder = parentId
    return { element, indent, ...(hasNewHolder && { holder: parentId ?? "the window" }) }
  })
  return outline(rows).map((line) => `+ ${line}`)
}

/** Such as `e4-e9, e12`. */
const idRanges = (ids: ReadonlyArray<string>) =>
  runsOf(ids, (id, before) => Number(id.slice(1)) === Number(before.slice(1)) + 1)
    .map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0]))
    .join(", ")

/** A container with no name may never have been shown, so it is known by what it held. */
const removedLines = (removed: Changes["removed"]) => {
  const children = Map.groupBy(removed, ({ parentId }) => parentId)
  const within = (id: string): Array<string> =>
    children.get(id)?.flatMap(({ elementId }) => [elementId, ...within(elementId)]) ?? []
  const gone = removed.filter(({ withParent }) => !withParent)
  const lines = gone.slice(0, REMOVED_SHOWN).map(({ elementId, controlType, name }) => {
    const held = name === "" && idRanges(within(elementId))
    return words("-", elementId, controlType, name && quoted(name), held && `with ${held}`)
  })
  const rest = gone.slice(REMOVED_SHOWN).flatMap(({ elementId }) => [elementId, ...within(elementId)])
  return rest.length > 0 ? [...lines, `- and ${idRanges(rest)}`] : lines
}

const windowChange = (window: Window, facts: Changes["windowChanged"]) => {
  const has = (fact: typeof WindowFact.Type) => (facts ?? ["title", "rect"]).includes(fact)
  const isNormal = !window.minimized && !window.maximized
  const news = words(
    has("title") && quoted(window.title),
    window.minimized ? "minimized" : words(has("rect") && rectText(window.rect), window.maximized && "maximized"),
    isNormal && (has("minimized") || has("maximized") || has("hidden")) && "restored",
    window.enabled ? has("enabled") && "unblocked" : "blocked by a dialog",
    window.hung && "not responding",
  )
  return `~ window ${news}`
}

/**
 * A classic list knows its rows only by their place. When one goes, the ids stay and the later rows move up through
 * them, so the id that ends is the last row's. Alone, its line would say that the wrong row has gone.
 */
const shiftedRows = ({ changed, removed, added }: Changes) => {
  const renamed = changed.filter(({ element, was }) => isRow(element) && was.name)
  const ended = removed.filter((row) => isRow(row) && !row.withParent)
  const names = new Set([...renamed.map(({ element }) => element), ...added].map(({ name }) => name))
  const movedUp = ended.filter((row) => row.name && renamed.some(({ element }) => element.name === row.name))
  const gone = renamed.map(({ was }) => was.name!).filter((name) => !names.has(name))
  if (movedUp.length === 0 || gone.length === 0) return undefined
  const more = gone.length > REMOVED_SHOWN && `and ${gone.length - REMOVED_SHOWN} more`
  const rows = words(gone.slice(0, REMOVED_SHOWN).map(quoted).join(", "), more)
  const ids = idRanges(movedUp.map(({ elementId }) => elementId))
  return { movedUp, line: `- ${rows} left the list. Later rows moved up to the ids above, and ${ids} ended.` }
}

export const differenceLines = (window: Window, changes: Changes): Array<string> => {
  const shifted = shiftedRows(changes)
  return [
    ...(changes.window ? [windowChange(window, changes.windowChanged)] : []),
    ...keptLines(changes.changed),
    ...addedLines(changes.added),
    ...removedLines(changes.removed.filter((row) => !shifted?.movedUp.includes(row))),
    ...(shifted ? [shifted.line] : []),
  ]
}
