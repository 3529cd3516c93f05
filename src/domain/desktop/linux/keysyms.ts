/** X11's numbers for keys and characters, from keysymdef.h. */
import type { Key } from "../protocol/calls.ts"

const named: Record<string, number> = {
  Backspace: 0xff08,
  Tab: 0xff09,
  Enter: 0xff0d,
  Pause: 0xff13,
  ScrollLock: 0xff14,
  Esc: 0xff1b,
  Home: 0xff50,
  Left: 0xff51,
  Up: 0xff52,
  Right: 0xff53,
  Down: 0xff54,
  PageUp: 0xff55,
  PageDown: 0xff56,
  End: 0xff57,
  PrintScreen: 0xff61,
  Insert: 0xff63,
  Apps: 0xff67,
  NumLock: 0xff7f,
  Shift: 0xffe1,
  Ctrl: 0xffe3,
  CapsLock: 0xffe5,
  Alt: 0xffe9,
  Win: 0xffeb,
  Delete: 0xffff,
  Space: 0x20,
}
const [F1, NUMPAD_0, UNICODE] = [0xffbe, 0xffb0, 0x1000000]

export const isNumpadDigit = (keysym: number) => keysym >= NUMPAD_0 && keysym <= NUMPAD_0 + 9

/** From ISO_Next_Group to ISO_Last_Group_Lock. */
export const switchesLayout = (keysym: number) => keysym >= 0xfe08 && keysym <= 0xfe0f

export const keysymOfCharacter = (character: string): number => {
  if (character === "\n") return named.Enter!
  if (character === "\t") return named.Tab!
  const code = character.codePointAt(0)!
  return code >= 0x20 && code <= 0xff ? code : UNICODE + code
}

export const keysymsOfText = (text: string): Array<number> => [...text.replace(/\r\n?/g, "\n")].map(keysymOfCharacter)

/** `undefined` for a key that X11 has no name for. */
export const keysymOf = (key: Key): number | undefined => {
  if ("char" in key) return keysymOfCharacter(key.char)
  const [, row, number] = /^(F|Numpad)(\d+)$/.exec(key.name) ?? []
  if (row) return Number(number) + (row === "F" ? F1 - 1 : NUMPAD_0)
  if (key.name.length === 1) return keysymOfCharacter(key.name.toLowerCase())
  return Object.hasOwn(named, key.name) ? named[key.name] : undefined
}
