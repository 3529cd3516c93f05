import * as Predicate from "effect/Predicate"
import type { HelperOp } from "../../domain/desktop/protocol/ops.ts"
import type { Channel } from "./channels/Channel.ts"

interface Request {
  readonly op: HelperOp
  readonly params: unknown
}

const field = (value: unknown, name: string) => (Predicate.hasProperty(value, name) ? value[name] : undefined)

/**
 * Remembers who holds a key or button down, and on which channel. They are released when that channel ends, and input
 * that counted on them must not go out without: Ctrl and A would type a letter.
 */
export const heldInput = () => {
  let held: { readonly holder: unknown; readonly channel: Channel } | undefined
  let everSent = false
  return {
    /** True once input was sent, because a key may go down though its reply never comes. */
    mayHold: () => everSent,

    /** Call it before each request. It is true once for each loss. */
    wasLostFor: ({ op, params }: Request, channel: Channel): boolean => {
      everSent ||= op === "input"
      if (held === undefined) return false
      const isHolders = field(params, "holder") === held.holder
      const relies = op === "input" ? isHolders : op === "act" && field(params, "input") !== "background"
      const lost = relies && channel !== held.channel
      if (lost || (op === "release" && isHolders)) held = undefined
      return lost
    },

    answered: ({ op, params }: Request, sentOn: Channel, result: unknown): void => {
      if (op !== "input") return
      const holder = field(params, "holder")
      if (field(result, "held") !== 0) held ??= { holder, channel: sentOn }
      else if (holder === held?.holder) held = undefined
    },
  }
}
