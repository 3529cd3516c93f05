import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

/** Decodes what a person or a model wrote. Unknown keys are refused; the failure is a text for that writer. */
export const decodeStrictly = <S extends Schema.ConstraintDecoder<unknown>>(schema: S) => {
  const decode = Schema.decodeUnknownResult(schema, { onExcessProperty: "error" })
  return (input: unknown): Result.Result<S["Type"], string> => Result.mapError(decode(input), (error) => error.message)
}
