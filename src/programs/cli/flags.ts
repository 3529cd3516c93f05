import * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"

/** A flag whose absence is `undefined`. */
export const optionalFlag = <A>(flag: Flag.Flag<A>, description: string) =>
  flag.pipe(Flag.withDescription(description), Flag.optional, Flag.map(Option.getOrUndefined))

export const switchFlag = (name: string, description: string) =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))

export const configFlag = optionalFlag(
  Flag.String("config").pipe(Flag.withMetavar("FILE")),
  "YAML or JSON config (default: FARHAND_CONFIG, else config.yaml in the state folder)",
)

export const jsonFlag = switchFlag("json", "Print JSON on stdout")

export const hostArgument = Argument.String("HOST").pipe(
  Argument.withDescription("A configured or paired machine (default: the default one)"),
  Argument.optional,
  Argument.map(Option.getOrUndefined),
)
