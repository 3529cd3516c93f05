/** How text gets into a field, and whether the field took it. */
import { Unsupported } from "../errors.ts"
import { cleanValue, elementLabel, namesPassword, quoted, redactValue } from "../labels.ts"
import type { Call } from "../protocol/calls.ts"
import type { InputMode, StepOf } from "../steps.ts"
import { isTerminal } from "../terminal.ts"
import {
  can,
  type CheckedWay,
  type Delivery,
  has,
  inBackground,
  is,
  lacks,
  mayBePassword,
  needsKeyboard,
  setRangeValue,
  type Subject,
  withFocus,
} from "./delivery.ts"
import { movedTo } from "./ranges.ts"
import { confirmed, type Finding, ofElement, pending, type ReadBack, sent } from "./readBack.ts"

type Typing = StepOf<"type">

/** A longer text is neither read back nor put back. */
export const MAX_READ_BACK = 1_000_000
/** A person would paste a longer text. */
const MAX_TYPED = 256
const MAX_QUOTED = 200
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/

const withLineFeeds = (text: string) => text.replace(/\r\n?/g, "\n")
const replaces = ({ mode }: Typing) => mode === "fill" || mode === "replace"

/** The number that is to take the place of all that a control holds. */
export const numberOf = (step: Typing): number | undefined =>
  replaces(step) && !step.secret && PLAIN_NUMBER.test(step.text.trim()) ? Number(step.text) : undefined

/** A field that held the text already proves nothing by holding it. It must stand whole where the field changed. */
const isSplicedIn = (now: string, before: string, text: string) => {
  if (now === before) return now === text
  const shortest = Math.min(now.length, before.length)
  let [head, tail] = [0, 0]
  while (head < shortest && now[head] === before[head]) head++
  while (tail < shortest && now.at(-1 - tail) === before.at(-1 - tail)) tail++
  const changed = now.slice(Math.max(0, now.length - tail - text.length), head + text.length)
  return now.length - text.length <= before.length && changed.includes(text)
}

const holdsExactly = (step: Typing, rawBefore: string, rawNow: string): boolean => {
  const [text, before, now] = [withLineFeeds(step.text), withLineFeeds(rawBefore), withLineFeeds(rawNow)]
  if (step.mode === "insert")
    return text === "" || (before.includes(text) ? isSplicedIn(now, before, text) : now.includes(text))
  // A rich text document ends in a paragraph mark of its own.
  if (replaces(step)) return now === text || now === `${text}\n`
  return now === before + text || (before.endsWith("\n") && now === `${before.slice(0, -1)}${text}\n`)
}

const isLetterOrDigit = (char: string) => /[\p{L}\p{N}]/u.test(char)
const separatesDecimals = (text: string) => text.match(/\d[.,]\d/g)?.length === 1

/**
 * Whether `now` is `text` as a field may format it: in another case, with punctuation added, or with zeros after its
 * decimals. Nothing may be missing, and a number must keep its sign and its size: 1.5 is not 15, nor 1234 12.34.
 */
export const isFormatted = (text: string, now: string): boolean => {
  const padded = /\d\D*$/.test(text)
    ? now.replace(separatesDecimals(text) ? /(?<=[.,]\d{1,20}?)0{1,20}(?=\D*$)/ : /[.,]00?(?=\D*$)/, "")
    : now
  return [now, padded].some((shown) => {
    const typed = [...text.toLowerCase()]
    let taken = 0
    const added = [...shown.toLowerCase()].filter((char) => char !== typed[taken] || !++taken)
    const turnsSign = /^[^\w\u2212-]*[\u2212-]\W*\d/.test(shown) && !/[\u2212-]/.test(text)
    const shiftsPoint = /^\D*\d+[.,](\d{1,2}|\d{4,})\D*$/.test(shown) && !separatesDecimals(text)
    return taken > 0 && taken === typed.length && !added.some(isLetterOrDigit) && !turnsSign && !shiftsPoint
  })
}

const NUMBER = /[-\u2212]?\d[\d.,]*/

export const unitOf = (shown: string): string => shown.replace(NUMBER, "0")

export const showsNumber = (text: string, now: string): boolean => {
  const number = NUMBER.exec(now)?.[0]
  return number !== undefined && isFormatted(text, number)
}

/** Whether `now` is the number `text` in the unit that a spin box showed before: 7 is "7 min" after "5 min". */
export const isInSameUnit = (text: string, before: string, now: string): boolean =>
  unitOf(now) === unitOf(before) && showsNumber(text, now)

/** A secret is never quoted, nor what a field made of it. */
export const textWords = ({ secret }: Pick<Typing, "secret">, field: Subject, text: string): string =>
  secret ? `${text.length} characters` : quoted(cleanValue(redactValue(field, text), MAX_QUOTED))

const NEVER_LEFT =
  "the field shows the text, but never had the focus. An app that takes a field's text only when it is left has not got it"

const UNHEARD = "the field shows the text, but an app that heeds only a person's edits has not got it"

/** The mark may be of the text before, or of this one's first letters. */
const CALLED_INVALID: Finding = {
  state: "pending",
  harmless: true,
  detail: "the field shows the text, but the app calls it invalid",
}

const readBackOf = (step: Typing, isQuiet = false): ReadBack =>
  ofElement(1000, ({ element: { value: before, states } }, { element }) => {
    const now = element.value
    if (states.includes("password") || is(element, "password")) return sent("a password field is not read back")
    if (before === undefined) return sent()
    if (now === undefined) return sent("the field could not be read afterwards")
    if (now.length >= MAX_READ_BACK - 1) return sent("the text is too long to read back")
    const taken = (finding: Finding) => {
      if (is(element, "invalid")) return CALLED_INVALID
      if (isQuiet && has(element, "outOfFocus")) return sent(NEVER_LEFT)
      return isQuiet && has(element, "unheard") ? sent(UNHEARD) : finding
    }
    if (holdsExactly(step, before, now)) return taken(confirmed)
    const whole = replaces(step) || before === "" ? step.text : step.mode === "append" ? before + step.text : undefined
    const isShown = (text: string) =>
      isFormatted(text, now) || (element.controlType === "Spinner" && isInSameUnit(text, before, now))
    // A password is right only as it is.
    if (whole !== undefined && !step.secret && whole.length <= MAX_TYPED && isShown(whole)) {
      return taken({ state: "confirmed", detail: "the field formatted the text in its own way" })
    }
    const result = now === before ? "is unchanged" : `then held ${now.length} characters`
    const isRewritten = now.length > (whole ?? now).length && !step.secret
    const remedy = can(element, "range-value")
      ? "use invoke with setRangeValue"
      : "put the text on the clipboard and paste it over the old one"
    const cause = isRewritten
      ? `It may rewrite its text at each key: if so, ${remedy}`
      : "It may limit or filter its input"
    return pending(`${elementLabel(element)} did not take the text as given: it ${result}. ${cause}`)
  })

export const holdsAgain = (value: string): ReadBack =>
  ofElement(1000, (_, { element }) => (element.value === value ? confirmed : pending("")))

const hasOnlyNumber = (subject: Subject) =>
  can(subject, "range-value") && (subject.controlType === "Slider" || !can(subject, "value"))

export const restoring = (subject: Subject, value: string): Call =>
  hasOnlyNumber(subject)
    ? { kind: "pattern", pattern: "setRangeValue", value: Number(value) }
    : { kind: "restore", value }

/** Setting a document's value would lose its formatting, and the real keyboard leaves it no single change to undo. */
export const canRestore = (subject: Subject, real: boolean): boolean =>
  !real || hasOnlyNumber(subject) || (can(subject, "value") && subject.controlType !== "Document")

/** Whether a text that a box did not take from the keys may still name one of its choices. */
export const mayBeChoice = (step: Typing, subject: Subject): boolean =>
  subject.controlType === "ComboBox" &&
  can(subject, "expand-collapse") &&
  // With this trait, the driver's keys have picked the choice.
  !has(subject, "caret") &&
  replaces(step) &&
  !step.secret

const caretFor = (step: Typing): Array<Call> =>
  step.mode === "insert" ? [] : [{ kind: "caret", to: replaces(step) ? "all" : "end" }]

const quietWay = (step: Typing, subject: Subject): CheckedWay | undefined => {
  const { text, mode } = step
  const readBack = readBackOf(step, true)
  // The app's shortcuts may take a digit before the field does. The focus comes last too, for the keys that follow.
  if (has(subject, "plainNumber") && replaces(step) && !step.secret && PLAIN_NUMBER.test(text)) {
    const set: Call = { kind: "pattern", pattern: "setRangeValue", value: Number(text) }
    return inBackground([{ kind: "focus" }, set, { kind: "focus" }], readBack)
  }
  // Setting a combo box's value picks the choice of that name.
  const picks = subject.controlType === "ComboBox" && replaces(step)
  if (has(subject, "caret") && !picks && !(step.byPattern && has(subject, "outOfFocus"))) {
    const heedsKeys = has(subject, "singleLine") || has(subject, "handlers")
    const asKeys = heedsKeys && text.length <= MAX_TYPED && !/\p{Cc}/u.test(text.replace(/\r?\n/g, ""))
    return inBackground([{ kind: "focus" }, ...caretFor(step), { kind: "insert", text, asKeys }], readBack)
  }
  if (has(subject, "handlers") && !step.byPattern) return undefined
  if (can(subject, "value") && replaces(step)) {
    return withFocus(inBackground([{ kind: "pattern", pattern: "setValue", value: text }], readBack))
  }
  // Setting a document's value to append to it would lose its formatting.
  if (can(subject, "value") && mode === "append" && subject.controlType !== "Document") {
    return inBackground([{ kind: "append", text }], readBack)
  }
  return step.target === undefined && mode === "insert" ? inBackground([{ kind: "text", text }]) : undefined
}

const press = (name: string, ...modifiers: Array<"ctrl">): Call => ({
  kind: "key",
  chord: { modifiers, key: { name } },
})

/** Whether the keys for a grid's cell opened no editor, and so did nothing. */
export const stayedClosed = (step: Typing, before: Subject | undefined, after: Subject): boolean =>
  step.target !== undefined && replaces(step) && has(after, "closedCell") && after.value === before?.value

export const opensEditor: CheckedWay = { real: true, calls: [{ kind: "focus" }, press("F2")] }

export const isEditor = (element: Subject): boolean =>
  ["Edit", "ComboBox"].includes(element.controlType) && !is(element, "readonly")

/** A real Enter or Tab may submit or leave the field. What it holds then proves nothing, and the rest goes elsewhere. */
const leavesField = ({ text }: Typing, subject: Subject) =>
  text.includes("\t") || (/[\r\n]/.test(text) && (!has(subject, "multiline") || has(subject, "paragraph")))

/** Whether real keys could take the text out of the field that it is for. Text for no element may be meant as keys. */
const cannotBeKeys = ({ text, target }: Typing, input: InputMode, subject: Subject): boolean => {
  if (isTerminal(subject)) return false
  const hasCommand = /[^\P{Cc}\r\n]/u.test(text)
  const holdsLines = has(subject, "multiline") || has(subject, "paragraph")
  return target ? hasCommand || (!holdsLines && /[\r\n]/.test(text)) : hasCommand && holdsLines && input !== "real"
}

export const wouldLeave = (subject: Subject): Unsupported =>
  new Unsupported({
    detail: `Nothing was typed: ${elementLabel(subject)} would get this text as keys, and its Tab, line break or other control character could leave the field or send the form. To keep that as text, put the text on the clipboard and paste it. To press that key, use key.`,
  })

/** A field that wants keys takes such a text in one piece, but gives it to its app only if it has had the real focus. */
const inOnePiece = (step: Typing, subject: Subject): CheckedWay | undefined => {
  const { target, mode } = step
  // Only Windows has such fields, and Enter there writes both characters.
  const text = withLineFeeds(step.text).replaceAll("\n", "\r\n")
  const isField = subject.controlType === "Edit" && can(subject, "value") && !has(subject, "closedCell")
  if (!target || !isField || !has(subject, "handlers") || mode === "insert") return undefined
  const write: Call = replaces(step) ? { kind: "pattern", pattern: "setValue", value: text } : { kind: "append", text }
  return { real: true, calls: [{ kind: "focus" }, write], readBack: readBackOf(step) }
}

export const hasNoRealWay = (step: Typing, input: InputMode, subject: Subject): boolean =>
  cannotBeKeys(step, input, subject) && !inOnePiece(step, subject)

const selectFor = (step: Typing, subject: Subject): Array<Call> => {
  // Older edit controls have no Ctrl+A.
  if (has(subject, "caret") || step.mode === "insert") return caretFor(step)
  // A box that has only choices would pass Ctrl+A on to its grid.
  if (has(subject, "cellFace") && !can(subject, "value")) return []
  const select = press(replaces(step) ? "A" : "End", "ctrl")
  if (!has(subject, "closedCell")) return [select]
  // The first letter replaces a cell's text. F2 opens its editor, where the text stays.
  return replaces(step) && step.text !== "" ? [] : [press("F2"), select]
}

/** Real keys go out several at a time, and those behind the one that opened a dialog reach that dialog. */
const mindingDialog = ({ patienceMs, judge }: ReadBack): ReadBack => ({
  patienceMs,
  judge: (start, now) =>
    now.subject?.blocked
      ? sent("the app answered with a dialog, and some keys may have gone to the dialog, so check the field")
      : judge(start, now),
})

const realWay = (step: Typing, subject: Subject): CheckedWay => {
  const { text } = step
  return {
    real: true,
    calls: [
      ...(step.target || step.secret ? [{ kind: "focus" } as const] : []),
      ...selectFor(step, subject),
      // Where Ctrl+A has selected rows or files in place of text, Delete would remove them.
      replaces(step) && text === "" ? press("Backspace") : { kind: "text", text },
    ],
    readBack: leavesField(step, subject) ? undefined : mindingDialog(readBackOf(step)),
  }
}

export const isDocumentWithText = (element: Pick<Subject, "traits" | "states" | "value">): boolean =>
  has(element, "multiline") && !is(element, "readonly") && Boolean(element.value?.trim())

export const documentHasText = (label: string): string =>
  `${label} is a document that already has text. Give mode: append to add to it, or replace to overwrite it.`

/** It takes no focus, so the keys would go to whichever field has that. */
const isCaption = (subject: Subject) =>
  subject.controlType === "Text" && !can(subject, "value") && !has(subject, "caret") && !is(subject, "focused")

const PRESSED = new Set(["Button", "CheckBox", "HeaderItem", "Hyperlink", "MenuItem", "RadioButton", "TabItem"])

/** A label, or a control that is only there to be pressed, such as a column's header. */
export const takesNoText = (subject: Subject): boolean =>
  isCaption(subject) || (PRESSED.has(subject.controlType) && !can(subject, "value") && !has(subject, "caret"))

/** A slider has a number and no text. */
const onSlider = (step: Typing, input: InputMode, subject: Subject): Delivery => {
  const value = numberOf(step)
  if (value === undefined) {
    const detail = `${elementLabel(subject)} takes only a number, such as 5 or 0.5, in place of its own.`
    return new Unsupported({ detail })
  }
  // Where a slider has this trait, its driver reaches the number by keys.
  if (!has(subject, "caret") || step.byPattern) return setRangeValue(subject, value)
  if (input === "background") return needsKeyboard(subject)
  return [{ real: true, calls: [{ kind: "focus" }, { kind: "text", text: step.text }], readBack: movedTo(value) }]
}

const objection = (step: Typing, input: InputMode, subject: Subject) => {
  const label = elementLabel(subject)
  if (is(subject, "readonly")) return `${label} is read-only.`
  if (step.target !== undefined && takesNoText(subject)) {
    const what = isCaption(subject) ? "a label, not a field" : "not a field"
    return `Nothing was typed: ${label} is ${what}. Name the field by its id or its #automationId.`
  }
  const isPassword = is(subject, "password") || (mayBePassword(subject) && namesPassword(subject.name))
  if (step.secret === "password field" && !isPassword) {
    return `Nothing was typed: ${label} is not a password field, and that secret goes only into one unless its config says anyField.`
  }
  if (step.mode === "fill" && isDocumentWithText(subject)) return documentHasText(label)
  if (input !== "real" && has(subject, "singleLine") && /[\r\n]/.test(step.text)) {
    return `${label} holds one line. Type the text without its line break, then press Enter.`
  }
  // It would be pasted into the field, where a person's Tab would have left it.
  if (input !== "real" && has(subject, "singleLine") && step.target === undefined && step.text.includes("\t")) {
    return `Nothing was typed: ${label} would keep the Tab as a character. Type each field's text, and press Tab between them.`
  }
  return undefined
}

export const cannotReplace = () => new Unsupported({ detail: "A terminal's text cannot be replaced. Leave out mode." })

/** A terminal takes keys, and shows of them what its program likes: a password prompt shows nothing. */
const inTerminal = (step: Typing, input: InputMode, subject: Subject): Delivery => {
  if (step.byPattern) return lacks(subject, "setValue")
  if (step.mode === "replace") return cannotReplace()
  const text: Call = { kind: "text", text: step.text }
  const real: CheckedWay = { real: true, calls: [{ kind: "focus" }, text] }
  return [...(input === "real" ? [] : [inBackground([text])]), ...(input === "background" ? [] : [real])]
}

export const type = (step: Typing, input: InputMode, subject: Subject): Delivery => {
  const detail = objection(step, input, subject)
  if (detail !== undefined) return new Unsupported({ detail })
  if (isTerminal(subject)) return inTerminal(step, input, subject)
  if (step.target && subject.controlType === "Slider" && can(subject, "range-value"))
    return onSlider(step, input, subject)
  if (step.byPattern && !can(subject, "value")) return lacks(subject, "setValue")
  const quiet = input === "real" ? undefined : quietWay(step, subject)
  if (input !== "background" && step.secret && leavesField(step, subject)) {
    const detail = "Nothing was typed: a Tab or Enter in the text could send its secret to another field."
    return quiet ? [quiet] : new Unsupported({ detail })
  }
  if (hasNoRealWay(step, input, subject)) return quiet ? [quiet] : wouldLeave(subject)
  if (input === "background") return quiet ? [quiet] : needsKeyboard(subject)
  const whole = cannotBeKeys(step, input, subject) ? inOnePiece(step, subject) : undefined
  return [...(quiet ? [quiet] : []), whole ?? realWay(step, subject)]
}
