import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { FarhandError } from "../../domain/errors.ts"

const asJson = (error: unknown) => {
  const { _tag, code, message } = error as Partial<FarhandError>
  return JSON.stringify({ ok: false, error: { tag: _tag, code, message } })
}

/**
 * A command handler whose code loads only when the command runs, so that `--help` stays quick.
 * Under `--json`, its error is printed as JSON too.
 */
export const lazily =
  <Input, A, E, R>(load: () => Promise<(input: Input) => Effect.Effect<A, E, R>>) =>
  (input: Input) =>
    Effect.flatMap(Effect.promise(load), (handle) => handle(input)).pipe(
      Effect.tapError((error) =>
        Predicate.hasProperty(input, "json") && input.json ? Console.log(asJson(error)) : Effect.void,
      ),
      Effect.asVoid,
    )
