/** X11 has no clipboard of its own: the client that last copied hands the text to whoever asks. */
import * as Effect from "effect/Effect"
import { HelperFailed } from "../../../domain/desktop/errors.ts"
import { requireX11 } from "./capture.ts"
import { perSession, type Session } from "./Session.ts"

const ANSWER_MS = 5000
/** The largest piece that fits in one X request. */
const PIECE_BYTES = 200_000
const MAX_BYTES = 16 << 20
const [REPLACE, APPEND, NEW_VALUE] = [0, 2, 0]

const offerOf = perSession(({ x }: Session) => {
  const offer = { text: Buffer.alloc(0) }
  x?.listen(({ name, requestor, selection, target, property, time }) => {
    if (name !== "SelectionRequest") return
    const types = ["TARGETS", "UTF8_STRING"].map(x.atom)
    const into = property || target
    if (target === types[0]) x.send("ChangeProperty", REPLACE, requestor, into, x.atom("ATOM"), 32, types)
    for (let at = 0; target === types[1] && (at === 0 || at < offer.text.length); at += PIECE_BYTES) {
      x.send(
        "ChangeProperty",
        at === 0 ? REPLACE : APPEND,
        requestor,
        into,
        target,
        8,
        offer.text.subarray(at, at + PIECE_BYTES),
      )
    }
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
  return offer
})

export const setClipboard = Effect.fnUntraced(function* (session: Session, text: string) {
  const x = yield* requireX11(session, "the clipboard")
  offerOf(session).text = Buffer.from(text)
  x.send("SetSelectionOwner", x.ownWindow, x.atom("CLIPBOARD"), 0)
  if ((yield* x.call("GetSelectionOwner", x.atom("CLIPBOARD"))) === undefined) {
    return yield* new HelperFailed({ detail: "The X server did not take the clipboard's text." })
  }
})

export const getClipboard = Effect.fnUntraced(function* (session: Session) {
  const x = yield* requireX11(session, "the clipboard")
  const into = x.atom("FARHAND")
  const silent = new HelperFailed({ detail: "The app that holds the clipboard did not hand it over. Try again." })
  const take = () => x.call("GetProperty", 1, x.ownWindow, into, 0, 0, MAX_BYTES >> 2)
  const convert = () => x.send("ConvertSelection", x.ownWindow, x.atom("CLIPBOARD"), x.atom("UTF8_STRING"), into, 0)
  const answer = yield* x.nextEvent(ANSWER_MS, ({ name }) => name === "SelectionNotify", convert)
  if (answer === undefined) return yield* silent
  if (!answer.property) return null
  const first = yield* x.call("GetProperty", 0, x.ownWindow, into, 0, 0, MAX_BYTES >> 2)
  if (first?.type !== x.atom("INCR")) return first?.type ? first.data.toString() : null
  // A long text comes in pieces: each deletion of the property asks for the next, and an empty one ends it.
  const pieces: Array<Buffer> = []
  for (let bytes = 0; bytes <= MAX_BYTES;) {
    const arrived = x.nextEvent(
      ANSWER_MS,
      ({ name, atom, state }) => name === "PropertyNotify" && atom === into && state === NEW_VALUE,
      () => void take(),
    )
    if (!(yield* arrived)) return yield* silent
    const piece = (yield* x.call("GetProperty", 0, x.ownWindow, into, 0, 0, MAX_BYTES >> 2))?.data
    if (!piece?.length) return (take(), Buffer.concat(pieces).toString())
    bytes += pieces[pieces.push(piece) - 1]!.length
  }
  return yield* new HelperFailed({ detail: "The clipboard holds over 16 MiB of text." })
})
