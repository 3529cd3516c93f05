import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { AuditUnwritable } from "../domain/errors.ts"

export type AuditFacts = Readonly<Record<string, string | number | boolean | null | undefined>>

export interface AuditRecord {
  /** Shared by the `started` record of a change and the record of how it ended. */
  readonly call: string
  readonly conversation: string
  readonly tool: string
  readonly outcome: "started" | "ok" | "error" | "cancelled"
  readonly machine?: string
  readonly act?: string
  readonly approved?: "approval" | "grant" | "allowlist" | "none"
  /** The id of the grant that covered it, or that it gave. */
  readonly grant?: string
  /** The error's code. */
  readonly error?: string
  readonly facts?: AuditFacts | undefined
}

export class Audit extends Context.Service<
  Audit,
  { readonly record: (record: AuditRecord) => Effect.Effect<void, AuditUnwritable> }
>()("dsh-farhand/Audit") {}
