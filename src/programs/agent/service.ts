import { execFile } from "node:child_process"
import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs"
import { homedir, userInfo } from "node:os"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { AgentConfig } from "../../domain/fleet/agent/config.ts"
import { AgentStopped } from "../../domain/fleet/agent/errors.ts"
import { servicePlan, type Step } from "../../domain/fleet/agent/servicePlan.ts"
import { sha256 } from "../../domain/sha256.ts"
import { windowsSid } from "../../layers/fleet/agent/identity.ts"
import { agentStateFolder, openAgent } from "../../layers/fleet/agent/openAgent.ts"
import { claimStateFolder, inState } from "../../layers/fleet/agent/stateFolder.ts"
import { replaceFile } from "../../layers/fleet/durableFile.ts"
import { onWindows } from "../../layers/fleet/findProgram.ts"
import type { AgentFlags } from "../cli/commands/agent.ts"
import { version } from "../version.ts"
import { configFromFlags } from "./configFromFlags.ts"

const output = ([program, ...args]: Step["argv"]) =>
  Effect.tryPromise({
    try: async () => {
      const running = promisify(execFile)(program, args, { windowsHide: true, timeout: 60_000 })
      running.child.stdin?.end()
      return (await running).stdout.trim()
    },
    catch: (error) =>
      new AgentStopped({
        problem: `${(error as Error).message.trim()}\nThe agent also runs under any supervisor of your own.`,
      }),
  })

const perform = (steps: ReadonlyArray<Step>) =>
  Effect.forEach(steps, ({ argv, mayFail }) => (mayFail ? Effect.ignore(output(argv)) : output(argv)), {
    discard: true,
  })

/** Each state folder has a service of its own, so one machine can serve several projects. */
const planFor = (config: AgentConfig) => {
  const state = agentStateFolder(config, process.env)
  const settingsFile = join(state, "service.json")
  const subcommand = process.argv[2] === "agent" ? ["agent"] : []
  const plan = servicePlan(process.platform, {
    name: `farhand-agent-${sha256(state).slice(0, 8)}`,
    state,
    home: homedir(),
    env: process.env,
    user: onWindows ? (windowsSid() ?? userInfo().username) : String(process.getuid?.()),
    argv: [process.execPath, realpathSync(process.argv[1]!), ...subcommand, "--config", settingsFile],
  })
  return { ...plan, state, settingsFile }
}

/** Task Scheduler and launchd report a service as stopped while its agent is still ending its jobs. */
const agentLeft = (state: string) =>
  Effect.scoped(claimStateFolder(state)).pipe(
    Effect.retry({ schedule: Schedule.spaced(250), times: 60 }),
    Effect.ignore,
  )

export const install = Effect.fnUntraced(function* ({ dryRun, ...flags }: AgentFlags & { readonly dryRun: boolean }) {
  const config = yield* configFromFlags(flags)
  const plan = planFor(config)
  if (dryRun) {
    return yield* Console.log([`${plan.file}:`, plan.text, ...plan.start.map(({ argv }) => argv.join(" "))].join("\n"))
  }

  const replacing = existsSync(plan.file)
  if (replacing) yield* Effect.andThen(perform(plan.stop), agentLeft(plan.state))
  // Pairing now shows a wrong code or address here, not in a log, and keeps the code out of the service's files.
  const settings = yield* Effect.gen(function* () {
    const {
      worker: { project, link },
      greet,
    } = yield* openAgent(config, { env: process.env, version, log: console.error })
    yield* Effect.catchTag(
      greet,
      "LinkFailure",
      ({ message }) => new AgentStopped({ problem: `No link to ${link.url} (${message}), so nothing was installed.` }),
    )
    return {
      logFile: join(plan.state, "agent.log"),
      ...config,
      pair: undefined,
      once: undefined,
      rabbit: link.url,
      project,
      state: plan.state,
    }
  }).pipe(
    Effect.scoped,
    Effect.tapError(() => (replacing ? Effect.ignore(perform(plan.start)) : Effect.void)),
  )

  yield* inState(plan.file, () => {
    replaceFile(plan.settingsFile, `${JSON.stringify(settings, null, 2)}\n`)
    mkdirSync(dirname(plan.file), { recursive: true })
    replaceFile(plan.file, Buffer.from(plan.text, plan.encoding))
  })
  yield* Effect.tapError(perform(plan.start), () =>
    Effect.andThen(
      Effect.ignore(perform(plan.remove)),
      Effect.sync(() => rmSync(plan.file)),
    ),
  )
  yield* Console.error(
    `Installed, with its settings in ${plan.settingsFile} and its log in ${settings.logFile}. ${plan.advice}`,
  )
})

export const uninstall = Effect.fnUntraced(function* (flags: AgentFlags) {
  const plan = planFor(yield* configFromFlags(flags))
  if (!existsSync(plan.file)) {
    return yield* new AgentStopped({
      problem: `No service is installed for ${plan.state}. Give the --state that it was installed with.`,
    })
  }
  yield* perform([...plan.stop, ...plan.remove])
  yield* inState(plan.file, () => [plan.file, plan.settingsFile].forEach((file) => rmSync(file, { force: true })))
  yield* Console.error(`Removed the service. This machine is still paired; its identity is in ${plan.state}.`)
})
