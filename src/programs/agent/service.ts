import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs"
import { homedir, userInfo } from "node:os"
import { dirname, join } from "node:path"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import type { AgentConfig } from "../../domain/fleet/agent/config.ts"
import { AgentStopped } from "../../domain/fleet/agent/errors.ts"
import { keptForService, lastingPath, servicePlan, type Step } from "../../domain/fleet/agent/servicePlan.ts"
import { sha256 } from "../../domain/sha256.ts"
import { runChild } from "../../layers/child.ts"
import { findOwnProgram } from "../../layers/findProgram.ts"
import { AgentMachineLive, agentStateFolder } from "../../layers/fleet/agent/AgentMachineLive.ts"
import { savePrivately, windowsSid } from "../../layers/fleet/agent/identity.ts"
import { RelayLinkLive } from "../../layers/fleet/agent/RelayLinkLive.ts"
import { claimStateFolder, inState } from "../../layers/fleet/agent/stateFolder.ts"
import { replaceFile } from "../../layers/replaceFile.ts"
import { AgentMachine } from "../../services/fleet/agent/AgentMachine.ts"
import { RelayLink } from "../../services/fleet/agent/RelayLink.ts"
import type { AgentFlags } from "../cli/commands/agent.ts"
import { version } from "../version.ts"
import { configFromFlags } from "./configFromFlags.ts"

const ONLINE_WITHIN_S = 30

const failed = (problem: string) =>
  new AgentStopped({ problem: `${problem.trim()}\nThe agent also runs under any supervisor of your own.` })

const runStep = Effect.fnUntraced(function* ({ argv: [name, ...args], ifFails = "" }: Step) {
  const program = findOwnProgram(name, process.env)
  if (program === undefined) return yield* failed(`${name} was not found.`)
  const ran = yield* Effect.mapError(runChild([program, ...args], { timeoutMs: 60_000 }), ({ message }) =>
    failed(message),
  )
  if (ran.exitCode !== 0)
    return yield* failed(`${[name, ...args].join(" ")} failed: ${String(ran.stderr).trim()}\n${ifFails}`)
})

const perform = (steps: ReadonlyArray<Step>) =>
  Effect.forEach(steps, (step) => (step.mayFail ? Effect.ignore(runStep(step)) : runStep(step)), { discard: true })

/** Each state folder has a service of its own, so one machine can serve several projects. */
const planFor = Effect.fnUntraced(function* (config: AgentConfig) {
  const state = agentStateFolder(config, process.env)
  const settingsFile = join(state, "service.json")
  const subcommand = process.argv[2] === "agent" ? ["agent"] : []
  const plan = servicePlan(process.platform, {
    name: `farhand-agent-${sha256(state).slice(0, 8)}`,
    state,
    home: homedir(),
    env: process.env,
    user: (yield* windowsSid) ?? String(process.getuid?.() ?? userInfo().username),
    argv: [
      lastingPath(process.execPath),
      lastingPath(realpathSync(process.argv[1]!)),
      ...subcommand,
      "--config",
      settingsFile,
    ],
  })
  return { ...plan, state, settingsFile }
})

/** Task Scheduler and launchd report a service as stopped while its agent is still ending its jobs. */
const agentLeft = (state: string) =>
  Effect.scoped(claimStateFolder(state)).pipe(
    Effect.retry({ schedule: Schedule.spaced(250), times: 60 }),
    Effect.ignore,
  )

const linesOf = (log: string) => (existsSync(log) ? readFileSync(log, "utf8").split("\n").filter(Boolean) : [])

/** A service has other rights than a terminal, so only its own log shows that it reaches the relay. */
export const comesOnline = Effect.fnUntraced(function* (log: string, since: string, diagnosis: string) {
  // Each line starts with its time.
  const logged = Effect.sync(() => linesOf(log).filter((line) => /^\d{4}-/.test(line) && line >= since))
  const isOnline = (lines: Array<string>) => lines.some((line) => line.includes(" is online at "))
  const lines = yield* Effect.repeat(logged, {
    until: isOnline,
    schedule: Schedule.spaced(250),
    times: 4 * ONLINE_WITHIN_S,
  })
  if (isOnline(lines)) return
  const last = lines.length > 0 ? `Its log ends: ${lines.at(-1)}` : `It wrote nothing to ${log}.`
  return yield* new AgentStopped({
    problem: `The service is installed, but did not come online within ${ONLINE_WITHIN_S} s. ${last}\n${diagnosis}`,
  })
})

export const install = Effect.fnUntraced(function* ({ dryRun, ...flags }: AgentFlags & { readonly dryRun: boolean }) {
  const config = yield* configFromFlags(flags)
  const plan = yield* planFor(config)
  if (dryRun) {
    return yield* Console.log([`${plan.file}:`, plan.text, ...plan.start.map(({ argv }) => argv.join(" "))].join("\n"))
  }

  const replacing = existsSync(plan.file)
  if (replacing) yield* Effect.andThen(perform(plan.stop), agentLeft(plan.state))
  // Pairing now shows a wrong code or address here, not in a log, and keeps the code out of the service's files.
  const settings = yield* Effect.gen(function* () {
    const { project, profile, relayUrl } = yield* AgentMachine
    const link = yield* RelayLink
    yield* Effect.catchTag(link.hello(profile), "LinkFailure", ({ code, message }) =>
      // The service that is being replaced may still count as online.
      code === "MACHINE_IN_USE"
        ? Effect.void
        : Effect.fail(new AgentStopped({ problem: `No link to ${link.url} (${message}), so nothing was installed.` })),
    )
    return {
      logFile: join(plan.state, "agent.log"),
      ...config,
      env: { ...keptForService(process.env, config.passEnv), ...config.env },
      pair: undefined,
      once: undefined,
      rabbit: relayUrl,
      project,
      state: plan.state,
    }
  }).pipe(
    Effect.provide(
      Layer.provideMerge(RelayLinkLive, AgentMachineLive(config, { env: process.env, version, log: console.error })),
    ),
    Effect.tapError(() => (replacing ? Effect.ignore(perform(plan.start)) : Effect.void)),
  )

  yield* savePrivately(plan.settingsFile, settings)
  yield* inState(plan.file, () => {
    mkdirSync(dirname(plan.file), { recursive: true })
    replaceFile(plan.file, Buffer.from(plan.text, plan.encoding))
  })
  const since = new Date().toISOString()
  yield* Effect.tapError(perform(plan.start), () =>
    Effect.andThen(
      Effect.ignore(perform(plan.remove)),
      Effect.sync(() => rmSync(plan.file)),
    ),
  )
  yield* comesOnline(settings.logFile, since, plan.diagnosis)
  yield* Console.error(
    `Installed and online, with its settings in ${plan.settingsFile} and its log in ${settings.logFile}. ${plan.advice}`,
  )
})

export const uninstall = Effect.fnUntraced(function* (flags: AgentFlags) {
  const plan = yield* planFor(yield* configFromFlags(flags))
  if (!existsSync(plan.file)) {
    return yield* new AgentStopped({
      problem: `No service is installed for ${plan.state}. Give the --state that it was installed with.`,
    })
  }
  yield* perform([...plan.stop, ...plan.remove])
  yield* inState(plan.file, () => [plan.file, plan.settingsFile].forEach((file) => rmSync(file, { force: true })))
  yield* Console.error(`Removed the service. This machine is still paired; its identity is in ${plan.state}.`)
})
