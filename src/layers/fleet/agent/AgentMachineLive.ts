import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidConfig } from "../../../domain/errors.ts"
import { wordsOf } from "../../../domain/fleet/agent/allowList.ts"
import { secretValues } from "../../../domain/fleet/agent/command.ts"
import type { AgentConfig } from "../../../domain/fleet/agent/config.ts"
import { relayBaseUrl } from "../../../domain/fleet/relayUrl.ts"
import { Feature, type Profile } from "../../../domain/fleet/wire/device.ts"
import { holdSecrets } from "../../../domain/secrets/held.ts"
import { redact, withoutDigests } from "../../../domain/secrets/redact.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { type Env, onWindows } from "../../findProgram.ts"
import { stateFolder } from "../../stateFolder.ts"
import { realPath } from "./admit.ts"
import { identityFile, readIdentity, w2mIdentityFile } from "./identity.ts"
import { commandEnvironment, defaultName, isWritable, platformOf, probeFileSystem, withVariables } from "./machine.ts"
import { claimStateFolder, inState } from "./stateFolder.ts"
import { toolVersions, USUAL_TOOLS } from "./toolVersions.ts"

export interface AgentHost {
  readonly env: Env
  readonly version: string
  readonly log: (line: string) => void
  /** SSH started it for one run. It then has no relay to dial and no checkout. */
  readonly forOneRun?: boolean
}

export const agentStateFolder = (config: AgentConfig, env: Env) =>
  resolve(config.state ?? join(stateFolder(env), "agent"))

const invalid = (problem: string) => new InvalidConfig({ problem })

const relayUrlOf = ({ rabbit, insecure }: AgentConfig, fallback: string | null | undefined) => {
  const address = rabbit || fallback
  return address
    ? Effect.mapError(Effect.fromResult(relayBaseUrl(address, insecure)), invalid)
    : Effect.fail(invalid("no relay is named. Give --rabbit URL, or set W2M_RABBIT_URL."))
}

const make = Effect.fnUntraced(function* (config: AgentConfig, host: AgentHost) {
  const ownEnv = withVariables(host.env, config.env)
  holdSecrets(secretValues(ownEnv))
  const log = (line: string) => host.log(withoutDigests(redact(line)))
  const project = realPath(config.project)
  if (project === undefined) {
    return yield* invalid(`the project folder ${config.project} does not exist. Check --project.`)
  }
  if (config.desktopSystem && !config.desktop) return yield* invalid("--desktop-system adds to --desktop. Give both.")
  if (config.desktop && !onWindows && process.platform !== "linux")
    return yield* invalid("--desktop works only on Windows and Linux.")

  const folder = agentStateFolder(config, ownEnv)
  const adopted = config.state === undefined ? [w2mIdentityFile(ownEnv)] : []
  const identity = yield* readIdentity([identityFile(folder), ...adopted])
  const { forOneRun = false } = host
  const relayUrl = forOneRun ? "" : yield* relayUrlOf(config, ownEnv.W2M_RABBIT_URL || identity?.rabbit_url)
  const state = yield* claimStateFolder(folder)

  const env = commandEnvironment(ownEnv, config.passEnv)
  const versions = toolVersions(
    env,
    state,
    config.allow.map(wordsOf),
    forOneRun ? join(state, "versions.json") : undefined,
  )
  const abilities = yield* inState(state, () => probeFileSystem(state))
  const currentCaps = Effect.map(versions(USUAL_TOOLS), (tools) => ({
    ...abilities,
    writable: isWritable(project),
    ...tools,
  }))
  const profile: Profile = {
    machine_name: config.name ?? identity?.machine_name ?? defaultName(),
    platform: platformOf(ownEnv),
    caps: yield* currentCaps,
    labels: config.labels,
    features: [
      Feature.extended,
      Feature.env,
      ...(config.acceptSync ? [Feature.sync] : []),
      ...(config.desktop ? [Feature.desktop] : []),
      ...(config.desktopSystem ? ["desktop-system"] : []),
    ],
    slots: config.slots,
    agent_version: host.version,
  }
  return {
    forOneRun,
    config,
    project,
    state,
    relayUrl,
    identity,
    env,
    ownEnv,
    abilities,
    profile,
    currentCaps,
    versions,
    log,
  }
})

/** Claims the state folder and looks the machine over. It does not dial the relay. */
export const AgentMachineLive = (config: AgentConfig, host: AgentHost) => Layer.effect(AgentMachine, make(config, host))
