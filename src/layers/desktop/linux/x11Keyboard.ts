/** The keyboard that XTEST types on: where its keys are, and how the user's locks are kept out of what is typed. */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { type Modifier, modifierName, MODIFIERS } from "../../../domain/desktop/keyChord.ts"
import { isNumpadDigit, keysymOf, switchesLayout } from "../../../domain/desktop/linux/keysyms.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import type { Ask } from "./Pending.ts"
import type { X11 } from "./x11.ts"

export const [KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION] = [2, 3, 4, 5, 6]
const [CORE_KEYBOARD, XTEST_KEYBOARD, NUM_LOCK] = [0x100, 5, 0x10]
const [SET_MAP, KEY_SYMS] = [9, 2]
const MASKS: Record<Modifier, number> = { shift: 0x1, ctrl: 0x4, alt: 0x8, win: 0x40 }
/** Brazilian and Japanese keyboards have these two keys. A borrowed keycode is wiped on every keyboard, not just ours. */
const NEVER_SPARE = [97, 132]

export const fake = (x: X11, type: number, code: number, at: Point = { x: 0, y: 0 }, afterMs = 0) =>
  void x.send("xtest.FakeInput", type, code, afterMs, x.root, at.x, at.y)

const maskOf = (modifiers: ReadonlyArray<Modifier>) => modifiers.reduce((mask, each) => mask | MASKS[each], 0)

/** Whether a modifier is down, or kept down by sticky keys or Shift Lock. It would combine with any key or click. */
export const isModifierHeld = (x: X11, ask: Ask) =>
  Effect.map(ask(x.query("xkb.GetState", CORE_KEYBOARD)), (state) => {
    const { baseMods = 0, latchedMods = 0, lockedMods = 0 } = state ?? {}
    return (baseMods | latchedMods | (lockedMods & maskOf(MODIFIERS))) !== 0
  })

export interface Place {
  readonly code: number
  readonly shifted: boolean
}

/** Modifiers, as keys to hold and as bits to lock. */
interface Modifiers {
  readonly codes: ReadonlyArray<number>
  readonly mask: number
}

const lockState = (x: X11, mods: number, to: number, group: number) =>
  x.send("xkb.LatchLockState", CORE_KEYBOARD, mods, to & mods, true, group, 0, 0, false, 0)

/**
 * The server forgets the user's layout while the keyboard that was used last has no layout of that number, and layouts
 * from xorg.conf are not given to XTEST's. It gets that many here, all empty, on a key that does not exist.
 */
const keepLayout = (x: X11, group: number) => {
  const { first, count } = x.keycodes
  const groups = group + 1
  const setMap = Buffer.alloc(44 + 4 * groups)
  setMap.set([0, SET_MAP, setMap.length / 4, 0, XTEST_KEYBOARD, 0, KEY_SYMS])
  // The range of keycodes, no types, and the one key with its number of symbols.
  setMap.set([first, first + count - 1, 0, 0, first, 1, groups], 10)
  // That key's layouts, their one level, and its symbols again.
  setMap.set([groups, 1, groups], 40)
  x.send("xkb.raw", setMap)
  lockState(x, 0, 0, group)
}

export const readKeyboard = Effect.fnUntraced(function* (x: X11) {
  const { first, count } = x.keycodes
  const asked = x.call("xkb.GetState", CORE_KEYBOARD)
  // The server tells of the keyboard that was used last, and XTEST's may have another layout than the user's. The
  // release of a key that does not exist makes it the last, and reaches no app.
  fake(x, KEY_RELEASE, first)
  const controls = x.call("xkb.GetControls", CORE_KEYBOARD)
  const rows = (yield* x.call("GetKeyboardMapping", first, count)) ?? []
  const { lockedMods = 0, lockedGroup = 0 } = (yield* asked) ?? {}
  if (lockedGroup >= ((yield* controls)?.numGroups ?? Infinity)) keepLayout(x, lockedGroup)

  const places = new Map<number, Place>()
  for (const level of [1, 0]) {
    for (const [index, row] of [...rows.entries()].toReversed()) {
      const keysym = row[level] ?? 0
      places.set(keysym, { code: first + index, shifted: level === 1 && !isNumpadDigit(keysym) })
    }
  }
  const spare = rows
    .flatMap((row, index) => (index > 0 && row.every((keysym) => !keysym) ? [first + index] : []))
    .filter((code) => !NEVER_SPARE.includes(code))

  const codeOf = (name: string) =>
    Effect.mapError(
      Effect.fromNullishOr(places.get(keysymOf({ name })!)?.code),
      () => new Unsupported({ detail: `The keyboard layout has no ${name} key.` }),
    )

  /** Where Ctrl+Shift or Alt+Shift switches the layout, the second of the two would not count as held. */
  const modifiersOf = (modifiers: ReadonlyArray<Modifier>) =>
    Effect.map(Effect.forEach(new Set(modifiers.map(modifierName)), codeOf), (codes): Modifiers =>
      codes.length > 1 && codes.some((code) => rows[code - first]!.some(switchesLayout))
        ? { codes: [], mask: maskOf(modifiers) }
        : { codes, mask: 0 },
    )

  /** Runs `send` in the first layout with only `mods` locked. What it toggles itself stays so. */
  const withLocks = (mods: number, send: () => void) => {
    const changed = mods ^ lockedMods
    const lock = (to: number, group: number) => {
      if (changed || lockedGroup) lockState(x, changed, to, group)
    }
    lock(mods, 0)
    send()
    lock(lockedMods, lockedGroup)
  }

  /** The locks under which `places` holds. Only Num Lock gives the keypad's digits, and it changes no other key. */
  const locksFor = (keysyms: ReadonlyArray<number>) => {
    if (["CapsLock", "NumLock"].some((name) => keysyms.includes(keysymOf({ name })!))) return lockedMods
    return keysyms.some(isNumpadDigit) ? NUM_LOCK : lockedMods & NUM_LOCK
  }

  return { places, spare, lockedMods, modifiersOf, withLocks, locksFor }
})
