import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

/** A key that may be left out, for configs and tool inputs. The default shows in the generated reference. */
export const withDefault = <S extends Schema.Top>(schema: S, value: S["Encoded"], description: string) =>
  (schema.annotate({ description, default: value }) as S).pipe(Schema.withDecodingDefaultKey(Effect.succeed(value)))

/** A key that may be left out and has no default. */
export const optional = <S extends Schema.Top>(schema: S, description: string) =>
  // The JSON Schema of a secret is that of its encoded side, so the description must go there.
  Schema.optionalKey(
    (schema.ast.encoding ? Schema.annotateEncoded({ description })(schema) : schema.annotate({ description })) as S,
  )

export const UNLISTED = "x-unlisted"

/** A form of input that is accepted and documented, but that a model is not shown: each costs it tokens on every turn. */
export const unlisted = <S extends Schema.Top>(schema: S) => schema.annotate({ [UNLISTED]: true }) as S

export const intBetween = (minimum: number, maximum: number) => Schema.Int.check(Schema.isBetween({ minimum, maximum }))

/** The input of a tool without parameters. `Schema.Struct({})` would take any value but null. */
export const NoArguments = Schema.Record(
  Schema.String,
  Schema.Never.annotate({ message: "This tool takes no arguments" }),
)
