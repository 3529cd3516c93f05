import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ConfigInput } from "../../../domain/config/Config.ts"
import type { FarhandError } from "../../../domain/errors.ts"
import type { RunStatus } from "../../../domain/fleet/Report.ts"
import { FleetLive } from "../../../layers/fleet/FleetLive.ts"
import { Caller } from "../../../services/Caller.ts"
import { AnySshHost } from "../../../services/fleet/SshFleet.ts"
import { CommandServices } from "../services.ts"
import type { FleetFlags } from "./flags.ts"

/** 1 and 2 also stand for an error and for bad arguments, as in every command. */
export const EXIT_CODES: Record<RunStatus | "timeout" | "refused", number> = {
  consistent: 0,
  "divergent-platform": 0,
  failed: 1,
  divergent: 3,
  partial: 4,
  unverifiable: 5,
  pending: 6,
  timeout: 6,
  refused: 77,
}

type Overrides = FleetFlags & { readonly project?: string | undefined; readonly quiet?: boolean }

const overriding =
  ({ rabbit, insecure, project }: Overrides) =>
  (written: ConfigInput): ConfigInput => ({
    ...written,
    // The person typed this very command.
    requireApproval: false,
    fleet: {
      ...written.fleet,
      ...(rabbit && { rabbitUrl: rabbit }),
      ...(insecure && { insecure }),
      ...(project && { projectDir: project }),
    },
  })

/** Gives a fleet command its services. */
export const withFleet = <A, E extends FarhandError, R>(program: Effect.Effect<A, E, R>, flags: Overrides) =>
  program.pipe(
    Effect.provide(Layer.provideMerge(FleetLive, CommandServices(flags.config, overriding(flags)))),
    Effect.provideService(AnySshHost, true),
    Effect.provideService(Caller, {
      conversation: "cli",
      readOnly: false,
      progress: (message) => (flags.quiet ? Effect.void : Console.error(message)),
    }),
  )

export const print = ({ json }: FleetFlags, data: unknown, text: string) =>
  Console.log(json ? JSON.stringify(data) : text)
