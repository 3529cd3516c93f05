import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { wordsOf } from "../../../domain/fleet/agent/allowList.ts"
import { sliceVariables } from "../../../domain/fleet/agent/command.ts"
import { CANCELLED_EARLY } from "../../../domain/fleet/agent/envelope.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Commands } from "../../../services/fleet/agent/Commands.ts"
import { Spool } from "../../../services/fleet/agent/Spool.ts"
import { isBareName } from "../../findProgram.ts"
import { admit, refuse } from "./admit.ts"
import { runCommand } from "./runCommand.ts"

export const CommandsLive = Layer.effect(
  Commands,
  Effect.gen(function* () {
    const { config, project, env, profile } = yield* AgentMachine
    const spool = yield* Spool
    const allow = config.allow.map(wordsOf)

    return Commands.of({
      check: Effect.fn("Commands.check")(function* (argv) {
        // A program that is named by its path may be among the files still to come.
        if (isBareName(argv[0] ?? "")) yield* admit(allow, argv, { project, cwd: project, env })
      }),

      run: Effect.fn("Commands.run")(function* (job, argv, { project, cwd }) {
        const { program, args } = yield* admit(allow, argv, { project, cwd, env })
        const wanted = yield* Effect.raceFirst(Effect.as(job.cancelled, false), Effect.as(job.confirmed, true))
        if (!wanted) return CANCELLED_EARLY
        yield* spool.started(job.offer, job.marker)
        const variables = { ...env, ...sliceVariables(job.offer, profile.machine_name) }
        return yield* runCommand([program, ...args], job, { cwd, env: variables, encoding: config.encoding }).pipe(
          // Such as a line break for a `.cmd` file, or more arguments than the system takes.
          Effect.catch(({ message }) => refuse("COMMAND_NOT_STARTABLE", `Cannot start ${program}: ${message}.`)),
        )
      }),
    })
  }),
)
