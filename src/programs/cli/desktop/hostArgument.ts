import * as Argument from "effect/cli/Argument"

export const hostArgument = Argument.String("HOST").pipe(
  Argument.withDescription(
    "A name from `hosts`, `default`, a paired machine, a ~/.ssh/config alias or user@host[:port]",
  ),
)
