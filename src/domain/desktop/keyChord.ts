import * as Result from "effect/Result"

export const MODIFIERS = ["ctrl", "shift", "alt", "win"] as const
export type Modifier = (typeof MODIFIERS)[number]

/** Letters and digits name their keys. Which key makes any other character, `char`, depends on the keyboard layout. */
export type Key = { readonly name: string } | { readonly name: string; readonly char: string }

export interface KeyChord {
  readonly modifiers: ReadonlyArray<Modifier>
  readonly key: Key
}

const modifierNames = new Map<string, Modifier>([
  ["ctrl", "ctrl"],
  ["control", "ctrl"],
  ["shift", "shift"],
  ["alt", "alt"],
  ["menu", "alt"],
  ["win", "win"],
  ["windows", "win"],
  ["super", "win"],
])

const numbered = (prefix: string, first: number, count: number) =>
  Array.from({ length: count }, (_, index) => [`${prefix}${first + index}`] as const)

/** A key's name, then its other names. */
export const namedKeys: ReadonlyArray<readonly [string, ...Array<string>]> = [
  ["Backspace", "Back"],
  ["Tab"],
  ["Enter", "Return"],
  ["Esc", "Escape"],
  ["Space"],
  ["Shift"],
  ["Ctrl", "Control"],
  ["Alt", "Menu"],
  ["Win", "Windows", "Super"],
  ["Apps", "ContextMenu"],
  ["PageUp", "PgUp"],
  ["PageDown", "PgDn"],
  ["End"],
  ["Home"],
  ["Left", "ArrowLeft"],
  ["Up", "ArrowUp"],
  ["Right", "ArrowRight"],
  ["Down", "ArrowDown"],
  ["Insert", "Ins"],
  ["Delete", "Del"],
  ["PrintScreen", "PrtSc"],
  ["Pause"],
  ["CapsLock"],
  ["NumLock"],
  ["ScrollLock"],
  ...numbered("F", 1, 24),
  ...numbered("Numpad", 0, 10),
]

const keysByName = new Map<string, Key>([
  ...namedKeys.flatMap(([name, ...others]) =>
    [name, ...others].map((alias) => [alias.toLowerCase(), { name }] as const),
  ),
  ["plus", { name: "+", char: "+" }],
  ["minus", { name: "-", char: "-" }],
])

/** One key by name, or one character. A letter names its key, so `S` and `s` are the same. */
export const parseKey = (text: string): Key | undefined => {
  if (/^[a-z0-9]$/i.test(text)) return { name: text.toUpperCase() }
  if (text.length === 1 && /^[^\p{C}\s]$/u.test(text)) return { name: text, char: text }
  return keysByName.get(text.toLowerCase())
}

const HELP =
  "Write modifiers (Ctrl, Shift, Alt, Win) and one key joined by +, such as Ctrl+S or Ctrl++. A key is one character, Enter, Tab, Esc, Backspace, Delete, Space, Insert, Home, End, PageUp, PageDown, Up, Down, Left, Right, Apps or F1 to F24. Use the type tool for text."

/** Reads a chord such as `Ctrl+Shift+S`. The failure says what to write instead. */
export const parseChord = (text: string): Result.Result<KeyChord, string> => {
  const parts = (text === " " ? "Space" : text).split("+").map((part) => part.trim())
  if (parts.length > 1 && parts.slice(-2).join("") === "") parts.splice(-2, 2, "+")
  const key = parseKey(parts.pop() ?? "")
  const held = parts.map((part) => modifierNames.get(part.toLowerCase()))
  // The text is not repeated: a model that mistakes this tool for `type` may have put a password in it.
  if (key === undefined || held.includes(undefined)) return Result.fail(`that is not a key chord. ${HELP}`)
  if (key.name === "Delete" && held.includes("ctrl") && held.includes("alt")) {
    return Result.fail("Windows lets no program send Ctrl+Alt+Delete. Ask the user to press it.")
  }
  return Result.succeed({ modifiers: MODIFIERS.filter((modifier) => held.includes(modifier)), key })
}

/** A chord as it was parsed, or as a driver is sent it. */
type AnyChord = Pick<KeyChord, "modifiers"> & { readonly key: { readonly name: string } | { readonly char: string } }

const keyNameOf = ({ key }: AnyChord): string => ("char" in key ? key.char : key.name)

/** A character with at most Shift is typed text, which must stay out of logs. So is a digit of the number pad. */
export const isTyping = (chord: AnyChord): boolean =>
  /^(?:.|Numpad\d)$/su.test(keyNameOf(chord)) && chord.modifiers.every((held) => held === "shift")

/** What such a chord types, on most keyboards. */
export const characterOf = (chord: AnyChord): string => {
  const character = keyNameOf(chord).replace("Numpad", "")
  return chord.modifiers.length > 0 ? character : character.toLowerCase()
}

export const modifierName = (modifier: Modifier): string => modifier.charAt(0).toUpperCase() + modifier.slice(1)

export const formatChord = (chord: AnyChord): string =>
  [...chord.modifiers.map(modifierName), keyNameOf(chord)].join("+")

/** Terminals, consoles, workspaces and run dialogs. Alt+F4 only closes the window that it is sent to. */
const reachesLinuxDesktop = ({ modifiers, key }: KeyChord) =>
  modifiers.includes("alt") && (modifiers.includes("ctrl") || /^(F(?!4$)\d+|Space|`)$/.test(key.name))

/** The desktop itself takes these chords, whichever window is in front, so no window rule may cover them. */
export const reachesShell = ({ modifiers, key }: KeyChord, onLinux = false): boolean =>
  (onLinux && reachesLinuxDesktop({ modifiers, key })) ||
  modifiers.includes("win") ||
  ["Win", "PrintScreen"].includes(key.name) ||
  (key.name === "Tab" && modifiers.includes("alt")) ||
  (key.name === "Esc" && modifiers.some((held) => held !== "shift"))
