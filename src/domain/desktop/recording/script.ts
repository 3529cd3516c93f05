/** Writes a recording as a VMA script. */
import * as Predicate from "effect/Predicate"
import { builtInVariables } from "../../vimina/vma/actions.ts"
import { isReserved } from "../../vimina/vma/expressions.ts"
import { parameterFor } from "../../vimina/vma/parameters.ts"
import type { Argument, Entry } from "./Entry.ts"

type EntryOf<Kind> = Extract<Entry, { readonly kind: Kind }>

export interface Script {
  readonly script: string
  readonly steps: number
  readonly parameters: ReadonlyArray<string>
  /** Those that were typed as plain text. The config must have them before the script runs. */
  readonly newSecrets: ReadonlyArray<string>
  /** The params that have no default, since the app never showed their text. */
  readonly unseen: ReadonlyArray<string>
  readonly notRecorded: ReadonlyArray<string>
}

/** VMA's texts have no escapes. A line break or a hidden character is written by its code, and so is the `<` of a tag. */
export const literal = (text: string): string =>
  (
    text.match(
      /[\p{C}\p{Zl}\p{Zp}]|<(?=[\s/]{0,17}untrusted)|(?:(?!<[\s/]{0,17}untrusted)[^\p{C}\p{Zl}\p{Zp}])+/giu,
    ) ?? [""]
  )
    .flatMap((part) => {
      if (/^(?:[\p{C}\p{Zl}\p{Zp}]|<$)/u.test(part)) return [`char(${part.codePointAt(0)})`]
      return (part.match(/[^"]*'[^"]*|[^']+/g) ?? [""]).map((piece) =>
        piece.includes('"') ? `'${piece}'` : `"${piece}"`,
      )
    })
    .join(" + ")

const identifierOf = (label: string) => {
  const words = label
    .replace(/[(（]&?\w[)）]/g, "")
    .slice(0, 40)
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? ["Text"]
  const name = words.join("_")
  return /^\p{L}/u.test(name) && !isReserved(name) && !builtInVariables.includes(name) ? name : `_${name}`
}

const isWordChar = (char = "") => /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u.test(char)

/** A short number in the app's text is as likely its own count as an echo. */
const mayEcho = (value: string) => (/\p{L}/u.test(value) ? value.length > 1 : value.length > 3)

/** A hash or a UUID. */
const HEX_ID = /\b(?=[a-f]{0,63}\d)[\da-f]{7,64}(?:-[\da-f]{4,12}){0,4}\b(?![.,:/-]\d)/gi

/** A count, a time or an id differs from run to run. A zero, as in "0 errors", is kept. */
const withoutNumbers = (text: string) =>
  text.replace(HEX_ID, "1").replace(/\d+(?:[.,:/-]\d+)*/g, (number) => (number === "0" ? number : "*"))

const makeParameters = () => {
  const values = new Map<string, string | boolean | undefined>()

  const declare = (field: string, value?: string | boolean) => {
    const base = identifierOf(field)
    let name = base
    for (let count = 2; parameterFor(values.keys(), name) !== undefined; count++) {
      if (values.get(name) === value && typeof value === "string" && value !== "" && base !== "Text") return name
      name = `${base}_${count}`
    }
    values.set(name, value)
    return name
  }

  /** The text in parts, with the param in place of each value that was entered. */
  const partsOf = (text: string, rest: (text: string) => string): Array<string> => {
    const entered = [...values].flatMap(([name, value]) =>
      typeof value === "string" && (mayEcho(value) || value === text) && value !== "" ? [{ name, value }] : [],
    )
    for (const { name, value } of entered.toSorted((a, b) => b.value.length - a.value.length)) {
      const at = text.indexOf(value)
      const end = at + value.length
      if (
        at < 0 ||
        (isWordChar(value[0]) && isWordChar(text[at - 1])) ||
        (isWordChar(value.at(-1)) && isWordChar(text[end]))
      )
        continue
      return [...partsOf(text.slice(0, at), rest), name, ...partsOf(text.slice(end), rest)]
    }
    return text === "" ? [] : [literal(rest(text))]
  }

  const echo = (text: string, rest = (plain: string) => plain) => partsOf(text, rest).join(" + ") || '""'
  return { values, declare, echo, echoes: (text: string) => echo(text) !== literal(text) }
}

/** What `entered` calls a secret whose field has no name. */
const NO_LABEL = ["Text", "password"]

const SETS = ["fill", "setChecked"]

/** Drops a value that the next step corrects, and a text that a wait of the conversation's own follows. */
const withoutSuperseded = (entries: ReadonlyArray<Entry>) => {
  let window: number | undefined
  const moves = entries.filter(
    (entry) => entry.kind !== "window" || (entry.windowId !== window && ((window = entry.windowId), true)),
  )
  return moves.filter((entry, index) => {
    const next = moves[index + 1]
    if (next?.kind !== "call") return true
    if (entry.kind === "shown") return next.name !== "waitForElement"
    const isSetAgain = entry.kind === "call" && SETS.includes(entry.name) && entry.name === next.name
    return !(
      isSetAgain &&
      entry.args[0] === next.args[0] &&
      entry.named.mode === undefined &&
      next.named.mode === undefined
    )
  })
}

const isCheck = (entry: Entry) =>
  entry.kind === "shown" ||
  (entry.kind === "call" && entry.name === "waitForElement" && "name" in entry.named && !entry.named.gone)

/** The texts that were entered, and that an app's answer may repeat. */
export const enteredIn = (entries: ReadonlyArray<Entry>): ReadonlyArray<string> =>
  entries
    .flatMap((entry) => (entry.kind === "call" ? entry.args : []))
    .flatMap((argument) => (Predicate.hasProperty(argument, "value") ? [argument.value] : []))
    .filter((value): value is string => typeof value === "string" && mayEcho(value))

/** The window of a last press that nothing was seen to answer, and the texts that were entered before it. */
export const unanswered = (entries: ReadonlyArray<Entry>) => {
  const last = entries.findLast(({ kind }) => kind !== "window")
  const window = entries.findLast((entry) => entry.kind === "window")
  if (last?.kind !== "call" || !["clickOn", "pressKey", "invokeOn"].includes(last.name) || !window) return undefined
  const entered = enteredIn(entries)
  return entered.length > 0 ? { windowId: window.windowId, entered } : undefined
}

export const scriptOf = (entries: ReadonlyArray<Entry>): Script => {
  const parameters = makeParameters()
  const [lines, notRecorded] = [[] as Array<string>, [] as Array<string>]
  /** By name, with the field that each is for. */
  const newSecrets = new Map<string, string | undefined>()
  /** As the running script has them: the window, then its dialogs. */
  let named: Array<EntryOf<"window">> = []
  let current: EntryOf<"window"> | undefined

  /** Two prompts may want two passwords, and one name for both would give each to the other. */
  const newSecret = (label: string) => {
    const base = identifierOf(label).toLowerCase()
    const field = NO_LABEL.includes(label) ? undefined : JSON.stringify([current?.program, current?.title, label])
    let name = base
    const isTaken = (one: string) => newSecrets.has(one) && (!field || newSecrets.get(one) !== field)
    for (let count = 2; isTaken(name); count++) name = `${base}_${count}`
    newSecrets.set(name, field)
    return name
  }

  const written = (argument: Argument): string => {
    if (typeof argument === "string") return literal(argument)
    if (typeof argument !== "object" || argument === null) return String(argument)
    if ("echo" in argument) return parameters.echo(argument.echo)
    if ("unseen" in argument) return parameters.declare(argument.unseen)
    if ("field" in argument) return parameters.declare(argument.field, argument.value)
    if (!("secret" in argument)) return `[${argument.map(literal).join(", ")}]`
    return `secret(${literal(argument.isNew ? newSecret(argument.secret) : argument.secret)})`
  }

  const moveTo = (window: EntryOf<"window">) => {
    const [main] = named
    const isOfMain = main?.processId === window.processId
    if (window.windowId === current?.windowId || (window.isPopup && isOfMain)) return
    current = window
    const timeout = window.timeout === undefined ? "" : `, timeout=${window.timeout}`
    if (window.windowId === main?.windowId) return void lines.push("useWindow()")
    if (window.isDialog && isOfMain) {
      if (named.every(({ windowId }) => windowId !== window.windowId)) named.push(window)
      return void lines.push(`useDialog(${parameters.echo(window.title, withoutNumbers)}${timeout})`)
    }
    named = [window]
    lines.push(
      `useWindow(${parameters.echo(window.title)}${window.program && `, ${literal(window.program)}`}${timeout})`,
    )
  }

  const launch = (started: EntryOf<"launch">) => {
    const line = `launch(${literal(started.name)}${started.args.length > 0 ? `, ${written(started.args)}` : ""})`
    // The first window may be a splash screen, or not have its title yet. The one that was then worked in counts.
    const later = entries.slice(entries.indexOf(started))
    const windows = later.filter((entry) => entry.kind === "window")
    const own = windows.find(({ processId }) => processId === started.processId) ?? windows[0]
    // An app that the job leaves open is started for the first row only.
    const staysOpen = own && !later.some((entry) => entry.kind === "closed" && entry.windowId === own.windowId)
    const title = staysOpen && own.title.split("*").reduce((a, b) => (b.length > a.length ? b : a))
    lines.push(...(title ? [`if not windowExists(${literal(title)})`, `  ${line}`, "endif"] : [line]))
  }

  const kept = withoutSuperseded(entries)
  // The last check is the proof that a record arrived, which a text from the record before must not give.
  const proof = kept.findLast(isCheck)
  const freshness = (entry: Entry) => (entry === proof && parameters.values.size > 0 ? ["fresh=true"] : [])

  for (const entry of kept) {
    if (entry.kind === "window") moveTo(entry)
    else if (entry.kind === "launch") launch(entry)
    else if (entry.kind === "shown") {
      const text = entry.texts.find(parameters.echoes) ?? entry.texts[0] ?? ""
      if (current) lines.push(`expectText(${[parameters.echo(text, withoutNumbers), ...freshness(entry)].join(", ")})`)
    } else if (entry.kind === "closed") {
      const window = named.find(({ windowId }) => windowId === entry.windowId)
      if (window && window.windowId === current?.windowId) lines.push("expectClosed()")
      named = named.filter((other) => other !== window)
      if (entry.windowId === current?.windowId) current = named.at(-1)
    } else {
      const pairs = () => Object.entries(entry.named).map(([name, argument]) => `${name}=${written(argument)}`)
      lines.push(`${entry.name}(${[...entry.args.map(written), ...pairs(), ...freshness(entry)].join(", ")})`)
      if (entry.name === "notRecorded") notRecorded.push(String(entry.args[0]))
    }
  }

  const declarations = [...parameters.values].map(([name, value]) =>
    value === undefined ? `param ${name}` : `param ${name} = ${written(value)}`,
  )
  return {
    script: [...declarations, ...(declarations.length > 0 ? [""] : []), ...lines, ""].join("\n"),
    steps: lines.length,
    parameters: [...parameters.values.keys()],
    newSecrets: [...newSecrets.keys()],
    unseen: [...parameters.values].flatMap(([name, value]) => (value === undefined ? [name] : [])),
    notRecorded,
  }
}
