import * as Effect from "effect/Effect"

/** A command handler whose code loads only when the command runs, so that `--help` stays quick. */
export const lazily = <Input, A, E, R>(load: () => Promise<(input: Input) => Effect.Effect<A, E, R>>) => (input: Input) =>
  Effect.asVoid(Effect.flatMap(Effect.promise(load), (handle) => handle(input)))
