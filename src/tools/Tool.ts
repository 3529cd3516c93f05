import type * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import type { Scope } from "effect/Scope"
import type { ImageRef } from "../domain/attachments.ts"
import type { Config } from "../domain/config/Config.ts"
import type { FarhandError, InvalidInput } from "../domain/errors.ts"
import type { Audit, AuditFacts } from "../services/Audit.ts"
import { type GateError, type GateServices, type Plan, changePipeline, readPipeline } from "./pipeline.ts"

type Codec = Schema.Codec<unknown, unknown>

export interface Declaration<I extends Codec, O extends Codec> {
  readonly name: string
  /** For the model. Bounds and defaults are added from the schema. */
  readonly description: string
  readonly input: I
  /** Its values must be plain JSON as they are: no transformations, classes or bytes. */
  readonly output: O
  /** All that a model sees of the result. */
  readonly render: (output: O["Type"]) => string
  /** The images to show after the text. */
  readonly images?: (output: O["Type"]) => ReadonlyArray<ImageRef>
  /** What the audit record keeps of the result. Never screen text or typed text. */
  readonly audit?: (output: O["Type"]) => AuditFacts
  /** Whether the tool exists under this config. Default: always. */
  readonly enabled?: (config: Config) => boolean
}

export interface Tool<I extends Codec, O extends Codec, E, R> extends Declaration<I, O> {
  /** Whether some call of it can change a machine. */
  readonly changes: boolean
  /** The whole pipeline as a typed program: decode, policy, approval, run, audit. */
  readonly run: (input: I["Encoded"]) => Effect.Effect<O["Type"], E, R>
}

// oxlint-disable-next-line typescript/no-explicit-any -- tools with any input and output go into one list
export type AnyTool<R = never> = Tool<any, any, FarhandError, R>

/** A tool that never changes a machine. */
export const readingTool = <I extends Codec, O extends Codec, E extends FarhandError, R>(
  declaration: Declaration<I, O> & { readonly read: (input: I["Type"]) => Effect.Effect<O["Type"], E, R> },
): Tool<I, O, E | InvalidInput, R | Audit> => ({
  ...declaration,
  changes: false,
  run: readPipeline(declaration, declaration.read),
})

/**
 * A tool that can change a machine. `plan` may read but changes nothing: it says what would change and
 * returns the program that does it, so what was approved is exactly what runs. Both share a scope, which ends with the call.
 */
export const changingTool = <
  I extends Codec,
  O extends Codec,
  E1 extends FarhandError,
  R1,
  E2 extends FarhandError,
  R2,
>(
  declaration: Declaration<I, O> & {
    readonly plan: (input: I["Type"]) => Effect.Effect<Plan<O["Type"], E2, R2>, E1, R1>
  },
): Tool<I, O, E1 | E2 | InvalidInput | GateError, Exclude<R1 | R2, Scope> | GateServices> => ({
  ...declaration,
  changes: true,
  run: changePipeline(declaration, declaration.plan),
})
