/** The requests of one batch: they share the turn, and the last one brings the window's new state along. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { UnknownOutcome } from "../../../domain/desktop/errors.ts"
import type { Place } from "../../../domain/desktop/protocol/calls.ts"
import type { Look } from "../../../domain/desktop/protocol/looks.ts"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import type { CheckedWay, Subject } from "../../../domain/desktop/rules/delivery.ts"
import type { Row } from "../../../domain/desktop/rules/heldRows.ts"
import type { TypedText } from "../../../domain/desktop/rules/leaving.ts"
import { firstPage, listingOf } from "../../../domain/desktop/rules/paging.ts"
import { type Before, type Finding, type ReadBack, sent } from "../../../domain/desktop/rules/readBack.ts"
import { type Guard, sameText } from "../../../domain/desktop/rules/staleness.ts"
import type { Batch, InputMode, StepError } from "../../../domain/desktop/steps.ts"
import { withGuards } from "./finding.ts"
import { KEY_MS } from "./heldKeys.ts"
import { type Capture, pacing, type Send } from "./requests.ts"

/** However busy a field keeps, its read-back ends after this. */
const LONGEST_READ_BACK_MS = 15_000

export interface Attempt {
  readonly guards: ReadonlyArray<Guard>
  readonly on?: Place | undefined
  /** The window that a point belongs to, as it stood then. Default: the batch's. */
  readonly window?: ExpectedWindow | undefined
  readonly ways: ReadonlyArray<CheckedWay>
  readonly subject?: Look["subject"]
}

/** What a step leaves for those who follow its edit. */
interface StepNotes {
  /** The field that took its text. */
  typedIn?: TypedText | undefined
  /** The element that it last acted on, and the grid's row that this was seen in. */
  target?: Subject
  row?: Row | undefined
  /** What the driver last saw of the focus that it gave in the background. */
  tookFocus?: boolean | undefined
}

type Perform = (params: OpParams<"perform">, waitsMs: number) => Effect.Effect<OpResult<"perform">, StepError>

export const unseen = (why: string): UnknownOutcome =>
  new UnknownOutcome({ detail: `it was sent, but its result could not be seen (${why.replace(/\.$/, "")})` })

const realKeysIn = ({ real, calls }: CheckedWay) =>
  real ? calls.reduce((keys, call) => keys + (call.kind === "text" ? call.text.length : 0), 0) : 0

export class BatchRun {
  /** Absent for a single step, which needs no turn between its requests. */
  readonly id: string | undefined
  /** The step that is running is the last. */
  isLast = false
  input: InputMode
  /** The pointer and the window in front, from when the person allowed real input. */
  borrowedFrom: OpResult<"pointer"> | undefined
  mayHaveTurn = false
  hasSent = false
  /** The last request that could change something got no reply. */
  isUnanswered = false
  /** The window after the last step, if a request has brought it along and nothing was sent since. */
  finalSight: OpResult<"look"> | undefined
  /** Each step begins with none. */
  notes: StepNotes = {}
  /** They join each guard until one has held. */
  #replaced: ReadonlyArray<Guard>
  #known: ReadonlyArray<number> | undefined
  #beside: ReadonlyArray<number> | undefined
  readonly #perform: Perform
  readonly send: Send
  readonly capture: Capture
  readonly batch: Batch

  constructor(send: Send, perform: Perform, capture: Capture, batch: Batch) {
    this.capture = capture
    this.send = send
    this.batch = batch
    this.input = batch.input
    this.id = batch.steps.length > 1 ? crypto.randomUUID() : undefined
    this.#perform = perform
    this.#replaced = (batch.replaces ?? []).map(({ key, checksum }) => sameText(key, checksum))
  }

  get #finalLook(): Look {
    const { read, owner } = this.batch
    return {
      settle: read !== undefined,
      known: this.#known,
      list: read && listingOf(read),
      listOpened: read && firstPage(read),
      owner: owner && { windowId: owner.windowId, list: listingOf(owner.read) },
    }
  }

  /** Its app had no other window when the batch began. */
  get wasOnlyWindow() {
    return this.#known?.every((windowId) => windowId === this.batch.window.windowId) ?? false
  }

  look(look: Look) {
    return this.send("look", { window: this.batch.window, known: this.#known, beside: this.#beside, ...look })
  }

  get lastLook() {
    return this.finalSight ? Effect.succeed(this.finalSight) : this.look(this.#finalLook)
  }

  /** One request. The reply comes with the guards that its `refusal` may refer to. */
  perform({ on, ways, subject, window = this.batch.window, ...attempt }: Attempt, mayBeLast = this.isLast) {
    const isLast = mayBeLast && window.windowId === this.batch.window.windowId
    const guards = [...attempt.guards, ...this.#replaced]
    const settle = !isLast || this.batch.read !== undefined || ways.some(({ readBack }) => readBack)
    const params: OpParams<"perform"> = {
      window,
      guard: guards.map(({ facts }) => facts),
      on,
      ways: ways.map(({ real, calls }) => ({ real, calls })),
      look: { ...(isLast ? this.#finalLook : { known: this.#known }), settle, subject },
      batch: this.id === undefined ? undefined : { id: this.id, ends: isLast },
      beside: this.#beside,
    }
    this.finalSight = undefined
    this.isUnanswered = true
    this.mayHaveTurn = this.id !== undefined
    return Effect.map(this.#perform(params, KEY_MS * Math.max(0, ...ways.map(realKeysIn))), (reply) => {
      this.isUnanswered = false
      this.notes.tookFocus = reply.tookFocus ?? this.notes.tookFocus
      this.#known = reply.known
      this.#beside = reply.beside
      this.mayHaveTurn &&= !isLast
      this.hasSent ||= reply.delivered !== undefined
      const hasActed = reply.delivered !== undefined && reply.refusal?._tag !== "NeedsRealInput"
      if (reply.refusal === undefined || hasActed) this.#replaced = []
      if (reply.refusal === undefined && isLast) this.finalSight = reply
      return { reply, guards }
    })
  }

  /** For a request that is not its step's last, and so must not end the batch. */
  withMoreToCome<A, E>(request: Effect.Effect<A, E>) {
    return Effect.suspend(() => {
      const { isLast } = this
      this.isLast = false
      return Effect.ensuring(
        request,
        Effect.sync(() => (this.isLast = isLast)),
      )
    })
  }

  /** Brings another window to the front and the real pointer onto a place in it, and says where that is. */
  readonly pointAt = Effect.fnUntraced(
    { self: this },
    function* (this: BatchRun, window: ExpectedWindow, on: Place, guards: ReadonlyArray<Guard>) {
      const batch = this.id === undefined ? undefined : { id: this.id, ends: false }
      const ways = [{ real: true, calls: [{ kind: "move" } as const] }]
      this.finalSight = undefined
      this.mayHaveTurn = this.id !== undefined
      const guard = guards.map(({ facts }) => facts)
      const { refusal } = yield* this.#perform({ window, guard, on, ways, look: {}, batch }, 0)
      if (refusal) return yield* withGuards(Effect.fail(refusal), guards)
      return (yield* this.send("pointer", {})).cursor
    },
  )

  /** Takes the turn and checks the window ahead of a step, and with a real way brings the window to the front. */
  prepare(ways: ReadonlyArray<CheckedWay>) {
    return Effect.flatMap(this.perform({ guards: [], ways }, false), ({ reply: { refusal }, guards }) =>
      refusal ? withGuards(Effect.fail(refusal), guards) : Effect.void,
    )
  }

  /** Judges what came with the reply, and looks again for as long as the effect may still come. */
  readonly readBack = Effect.fnUntraced(
    { self: this },
    function* (
      this: BatchRun,
      { judge, patienceMs }: ReadBack,
      first: OpResult<"look"> & Before,
      subject: Look["subject"],
    ) {
      const start = yield* Clock.currentTimeMillis
      const pause = yield* pacing
      let sight: OpResult<"look"> = first
      for (let changedAt = start; ;) {
        if (subject && sight.subject === undefined) {
          if (sight.window?.enabled === false) return { finding: sent("the app answered with a dialog"), sight }
          return yield* unseen(sight.problem?.message ?? "the app did not answer")
        }
        const finding: Finding = judge(first, sight)
        const now = yield* Clock.currentTimeMillis
        const isOver = now - changedAt >= patienceMs || now - start >= LONGEST_READ_BACK_MS
        if (finding.state !== "pending" || isOver) return { finding, sight }
        this.finalSight = undefined
        yield* pause
        const checksum = sight.subject?.element.checksum
        sight = yield* Effect.mapError(this.look({ subject }), ({ message }) => unseen(message))
        if (sight.subject?.element.checksum !== checksum) changedAt = yield* Clock.currentTimeMillis
      }
    },
  )
}
