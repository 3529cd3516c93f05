/** Labels: short names for the controls of a scan. A label never comes to mean another control. */
import { zip } from "effect/Array"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { Ambiguous } from "../desktop/errors.ts"
import { centreOf } from "../desktop/geometry.ts"
import { Host } from "../desktop/Host.ts"
import { cleanLabel, quoted } from "../desktop/labels.ts"
import { Rect, State, WindowInfo } from "../desktop/protocol/shapes.ts"
import { ICON } from "../desktop/rules/selectors.ts"
import { ExpectedElement } from "../desktop/steps.ts"
import { redact } from "../secrets/redact.ts"
import { UnknownLabel } from "./errors.ts"
import type { Control, Scan } from "./results.ts"

const { Array: List, Boolean: Flag, Finite: Num, String: Text, Struct, optionalKey } = Schema

/** The window that a control was seen in. Vimina.exe tells only its title. */
export const Source = Struct({ host: Host, title: Text, window: optionalKey(WindowInfo) })
export type Source = typeof Source.Type

const seenFields = {
  key: Text,
  name: Text,
  type: Text,
  rect: Rect,
  enabled: Flag,
  states: List(State),
  value: optionalKey(Text),
  /** What the desktop engine checks before it acts on the control. */
  target: optionalKey(ExpectedElement),
}

/** A control as an engine reports it, with its secrets hidden. Vimina.exe proposes a `label`. */
export type Seen = Schema.Struct<typeof seenFields>["Type"] & { readonly label?: string }

const Labelled = Struct({ ...seenFields, label: Text, source: Source, seenAt: Num })
export type Labelled = typeof Labelled.Type

/** A conversation's labels. `issued` is how far the sequence has been used. */
export const LabelBook = Struct({ issued: Num, controls: List(Labelled) })
export type LabelBook = typeof LabelBook.Type

export const emptyBook: LabelBook = { issued: 0, controls: [] }

// Vimina's own order, so that its scripts find the labels they know.
const firstLabels = (
  "DJ DK DL SJ SK SL AJ AK AL JD JK JL KD KJ KL LD LK LJ DS DA DH SD SA SH AD AS AH JH JA JS KH KA KS LH LA LS " +
  "DR DE DT SR SE ST AR AE AT RD RS RA RJ RK RL ED ES EA EJ EK EL TD TS TA TJ TK TL GD GS GJ GK"
).split(" ")
const letters = Array.from("ASDFGHJKLQWERTYUIOPZXCVBNM")
/** These would be taken for a button's name or a word of a script. */
const words = new Set(["OK", "NO", "GO", "UP", "ON", "OR", "IF", "IN", "TO"])
const pairs = [
  ...new Set([...firstLabels, ...letters.flatMap((first) => letters.map((second) => first + second))]),
].filter((pair) => !words.has(pair))

export const labelAt = (index: number): string => pairs[index] ?? `Z${index + 1}`

/** A name without its access key and trailing marks: `提交(S)`, `&Save...` and `Name:` as a person would say them. */
const plainName = (name: string) =>
  name
    .slice(0, 1000)
    .replace(/[(（]&?\w[)）]|&(?=\S)/g, "")
    .trim()
    .replace(/(?:\.\.\.|[…:：])$/, "")
    .trim()
    .toUpperCase()

const leadingIcon = new RegExp(`^${ICON}`)

const identity = ({ host, title, window }: Source, { key, type, name }: Seen) =>
  `${host.id}\n${window ? `${window.windowId} ${window.startedAt}` : title}\n${key}\n${type}\n${name}`

const rowFacts = ({ target }: Seen) => [target?.cells, target?.beside?.map((part) => part.name).join("\n")]

/** A list reuses a row and its buttons for other data. They are other controls then. */
const isRefilled = (before: Seen, now: Seen) =>
  zip(rowFacts(before), rowFacts(now)).some(([was, is]) => was !== undefined && is !== undefined && was !== is)

const MAX_LABELS = 20_000

/**
 * Labels what was seen. A control that is still the same keeps its label; any other gets one that was never issued.
 * With `replace`, all other labels end. A label that Vimina.exe proposes is taken unless it is in use.
 */
export const assignLabels = (
  book: LabelBook,
  rawSource: Source,
  seen: ReadonlyArray<Seen>,
  now: number,
  replace: boolean,
) => {
  // The command line keeps the book in a file.
  const title = redact(rawSource.title)
  const source = { ...rawSource, title, ...(rawSource.window && { window: { ...rawSource.window, title } }) }
  const known = new Map(book.controls.map((control) => [identity(control.source, control), control]))
  const earlier = seen.map((control) => known.get(identity(source, control)))
  const kept = zip(earlier, seen).map(([before, control]) =>
    before && !isRefilled(before, control) ? before.label : undefined,
  )
  const taken = new Set(book.controls.map(({ label }) => label))
  const names = new Set(seen.map(({ name }) => plainName(name)))
  const used = new Set<string>()
  const isFree = (label: string) => !used.has(label) && !names.has(label.toUpperCase())
  let { issued } = book
  const labelled = seen.map(({ label: proposed, ...control }, index): Labelled => {
    let label = [kept[index], proposed !== undefined && !taken.has(proposed) ? proposed : undefined].find(
      (candidate) => candidate !== undefined && isFree(candidate),
    )
    while (label === undefined) {
      const next = labelAt(issued++)
      if (isFree(next) && !taken.has(next)) label = next
    }
    used.add(label)
    // The sequence moves past a proposed label, so that it is not issued again once it has ended.
    if (label === labelAt(issued)) issued++
    return { ...control, label, source, seenAt: now }
  })
  const superseded = new Set(earlier)
  const others = replace ? [] : book.controls.filter((control) => !superseded.has(control)).slice(-MAX_LABELS)
  return { labelled, book: { issued, controls: [...others, ...labelled] } satisfies LabelBook }
}

export const controlWords = ({ type, name }: Labelled, maxLength: number): string =>
  `${cleanLabel(type, maxLength)} ${quoted(cleanLabel(name, maxLength))}`

/** The control with this label, or else the only one with this name. */
export const findLabel = (book: LabelBook, wanted: string): Result.Result<Labelled, UnknownLabel | Ambiguous> => {
  const [text, plain] = [wanted.trim(), plainName(wanted)]
  const tests: ReadonlyArray<(control: Labelled) => boolean> = [
    ({ label }) => label === text,
    ({ name }) => name.trim() === text,
    ({ name }) => plain !== "" && plainName(name) === plain,
    ({ name }) => plain !== "" && plainName(name.replace(leadingIcon, "")) === plain,
    ({ label }) => label === text.toUpperCase(),
  ]
  const named = tests.map((test) => book.controls.filter(test)).find((found) => found.length > 0) ?? []
  // A field takes its name from the caption beside it, which a scan of all controls lists too.
  const matches = named.some(({ type }) => type !== "Text") ? named.filter(({ type }) => type !== "Text") : named
  const [first] = matches
  const shown = cleanLabel(wanted, 80)
  if (first === undefined) {
    const detail =
      book.controls.length === 0 && book.issued === 0
        ? "nothing has been scanned in this conversation"
        : "the latest scan has no control with that label or name, and the labels of earlier scans have ended"
    return Result.fail(new UnknownLabel({ label: shown, detail }))
  }
  if (matches.length === 1) return Result.succeed(first)
  const listed = matches
    .slice(0, 20)
    .map((match) => ({ key: match.label, description: `${match.label} ${controlWords(match, 80)}` }))
  return Result.fail(new Ambiguous({ detail: `the name ${quoted(shown)}`, matches: listed }))
}

export const toControl = (
  { label, name, type, rect, enabled, states, value }: Labelled,
  maxLength: number,
): Control => {
  const centre = centreOf(rect)
  return {
    label,
    name: cleanLabel(name, maxLength),
    type: cleanLabel(type, maxLength),
    ...rect,
    centerX: centre.x,
    centerY: centre.y,
    enabled,
    ...(value && { value: cleanLabel(value, maxLength) }),
    ...(states.length > 0 && { states }),
  }
}

/** How a scan differs from the labels that it replaces. Nothing when most of it is new, and is best listed whole. */
export const sinceLastScan = (before: ReadonlyArray<Control>, now: ReadonlyArray<Control>): Scan["since"] => {
  const old = new Map(before.map((control) => [control.label, JSON.stringify(control)]))
  const same = now.filter((control) => old.get(control.label) === JSON.stringify(control)).map(({ label }) => label)
  for (const { label } of now) old.delete(label)
  return same.length > now.length / 2 ? { same, ended: [...old.keys()] } : undefined
}
