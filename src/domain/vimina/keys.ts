/** Keys as Vimina names them, on top of the desktop toolset's chords. */
import * as Result from "effect/Result"
import { type Key, type KeyChord, MODIFIERS, parseChord, parseKey } from "../desktop/keyChord.ts"
import type { RawStep } from "../desktop/protocol/calls.ts"
import { nearest } from "../nearest.ts"
import { MAX_TEXT_LENGTH } from "./Action.ts"

type Steps = Result.Result<Array<RawStep>, string>

const otherNames = new Map(
  Object.entries({
    lwin: "Win",
    rwin: "Win",
    caps: "CapsLock",
    bs: "Backspace",
    bksp: "Backspace",
    add: "Plus",
    subtract: "Minus",
    multiply: "*",
    divide: "/",
  }),
)
const inOurNames = (text: string) => text.replace(/[a-z]+/gi, (word) => otherNames.get(word.toLowerCase()) ?? word)

/** In the notation of Windows Forms' SendKeys, which Vimina's `keypress` takes: `^c`, `%{F4}`, `{TAB 3}`, `+(abc)`, `~`. */
const signNames = new Map([
  ["+", "Shift"],
  ["^", "Ctrl"],
  ["%", "Alt"],
])
const oneStroke = /^(?:([+^%]{0,3})\{(\w{1,12})\}|([+^%]{1,3})(\w))$/
const stroke = /([+^%]{0,3})(?:\{(\w{1,12}|.)(?: (\d{1,5}))?\}|\(((?:\{.\}|[^()]){1,200})\)|([^+^%(){}]))/guy

const chordOf = (text: string) =>
  Result.mapError(parseChord(inOurNames(text)), (problem) => problem.replace("the type tool", "input"))

const signedChord = (signs: string, key: string) =>
  chordOf([...Array.from(signs, (sign) => signNames.get(sign)), key === " " ? "Space" : key].join("+"))

export const readChord = (text: string): Result.Result<KeyChord, string> => {
  const match = oneStroke.exec(text)
  return match ? signedChord(match[1] ?? match[3] ?? "", match[2] ?? match[4] ?? "") : chordOf(text)
}

export const readKey = (text: string): Result.Result<Key, string> => {
  const key = parseKey(inOurNames(text === " " ? "Space" : text.trim()))
  return key
    ? Result.succeed(key)
    : Result.fail("that is not one key. Name a single key, such as Shift, Ctrl, Alt, Win, A, Enter or F5.")
}

const holding = (keys: ReadonlyArray<Key>, steps: ReadonlyArray<RawStep> = []): Array<RawStep> => [
  ...keys.map((key) => ({ kind: "keyDown" as const, key })),
  ...steps,
  ...keys.toReversed().map((key) => ({ kind: "keyUp" as const, key })),
]

const isModifier = ({ name }: Key) => MODIFIERS.some((modifier) => modifier === name.toLowerCase())

const MOST_KEYS_AT_ONCE = 10

/** A script's `key`: a chord, or any keys that go down together, as in `Ctrl+K+C`. */
export const readKeys = (text: string): Steps =>
  Result.orElse(
    Result.map(readChord(text), (chord): Array<RawStep> => [{ kind: "keys", chords: [chord] }]),
    (problem) =>
      Result.gen(function* () {
        const names = text.split("+")
        if (names.length > MOST_KEYS_AT_ONCE) return yield* Result.fail(problem)
        const keys = yield* Result.mapError(Result.all(names.map(readKey)), () => problem)
        const modifiers = keys.filter(isModifier).map(({ name }) => name)
        // Each must make a chord that may be sent.
        for (const { name } of keys) yield* chordOf([...modifiers, name].join("+"))
        return holding(keys)
      }),
  )

const NOT_STROKES = "that is neither a key nor SendKeys notation, such as ^c, %{F4} or {TAB 3}. Use input for text."

const readStrokes = (text: string, asKeys: boolean): Steps =>
  Result.gen(function* () {
    const steps: Array<RawStep> = []
    let [read, presses] = [0, 0]
    for (const [whole, signs = "", name, times = "1", group, plain = ""] of text.matchAll(stroke)) {
      read += whole.length
      presses += group?.length ?? Number(times)
      if (presses > MAX_TEXT_LENGTH) return yield* Result.fail(`one line may press at most ${MAX_TEXT_LENGTH} keys.`)
      const last = steps.at(-1)
      if (group !== undefined) {
        if (asKeys || /\{\w+ \d/.test(group)) return yield* Result.fail("a group may hold neither a group nor a count.")
        const held = yield* Result.all(Array.from(signs, (sign) => readKey(signNames.get(sign) ?? "")))
        steps.push(...holding(held, yield* readStrokes(group, true)))
      } else if (asKeys || signs !== "" || name !== undefined || plain === "~") {
        const chord = yield* signedChord(signs, name ?? (plain === "~" ? "Enter" : plain))
        // A lone character keeps its case, which a key does not have.
        const isCharacter = !asKeys && signs === "" && name?.length === 1
        steps.push(
          isCharacter
            ? { kind: "text", text: name.repeat(Number(times)) }
            : { kind: "keys", chords: Array(Number(times)).fill(chord) },
        )
      } else if (last?.kind === "text") steps[steps.length - 1] = { kind: "text", text: last.text + plain }
      else steps.push({ kind: "text", text: plain })
    }
    return read > 0 && read === text.length ? steps : yield* Result.fail(NOT_STROKES)
  })

const namesAModifier = /^(?:ctrl|control|shift|alt|[lr]?win) ?[+-]/i
const longNames = [
  "Enter",
  "Escape",
  "Space",
  "Backspace",
  "Delete",
  "Insert",
  "PageUp",
  "PageDown",
  "CapsLock",
  "PrintScreen",
]

/** The command `keypress`: a key, else a sequence in SendKeys notation. What looks like a misspelled key is not typed. */
export const readSendKeys = (text: string): Steps => {
  if (Result.isSuccess(readChord(text)) || namesAModifier.test(text)) return readKeys(text)
  const meant = /^[a-z _]{4,14}$/i.test(text) ? nearest(text, longNames) : undefined
  return meant === undefined
    ? readStrokes(text, false)
    : Result.fail(`that is no key. Did you mean ${meant}? Use input for text.`)
}
