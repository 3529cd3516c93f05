import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { RelayDesktopRefused } from "../../../domain/desktop/connectionErrors.ts"
import type { Frame } from "../../../domain/desktop/protocol/frames.ts"

export class ChannelBroken extends Data.TaggedError("ChannelBroken")<{
  readonly reason: string
  /** Set when the frame is known not to have been taken by the helper. */
  readonly undelivered?: boolean
}> {}

/** One open way to one helper. It belongs to a Scope, repeats nothing, and once broken stays broken. */
export interface Channel {
  readonly kind: "forward" | "sftp" | "stdio" | "relay" | "sockets"
  /** Which run of the helper is at the other end. */
  readonly instance: string
  /** Sends a frame and waits for the reply that carries `id`. A refusal means that it was not passed on. */
  readonly exchange: (id: number, frame: Buffer) => Effect.Effect<Frame, ChannelBroken | RelayDesktopRefused>
  /** Sends a frame that has no reply, if it can. */
  readonly post: (frame: Buffer) => Effect.Effect<void>
  readonly isOpen: () => boolean
}
