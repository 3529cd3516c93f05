/** Keys as Vimina names them, on top of the desktop toolset's chords. */
import * as Result from "effect/Result"
import { type Key, type KeyChord, parseChord, parseKey } from "../desktop/keyChord.ts"

const viminaNames = new Map([["lwin", "Win"], ["rwin", "Win"], ["caps", "CapsLock"]])
const sendKeysModifiers = new Map([["+", "Shift"], ["^", "Ctrl"], ["%", "Alt"]])
/** The Windows Forms notation that Vimina's `keypress` also takes: `^c`, `%{F4}`, `{ENTER}`. */
const sendKeys = /^(?:([+^%]{0,3})\{(\w{1,12})\}|([+^%]{1,3})(\w))$/

const inOurNames = (text: string) => text.replace(/[a-z]+/gi, (word) => viminaNames.get(word.toLowerCase()) ?? word)

export const readChord = (text: string): Result.Result<KeyChord, string> => {
  const match = sendKeys.exec(text)
  const parts = match && [...Array.from(match[1] ?? match[3] ?? "", (sign) => sendKeysModifiers.get(sign)), match[2] ?? match[4]]
  return Result.mapError(parseChord(inOurNames(parts?.join("+") ?? text)), (problem) => problem.replace("the type tool", "input"))
}

export const readKey = (text: string): Result.Result<Key, string> => {
  const key = parseKey(inOurNames(text === " " ? "Space" : text.trim()))
  return key ? Result.succeed(key) : Result.fail("that is not one key. Name a single key, such as Shift, Ctrl, Alt, Win, A, Enter or F5.")
}
