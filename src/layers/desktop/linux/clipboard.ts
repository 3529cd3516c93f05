/** X11 has no clipboard of its own: the client that last copied hands the text to whoever asks. */
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { HelperFailed } from "../../../domain/desktop/errors.ts"
import { requireX11 } from "./capture.ts"
import { perSession, type Session } from "./Session.ts"
import { TEXT_MIME, textIn, type X11, type XEvent } from "./x11.ts"

const ANSWER_MS = 5000
/** The largest piece that fits in one X request. */
const PIECE_BYTES = 200_000
const MAX_BYTES = 16 << 20
const [REPLACE, APPEND, NEW_VALUE] = [0, 2, 0]

/** Older apps know only the second, which is Latin-1. */
const TEXT_TYPES = ["UTF8_STRING", "STRING"]

const write = (x: X11, window: number, property: number, type: number, text: Buffer) => {
  for (let at = 0; at === 0 || at < text.length; at += PIECE_BYTES)
    x.send(
      "ChangeProperty",
      at === 0 ? REPLACE : APPEND,
      window,
      property,
      type,
      8,
      text.subarray(at, at + PIECE_BYTES),
    )
}

/** For each selection, its text by type. */
const offersOf = perSession(({ x }: Session) => {
  const offers = new Map<number, ReadonlyMap<number, Buffer>>()
  x?.listen(({ name, requestor, selection, target, property, time }) => {
    const offer = name === "SelectionRequest" && offers.get(selection!)
    if (!offer) return
    const types = [x.atom("TARGETS"), ...offer.keys()]
    const [into, text] = [property || target, offer.get(target!)]
    if (target === types[0]) x.send("ChangeProperty", REPLACE, requestor, into, x.atom("ATOM"), 32, types)
    if (text) write(x, requestor!, into!, target!, text)
    const answer = {
      name: "SelectionNotify",
      time,
      requestor,
      selection,
      target,
      property: types.includes(target!) ? into : 0,
    }
    x.send("SendEvent", requestor, 0, 0, answer)
  })
  return offers
})

export const offerText = (session: Session, x: X11, selection: string, text: string) => {
  const offer = new Map(["UTF8_STRING", TEXT_MIME].map((type) => [x.atom(type), Buffer.from(text)]))
  if (!/[\u0100-\uffff]/.test(text)) offer.set(x.atom("STRING"), Buffer.from(text, "latin1"))
  offersOf(session).set(x.atom(selection), offer)
  x.send("SetSelectionOwner", x.ownWindow, x.atom(selection), 0)
}

export const setClipboard = Effect.fnUntraced(function* (session: Session, text: string) {
  const x = yield* requireX11(session, "the clipboard")
  offerText(session, x, "CLIPBOARD", text)
  // A clipboard manager may have taken the text over already.
  if (!(yield* x.call("GetSelectionOwner", x.atom("CLIPBOARD")))) {
    return yield* new HelperFailed({ detail: "The X server did not take the clipboard's text." })
  }
})

/** What the owner hands over when it is asked for `target`, which may be of another type. */
const convertTo = Effect.fnUntraced(function* (x: X11, target: string) {
  const into = x.atom("FARHAND")
  const silent = new HelperFailed({ detail: "The app that holds the clipboard did not hand it over. Try again." })
  const tooLong = new HelperFailed({ detail: "The clipboard holds over 16 MiB of text." })
  const peek = () => x.call("GetProperty", 0, x.ownWindow, into, 0, 0, MAX_BYTES >> 2)
  const remove = () => void x.send("DeleteProperty", x.ownWindow, into)
  const convert = () => x.send("ConvertSelection", x.ownWindow, x.atom("CLIPBOARD"), x.atom(target), into, 0)
  const answer = yield* x.nextEvent(ANSWER_MS, ({ name }) => name === "SelectionNotify", convert)
  if (answer === undefined) return yield* silent
  if (!answer.property) return undefined
  const first = yield* peek()
  if (first?.type !== x.atom("INCR")) return (remove(), first?.bytesAfter ? yield* tooLong : first)
  // A long text comes in pieces: each deletion of the property asks for the next, and an empty one ends it.
  const pieces: Array<Buffer> = []
  for (let bytes = 0; bytes <= MAX_BYTES;) {
    const isPiece = ({ name, atom, state }: XEvent) => name === "PropertyNotify" && atom === into && state === NEW_VALUE
    const piece = (yield* x.nextEvent(ANSWER_MS, isPiece, remove)) && (yield* peek())
    if (!piece) return yield* silent
    if (piece.data.length === 0) return (remove(), { type: piece.type, data: Buffer.concat(pieces) })
    pieces.push(piece.data)
    bytes += piece.data.length + piece.bytesAfter
  }
  return yield* tooLong
})

const readText = Effect.fnUntraced(function* (x: X11) {
  for (const target of TEXT_TYPES) {
    const given = yield* convertTo(x, target)
    if (!given) continue
    if (TEXT_TYPES.map(x.atom).includes(given.type)) return textIn(x, given)
    // xclip hands over what it has whatever it is asked for, be that text/html or a picture.
    return (yield* x.call("GetAtomName", given.type))?.startsWith("text/") ? given.data.toString() : null
  }
  return null
})

/** Every answer arrives in the same property. */
const lockOf = perSession(() => Semaphore.makeUnsafe(1))

export const getClipboard = (session: Session) =>
  Effect.flatMap(requireX11(session, "the clipboard"), (x) => lockOf(session).withPermit(readText(x)))
