import * as Schema from "effect/Schema"
import { intBetween, optional, unlisted } from "../config/fields.ts"

/** A desktop that `Desktop.resolve` has accepted. It holds no secret and may be stored as JSON. */
export const Host = Schema.Struct({
  /** Equal only for the same machine, account and credentials. */
  id: Schema.String,
  /** For people, such as `office (ann@10.0.0.5)`. */
  label: Schema.String,
  /** What `host` takes to name it again, in this process or another. A per-call `ssh` target has none. */
  name: Schema.optionalKey(Schema.String),
})
export type Host = typeof Host.Type

/** One entry of `Desktop.hosts`. */
export interface ListedHost {
  readonly name: string
  readonly label: string
  readonly kind: "local" | "ssh"
  /** Whether a call that names no host goes here. */
  readonly isDefault: boolean
  /** `w2m_run` may name it in `ssh`. */
  readonly allowCommands?: boolean
}

const CallSsh = Schema.Struct({
  host: Schema.NonEmptyString,
  port: Schema.optionalKey(intBetween(1, 65_535)),
  user: Schema.NonEmptyString,
  password: Schema.optionalKey(Schema.String),
  privateKeyPath: Schema.optionalKey(Schema.String),
  passphrase: Schema.optionalKey(Schema.String),
})
export type CallSsh = typeof CallSsh.Type

/** Spread into the input of every tool that picks its own machine. */
export const hostFields = {
  host: Schema.optionalKey(Schema.String),
  ssh: optional(unlisted(CallSsh), "A machine that is not configured; needs approval."),
}

export interface HostChoice {
  readonly host?: string | undefined
  readonly ssh?: CallSsh | undefined
}
