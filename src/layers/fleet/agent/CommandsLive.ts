import { closeSync, existsSync, openSync, readSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { NO_SLICE, reportsOf, wordsOf } from "../../../domain/fleet/agent/allowList.ts"
import { sliceVariables } from "../../../domain/fleet/agent/command.ts"
import { CANCELLED_EARLY, merged } from "../../../domain/fleet/agent/envelope.ts"
import { withoutGoReplays } from "../../../domain/fleet/agent/goCache.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Commands } from "../../../services/fleet/agent/Commands.ts"
import { Spool } from "../../../services/fleet/agent/Spool.ts"
import { isBareName, variableName } from "../../findProgram.ts"
import { isFile } from "../../isFile.ts"
import { admit, refuse } from "./admit.ts"
import { filesLeftEarly } from "./filesLeftEarly.ts"
import { factsOf, withVariables } from "./machine.ts"
import { runCommand } from "./runCommand.ts"
import { spellItems, withPlainPaths } from "./spellItems.ts"

/** Such as a `pom.xml`, which naming it as the run's report must not get overwritten. */
const holdsOtherXml = (file: string) => {
  if (!isFile(file)) return false
  const [start, opened] = [Buffer.alloc(4096), openSync(file, "r")]
  readSync(opened, start)
  closeSync(opened)
  return /<(?!testsuite)[a-z]/i.test(/<[a-z]+/i.exec(start.toString("latin1"))?.[0] ?? "")
}

export const CommandsLive = Layer.effect(
  Commands,
  Effect.gen(function* () {
    const { config, project, env, profile } = yield* AgentMachine
    const spool = yield* Spool
    const allow = config.allow.map(wordsOf)

    return Commands.of({
      check: Effect.fn("Commands.check")(function* (argv, offer) {
        // A program that is named by its path may be among the files still to come, and so may an item.
        if (!isBareName(argv[0] ?? "")) return
        const slice = withPlainPaths(argv, offer ?? NO_SLICE, () => true)
        yield* admit(allow, { argv, slice, isReport: reportsOf(offer ?? NO_SLICE) }, { project, cwd: project, env })
      }),

      run: Effect.fn("Commands.run")(function* (job, template, { project, cwd }) {
        const { offer } = job
        const isOwn = template === offer.command_argv
        const slice = withPlainPaths(template, isOwn ? offer : NO_SLICE, (path) => existsSync(resolve(cwd, path)))
        const isReport = (path: string) => reportsOf(offer)(path) && !holdsOtherXml(resolve(cwd, path))
        const program = yield* admit(allow, { argv: template, slice, isReport }, { project, cwd, env })
        const wanted = yield* Effect.raceFirst(Effect.as(job.cancelled, false), Effect.as(job.confirmed, true))
        if (!wanted) return CANCELLED_EARLY
        const { argv, findings } = yield* spellItems(template, slice, cwd, env)
        yield* spool.started(offer, job.marker)
        // The program was found and admitted on the agent's own PATH, whatever the run sets.
        const runEnv = withVariables(env, { ...offer.env, ...sliceVariables(offer, profile.machine_name) })
        const GODEBUG = withoutGoReplays(runEnv[variableName(runEnv, "GODEBUG")], job.marker)
        const ran = yield* runCommand([program, ...argv.slice(1)], job, {
          cwd,
          env: withVariables(runEnv, { GODEBUG }),
          encoding: config.encoding,
          facts: factsOf(project),
        }).pipe(
          // Such as a line break for a `.cmd` file, or more arguments than the system takes.
          Effect.catch(({ message }) => refuse("COMMAND_NOT_STARTABLE", `Cannot start ${program}: ${message}.`)),
        )
        return merged(ran, findings, isOwn && filesLeftEarly(argv, ran, { project, cwd, env: runEnv }))
      }),
    })
  }),
)
