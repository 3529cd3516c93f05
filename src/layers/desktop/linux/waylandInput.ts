/** Real input under Wayland. It goes to the window that says that it is active. */
import * as Effect from "effect/Effect"
import { InputBlocked, Unsupported } from "../../../domain/desktop/errors.ts"
import { modifierName } from "../../../domain/desktop/keyChord.ts"
import { quotedLabel } from "../../../domain/desktop/labels.ts"
import { isField, Role } from "../../../domain/desktop/linux/accessibles.ts"
import { keysymOf, keysymOfCharacter, keysymsOfText } from "../../../domain/desktop/linux/keysyms.ts"
import type { Chord, Key } from "../../../domain/desktop/protocol/calls.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { act, method } from "./apps.ts"
import { belongsTo, type Desktop, inFront, readDesktop, readUnlocked, watchDesktop } from "./desktop.ts"
import { heldOf, release } from "./devices.ts"
import type { Seen } from "./elements.ts"
import { focusedIn } from "./listing.ts"
import { pause } from "./Pending.ts"
import { afterSending, type Devices, glide, type KeyGate, nameOf, type RealInput } from "./realInput.ts"
import { remoteDesktopOf } from "./remoteDesktop.ts"
import type { Session } from "./Session.ts"
import { noMouse, requireKnownPlace } from "./waylandScreen.ts"
import type { Window } from "./Window.ts"

const KEYS_AT_ONCE = 16
const ACTIVATE_MS = 1500
const BUTTONS = { left: 0x110, right: 0x111, middle: 0x112 }
/** No ping tells when an app has read its keys. */
const READS_MS = 60
/** These take any character as Ctrl+Shift+U, its number and a space, in a field that is not for a password. */
const TAKE_NUMBERS = new Set(["gtk3", "gtk4", "gecko", "chromium"])

const keysymsOf = (modifiers: Chord["modifiers"]) => modifiers.map((each) => keysymOf({ name: modifierName(each) })!)

/** A compositor may silently drop a character that its layout lacks, and nobody is told the layout. */
const needsNumber = (character: string) => character > "~"

/** Why `text` cannot be typed into `field`, if it cannot. */
export const objectionToText = (text: string, field: Seen | undefined) =>
  [...text].some(needsNumber) &&
  !(field && isField(field) && field.role !== Role.password && TAKE_NUMBERS.has(field.toolkit))
    ? new Unsupported({
        detail:
          "Nothing was typed: under Wayland, real keys carry characters beyond ASCII only into a text field of a GTK app or a browser, and never into a password field.",
      })
    : undefined

/** The desktop's own shell says that it is active too while it has the keyboard, so every active window must be ours. */
const strangerIn = (desktop: Desktop, window: Window) =>
  desktop.windows.find((other) => other.info.foreground && !belongsTo(desktop, other, window))

const activate: RealInput["activate"] = Effect.fnUntraced(function* (desktop, window, beside = []) {
  const main = desktop.windows.find(({ info }) => window.info.kind === "menu" && info.windowId === window.info.ownerId)
  const isThere = (now: Desktop) => {
    const front = inFront(now)?.info
    return front?.enabled && !strangerIn(now, main ?? window) && !beside.includes(front.windowId)
  }
  if (isThere(desktop)) return
  // The app then asks for the focus, which the compositor is free to refuse.
  yield* act(desktop.session, window.node!, method("Component", "GrabFocus"), [])
  if (isThere(yield* watchDesktop(desktop.session, ACTIVATE_MS, isThere))) return
  return yield* new Unsupported({
    detail: `Nothing was sent: the window ${quotedLabel(window.info.title)} does not have the keyboard, and this Wayland compositor lets no program bring it to the front. Ask the user to click it.`,
  })
})

export const makeWaylandInput = Effect.fnUntraced(function* (
  session: Session,
  holder: string,
  expected: Window | undefined,
  withMouse: boolean,
  onSend: () => void,
) {
  const remote = remoteDesktopOf(session)
  const hadToAsk = yield* remote.obtain(withMouse)
  const state = heldOf(session)
  const waitForApp = pause(READS_MS)
  let receiver: Window | undefined
  let screen: Effect.Success<ReturnType<typeof requireKnownPlace>> | undefined

  const requireInFront = Effect.fnUntraced(function* (what: string) {
    const desktop = yield* readUnlocked(session)
    receiver = (expected && strangerIn(desktop, expected)) ?? inFront(desktop)
    if (expected && !belongsTo(desktop, receiver, expected))
      return yield* new InputBlocked({ detail: `${what} would have gone to ${nameOf(receiver)}` })
    return desktop
  })

  const keyGate: KeyGate = Effect.as(requireInFront("the keys"), waitForApp)

  const measure = Effect.gen(function* () {
    const desktop = yield* requireInFront("the mouse")
    screen = yield* requireKnownPlace(desktop, receiver)
    // A GTK 4 menu is no window of its own.
    if ((yield* focusedIn(desktop, receiver!))?.type === "MenuItem")
      return yield* noMouse("this one's open menu would swallow it. Close that with Esc")
    return screen
  })

  const move = Effect.fnUntraced(function* (to: Point) {
    const size = screen ?? (yield* measure)
    onSend()
    yield* remote.move(to, size)
  })

  const aim: RealInput["aim"] = Effect.fnUntraced(function* (at, { into } = {}) {
    if (at === undefined) return yield* noMouse("at a point that is named, since the pointer's own is not told either")
    if (!withMouse) return yield* noMouse("this field takes the focus only by a click, so click it first")
    if (into !== undefined) return yield* noMouse("this drag ends in another")
    yield* measure
    yield* move(at)
  })

  const hold = Effect.fnUntraced(function* (kind: "key" | "button", code: number, down: boolean) {
    const isIt = (held: (typeof state.down)[number]) => held.kind === kind && held.code === code
    if (!down) return void (yield* release(session, isIt))
    if (state.down.some(isIt)) return
    state.down.push({ holder, kind, code })
    onSend()
    yield* remote[kind](code, true)
  })

  /** Presses them in order, runs `meanwhile`, and lets go of them in reverse. */
  const strike = Effect.fnUntraced(function* (
    keysyms: ReadonlyArray<number>,
    meanwhile: Effect.Effect<unknown, InputBlocked> = Effect.void,
  ) {
    const fresh = keysyms.filter((keysym) => !state.down.some(({ code }) => code === keysym))
    onSend()
    for (const keysym of fresh) yield* remote.key(keysym, true)
    yield* meanwhile
    for (const keysym of fresh.toReversed()) yield* remote.key(keysym, false)
  }, Effect.uninterruptible)

  const typeByNumber = Effect.fnUntraced(function* (character: string) {
    yield* strike([keysymOf({ name: "Ctrl" })!, keysymOf({ name: "Shift" })!, keysymOfCharacter("u")])
    for (const keysym of keysymsOfText(`${character.codePointAt(0)!.toString(16)} `)) yield* strike([keysym])
  }, Effect.uninterruptible)

  const requireTypable = Effect.fnUntraced(function* (text: string) {
    if (!objectionToText(text, undefined)) return
    const desktop = yield* readDesktop(session)
    const front = inFront(desktop)
    const objection = objectionToText(text, front && (yield* focusedIn(desktop, front)))
    if (objection) return yield* objection
  })

  const keysymOfKey = (key: Key) =>
    Effect.mapError(
      Effect.fromNullishOr("char" in key && needsNumber(key.char) ? undefined : keysymOf(key)),
      () => new Unsupported({ detail: "Under Wayland a key must have a name, or be of ASCII." }),
    )

  const devices: Devices = {
    move,
    click: (button, count, modifiers = []) => {
      const tap = Effect.andThen(remote.button(BUTTONS[button], true), remote.button(BUTTONS[button], false))
      return strike(keysymsOf(modifiers), Effect.replicateEffect(tap, count))
    },
    wheel: (horizontal, notches) => remote.wheel(horizontal, horizontal ? notches : -notches),
    button: (button, down) => hold("button", BUTTONS[button], down),
    drag: (from, to, button) =>
      Effect.ensuring(
        Effect.andThen(devices.button(button, true), glide(from, to, move)),
        Effect.ignore(devices.button(button, false)),
      ),
    key: (key, down) => Effect.flatMap(keysymOfKey(key), (code) => hold("key", code, down)),
    chord: Effect.fnUntraced(function* ({ modifiers, key }, gate, times = 1) {
      const keysyms = [...keysymsOf(modifiers), yield* keysymOfKey(key)]
      for (let done = 0; done < times; done++) {
        const read = yield* gate
        yield* Effect.andThen(strike(keysyms), read)
      }
    }),
    text: Effect.fnUntraced(function* (text, gate) {
      let sent = 0
      // Enter and Tab may lead to another field or window.
      for (const line of text.replace(/\r\n?/g, "\n").split(/(?<=[\n\t])/)) {
        yield* requireTypable(line)
        const characters = [...line]
        let read: Effect.Success<KeyGate> = Effect.void
        for (const [index, character] of characters.entries()) {
          if (index % KEYS_AT_ONCE === 0) read = yield* afterSending(sent, gate)
          sent++
          yield* needsNumber(character) ? typeByNumber(character) : strike([keysymOfCharacter(character)])
        }
        yield* read
      }
    }),
  }

  const input: RealInput = {
    devices,
    activate,
    aim,
    pointer: Effect.undefined,
    keyGate,
    waitForApp,
    receiver: () => receiver,
    hadToAsk,
  }
  return input
})
