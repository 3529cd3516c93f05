import * as Predicate from "effect/Predicate"
import type { HelperOp } from "../../domain/desktop/protocol/ops.ts"
import type { Channel } from "./channels/Channel.ts"

interface Request {
  readonly op: HelperOp
  readonly params: unknown
}

/** The helper lets go after five minutes of silence. */
const LEASE_MS = 290_000

const field = (value: unknown, name: string) => (Predicate.hasProperty(value, name) ? value[name] : undefined)

const pressesDown = (params: unknown) =>
  [field(params, "steps")].flat().some((step) => field(step, "kind") === "keyDown" || field(step, "kind") === "down")

/**
 * Remembers who holds a key or button down, and on which channel. They are released when that channel or their lease
 * ends, and input that counted on them must not go out without: Ctrl and A would type a letter.
 */
export const heldInput = () => {
  let held: { readonly holder: unknown; readonly channel: Channel; until: number } | undefined
  let everSent = false
  return {
    /** True once input was sent, because a key may go down though its reply never comes. */
    mayHold: () => everSent,

    /** A holder that lets go counts on nothing any more, whether or not its `release` gets through. */
    asked: ({ op, params }: Request): void => {
      if (op === "release" && field(params, "holder") === held?.holder) held = undefined
    },

    /** Call it before each sending. It is true once for each loss. */
    wasLostFor: ({ op, params }: Request, channel: Channel, now: number): boolean => {
      everSent ||= op === "input"
      if (held === undefined) return false
      const isHolders = field(params, "holder") === held.holder
      const relies = isHolders && (op === "input" || (op === "act" && field(params, "input") !== "background"))
      const stillHeld = channel === held.channel && now < held.until
      if (stillHeld && isHolders && (op === "input" || op === "turn")) held.until = now + LEASE_MS
      const lost = relies && !stillHeld
      if (lost) held = undefined
      return lost
    },

    answered: ({ op, params }: Request, sentOn: Channel, result: unknown, now: number): void => {
      if (op !== "input") return
      const holder = field(params, "holder")
      const holds = field(result, "held") !== 0
      if (holds && pressesDown(params)) held ??= { holder, channel: sentOn, until: now + LEASE_MS }
      if (!holds && holder === held?.holder) held = undefined
    },
  }
}
