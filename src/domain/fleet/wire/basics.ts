import * as Schema from "effect/Schema"

export const PROTOCOL_VERSION = 1
/** Rises when a task gains a key that must not be ignored, since an older relay drops what it does not know. */
export const RELAY_REVISION = 4

/** A relay pings every stream at least this often. */
export const PING_MS = 15_000

const MiB = 2 ** 20

/** What a relay refuses past. */
export const LIMITS = {
  bodyBytes: 16 * MiB,
  /** Room for the tests of a 64 MiB JUnit file from an agent that does not pack them. */
  resultBytes: 96 * MiB,
  slices: 10_000,
  items: 100_000,
  globs: 1000,
  retries: 10,
  slots: 256,
  roots: 256,
  timeoutMs: 24 * 3_600_000,
} as const

/** PostgreSQL cannot store NUL and no program can be given it as an argument. */
export const Text = Schema.String.check(Schema.isPattern(/^[^\0]*$/, { expected: "text without a NUL character" }))
export const NonEmptyText = Text.check(Schema.isMinLength(1))
export const Argv = Schema.Array(Text).check(Schema.isMinLength(1))
export const Name = Schema.String.check(
  Schema.isPattern(/^\P{Cc}{1,128}$/u, { expected: "1 to 128 characters, none of them a control character" }),
)
/** Safe in a URL and as part of a file name. */
export const Id = Schema.String.check(
  Schema.isPattern(/^[A-Za-z0-9][\w.-]{0,99}$/, { expected: "an id of up to 100 letters, digits, '_', '.' and '-'" }),
)
export const Sha256 = Schema.String.check(
  Schema.isPattern(/^[0-9a-f]{64}$/, { expected: "a SHA-256 in lowercase hex" }),
)
export const Strings = Schema.Array(Schema.String)
export const NullableString = Schema.NullOr(Schema.String)
/** RFC 3339, in UTC. */
export const Time = Schema.String

export const toTime = (epochMs: number): string => new Date(epochMs).toISOString()

/** A file whose bytes are a blob on the relay. `path` is relative to the project root, with `/`. */
export const BlobFile = Schema.Struct({
  path: Schema.String,
  sha256: Sha256,
  bytes: Schema.Natural,
  /** False when the file was hashed but could not be uploaded. */
  stored: Schema.optionalKey(Schema.Boolean),
})
export type BlobFile = typeof BlobFile.Type
