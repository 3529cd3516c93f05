/** The envelopes round an operation, and the files by which a resident helper announces itself. See docs/helper-protocol.md. */
import * as Schema from "effect/Schema"
import type { DriverOp } from "./ops.ts"

export const protocolVersion = 2

/** `client` is random per client process, of letters and digits. `id` rises with each of its requests. */
export type ClientMessage =
  | {
      readonly client: string
      readonly id: number
      readonly op: DriverOp
      readonly params: unknown
      readonly timeoutMs: number
      /** Any other helper answers `notRun`. */
      readonly instance?: string | undefined
      /** Counts the client's channels. A request that arrives after one of a later channel is answered `notRun`. */
      readonly link?: number
    }
  /** Asks for the reply to a changing request that was sent to `instance`. */
  | { readonly client: string; readonly recall: number; readonly instance: string }
  | { readonly client: string; readonly cancel: number }

/** Holds one of `result`, `error` and `notRun`. `notRun` says that the request has not run, and now never will. */
export const Reply = Schema.Struct({
  id: Schema.Number,
  result: Schema.optionalKey(Schema.Unknown),
  error: Schema.optionalKey(Schema.Unknown),
  notRun: Schema.optionalKey(Schema.Literal(true)),
})
export type Reply = typeof Reply.Type

/** The helper's first frame. Over TCP it answers the client's `{nonce}` and carries `nonce` and `proof`. */
export const Hello = Schema.Struct({
  protocol: Schema.Literal(protocolVersion),
  instance: Schema.String,
  nonce: Schema.optionalKey(Schema.String),
  proof: Schema.optionalKey(Schema.String),
})
export type Hello = typeof Hello.Type

/** ready.json */
export const ReadyFile = Schema.Struct({
  protocol: Schema.Literal(protocolVersion),
  instance: Schema.String,
  processId: Schema.Number,
  sessionId: Schema.Number,
  port: Schema.Number,
  secret: Schema.String,
})
export type ReadyFile = typeof ReadyFile.Type

/** error.json; in stdio mode, a line on stderr after `FARHAND_ERROR `. */
export const StartFailure = Schema.Struct({
  reason: Schema.Literals(["constrained-language", "antivirus", "compile", "start"]),
  detail: Schema.String,
})
export type StartFailure = typeof StartFailure.Type
