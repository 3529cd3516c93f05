import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"

export type OutputEvent = Extract<RunEvent, { type: "output" }>

export type PeerMessage =
  | { readonly kind: "run"; readonly taskId: string }
  | { readonly kind: "output"; readonly taskId: string; readonly event: OutputEvent }
  | { readonly kind: "unpaired"; readonly machineId: string }
  | { readonly kind: "notice"; readonly machineId: string; readonly message: string }
  /** Messages were missed while the connection was down. */
  | { readonly kind: "gap" }

/** Wakes the other relays on the same database. A message can be lost; each relay's sweep makes up for that. */
export class Peers extends Context.Service<
  Peers,
  { readonly tell: (message: PeerMessage) => Effect.Effect<void>; readonly messages: Stream.Stream<PeerMessage> }
>()("dsh-farhand/Peers") {}
