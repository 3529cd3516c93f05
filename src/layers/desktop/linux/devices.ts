/** The real keyboard and mouse, through XTEST. Each press leaves in one write with its release. */
import * as Effect from "effect/Effect"
import { InputBlocked, Unsupported } from "../../../domain/desktop/errors.ts"
import { keysymOf, keysymOfCharacter, keysymsOfText } from "../../../domain/desktop/linux/keysyms.ts"
import type { Button, Chord, Key } from "../../../domain/desktop/protocol/calls.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { afterSending, type Devices, glide, type KeyGate } from "./realInput.ts"
import { remoteDesktopOf } from "./remoteDesktop.ts"
import { perSession, type Session } from "./Session.ts"
import { setLeftovers } from "./undo.ts"
import type { X11 } from "./x11.ts"
import {
  BUTTON_PRESS,
  BUTTON_RELEASE,
  fake,
  KEY_PRESS,
  KEY_RELEASE,
  MOTION,
  type Place,
  readKeyboard,
} from "./x11Keyboard.ts"

const BUTTONS = { left: 1, middle: 2, right: 3 }
const KEYS_AT_ONCE = 48
/** Chromium takes two presses of the same millisecond for one. The X server waits this long between them. */
const CLICK_GAP_MS = 10

interface Held {
  readonly holder: string
  readonly kind: "key" | "button"
  /** Under Wayland, a keysym or the kernel's code of a button. */
  readonly code: number
}

export const heldOf = perSession(() => ({ down: [] as Array<Held>, borrowed: new Set<number>() }))

const publish = (session: Session) => {
  const { down, borrowed } = heldOf(session)
  const codes = (kind: Held["kind"]) => down.filter((held) => held.kind === kind).map(({ code }) => code)
  return Effect.mapError(
    setLeftovers(session, { keys: codes("key"), buttons: codes("button"), keycodes: borrowed }),
    ({ message }) =>
      new InputBlocked({ detail: `no shell could be started to undo it if the link broke (${message})` }),
  )
}

/** Lets go of what passes `test`, and says how many keys and buttons that was. */
export const release = Effect.fnUntraced(function* (session: Session, test: (held: Held) => boolean) {
  const state = heldOf(session)
  const going = state.down.filter(test).toReversed()
  if (going.length === 0) return 0
  state.down = state.down.filter((held) => !going.includes(held))
  for (const { kind, code } of going) {
    if (session.x) fake(session.x, kind === "key" ? KEY_RELEASE : BUTTON_RELEASE, code)
    else yield* Effect.ignore(remoteDesktopOf(session)[kind](code, false))
  }
  if (session.x) yield* Effect.ignore(publish(session))
  return going.length
})

export const makeDevices = (session: Session, x: X11, holder: string, onSend: () => void): Devices => {
  const state = heldOf(session)

  const keysymOrFail = (key: Key) =>
    Effect.mapError(Effect.fromNullishOr(keysymOf(key)), () => new Unsupported({ detail: "X11 has no such key." }))

  const holding = (codes: ReadonlyArray<number>, body: () => void) => {
    const fresh = [...new Set(codes)].filter(
      (code) => !state.down.some((held) => held.kind === "key" && held.code === code),
    )
    onSend()
    for (const code of fresh) fake(x, KEY_PRESS, code)
    body()
    for (const code of fresh.toReversed()) fake(x, KEY_RELEASE, code)
  }

  const giveBack = Effect.suspend(() => {
    if (state.borrowed.size === 0) return Effect.void
    for (const code of state.borrowed) x.send("ChangeKeyboardMapping", code, 2, [0, 0])
    state.borrowed.clear()
    return Effect.ignore(publish(session))
  })

  /** A character that the layout lacks is typed on a keycode that it does not use, which is given back afterwards. */
  const strike = Effect.fnUntraced(function* (
    keysyms: ReadonlyArray<number>,
    modifiers: Chord["modifiers"],
    gate: KeyGate,
  ) {
    const { places, spare, modifiersOf, withLocks, locksFor } = yield* readKeyboard(x)
    const [plain, withShift] = [yield* modifiersOf(modifiers), yield* modifiersOf([...modifiers, "shift"])]
    if (spare.length === 0 && keysyms.some((keysym) => !places.has(keysym))) {
      return yield* new Unsupported({
        detail: "The keyboard layout lacks a character of this text, and has no spare key for it.",
      })
    }
    for (let at = 0; at < keysyms.length;) {
      const sent = at
      const lent = new Map<number, number>()
      const run: Array<Place> = []
      while (at < keysyms.length && run.length < KEYS_AT_ONCE) {
        const keysym = keysyms[at]!
        if (!places.has(keysym) && !lent.has(keysym)) {
          if (lent.size === spare.length) break
          lent.set(keysym, spare[lent.size]!)
        }
        run.push(places.get(keysym) ?? { code: lent.get(keysym)!, shifted: false })
        // Enter may open another window.
        if (keysyms[at++] === keysymOfCharacter("\n")) break
      }
      if (lent.size > 0) {
        for (const code of lent.values()) state.borrowed.add(code)
        yield* publish(session)
        for (const [keysym, code] of lent) x.send("ChangeKeyboardMapping", code, 2, [keysym, keysym])
      }
      const read = yield* afterSending(sent, gate)
      // Only a chord locks modifiers, and all its keys are the same.
      withLocks(locksFor(keysyms) | (run[0]!.shifted ? withShift : plain).mask, () => {
        for (const { code, shifted } of run)
          holding((shifted ? withShift : plain).codes, () =>
            [KEY_PRESS, KEY_RELEASE].forEach((type) => fake(x, type, code)),
          )
      })
      // An app looks a keycode up only when it gets round to the key.
      yield* read
    }
  }, Effect.ensuring(giveBack))

  const hold = Effect.fnUntraced(function* (kind: Held["kind"], code: number) {
    if (!state.down.some((held) => held.kind === kind && held.code === code)) state.down.push({ holder, kind, code })
    yield* publish(session)
    onSend()
    fake(x, kind === "key" ? KEY_PRESS : BUTTON_PRESS, code)
  })

  const letGo = Effect.fnUntraced(function* (kind: Held["kind"], code: number) {
    const released = yield* release(session, (held) => held.kind === kind && held.code === code)
    if (released === 0) fake(x, kind === "key" ? KEY_RELEASE : BUTTON_RELEASE, code)
  })

  const move = (to: Point) => {
    onSend()
    fake(x, MOTION, 0, to)
  }

  /** The server passes a faked button through the user's map, which swaps two of them for the left-handed. */
  const pointerMap = x.call("GetPointerMapping")
  const physical = (button: number) => Effect.map(pointerMap, (map = []) => map.indexOf(button) + 1 || button)
  const setButton = (button: Button, down: boolean) =>
    Effect.flatMap(physical(BUTTONS[button]), (code) => (down ? hold : letGo)("button", code))

  const tap = (button: number, count: number, gapMs = 0) => {
    for (let done = 0; done < count; done++) {
      fake(x, BUTTON_PRESS, button, undefined, done === 0 ? 0 : gapMs)
      fake(x, BUTTON_RELEASE, button)
    }
  }

  return {
    move: (to) => Effect.sync(() => move(to)),
    click: Effect.fnUntraced(function* (button: Button, count: number, modifiers: Chord["modifiers"] = []) {
      const code = yield* physical(BUTTONS[button])
      if (modifiers.length === 0) return holding([], () => tap(code, count, CLICK_GAP_MS))
      const { modifiersOf, withLocks, lockedMods } = yield* readKeyboard(x)
      const { codes, mask } = yield* modifiersOf(modifiers)
      withLocks(lockedMods | mask, () => holding(codes, () => tap(code, count, CLICK_GAP_MS)))
    }),
    wheel: (horizontal, notches) =>
      Effect.map(physical(horizontal ? (notches > 0 ? 7 : 6) : notches > 0 ? 4 : 5), (code) =>
        holding([], () => tap(code, Math.abs(notches))),
      ),
    button: setButton,
    drag: (from: Point, to: Point, button: Button) =>
      Effect.ensuring(
        Effect.andThen(
          setButton(button, true),
          glide(from, to, (at) => Effect.sync(() => move(at))),
        ),
        Effect.ignore(setButton(button, false)),
      ),
    key: Effect.fnUntraced(function* (key: Key, down: boolean) {
      const place = (yield* readKeyboard(x)).places.get(yield* keysymOrFail(key))
      if (!place) return yield* new Unsupported({ detail: "The keyboard layout has no such key to hold down." })
      yield* (down ? hold : letGo)("key", place.code)
    }),
    chord: ({ modifiers, key }: Chord, gate: KeyGate, times = 1) =>
      Effect.flatMap(keysymOrFail(key), (keysym) => strike(Array(times).fill(keysym), modifiers, gate)),
    text: (text: string, gate: KeyGate) => strike(keysymsOfText(text), [], gate),
  }
}
