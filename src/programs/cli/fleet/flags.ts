import * as Argument from "effect/cli/Argument"
import type * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { configFlag, jsonFlag, optionalFlag, switchFlag } from "../flags.ts"

export const textFlag = (name: string, metavar: string, description: string) =>
  optionalFlag(Flag.String(name).pipe(Flag.withMetavar(metavar)), description)

export const repeatedFlag = (name: string, metavar: string, description: string) =>
  Flag.String(name).pipe(Flag.withMetavar(metavar), Flag.withDescription(`${description}; repeatable`), Flag.atLeast(0))

/** The flags of every command that speaks to a relay as its operator. The token has none: other users can read an argv. */
export const fleetFlags = {
  rabbit: textFlag(
    "rabbit",
    "URL",
    "The relay (default: the config, W2M_RABBIT_URL, or one on this machine). Set its token in W2M_OPERATOR_TOKEN",
  ),
  insecure: switchFlag("insecure", "Allow plain HTTP to a relay beyond loopback"),
  config: configFlag,
  json: jsonFlag,
}
export type FleetFlags = Command.Command.Config.Infer<typeof fleetFlags>

export const runArgument = Argument.String("RUN").pipe(
  Argument.withDescription("A run's id, or `last` for this project's newest"),
  Argument.withDefault("last"),
)
