import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { InvalidConfig } from "../../../domain/errors.ts"
import { wordsOf } from "../../../domain/fleet/agent/allowList.ts"
import type { AgentConfig } from "../../../domain/fleet/agent/config.ts"
import { relayBaseUrl } from "../../../domain/fleet/relayUrl.ts"
import { Feature, type Profile } from "../../../domain/fleet/wire/device.ts"
import { AnchorVerifier } from "../../../services/fleet/AnchorVerifier.ts"
import { SettingsLive, stateFolder } from "../../SettingsLive.ts"
import { type Env, onWindows } from "../findProgram.ts"
import { AnchorVerifierGit } from "../git/AnchorVerifierGit.ts"
import { syncTree } from "../git/syncTree.ts"
import { realPath } from "./admit.ts"
import { identityFile, readIdentity, w2mIdentityFile } from "./identity.ts"
import {
  commandEnvironment,
  defaultName,
  isWritable,
  platformOf,
  probeFileSystem,
  toolVersions,
  USUAL_TOOLS,
} from "./machine.ts"
import { type Credentials, pairing } from "./pairing.ts"
import { relayLink } from "./relayLink.ts"
import { openSpool } from "./spool.ts"
import { claimStateFolder, inState } from "./stateFolder.ts"
import type { Worker } from "./Worker.ts"

export interface AgentHost {
  readonly env: Env
  readonly version: string
  readonly log: (line: string) => void
  /** Default: the machine's own git. */
  readonly anchors?: Layer.Layer<AnchorVerifier>
}

export const agentStateFolder = (config: AgentConfig, env: Env) =>
  resolve(config.state ?? join(stateFolder(env), "agent"))

const invalid = (problem: string) => new InvalidConfig({ problem })

const Greeted = Schema.Struct({ heartbeat_ms: Schema.Natural })

/** Claims the state folder and looks the machine over. It does not dial the relay; `greet` does. */
export const openAgent = Effect.fnUntraced(function* (config: AgentConfig, { env, version, log, anchors }: AgentHost) {
  const project = realPath(config.project)
  if (project === undefined)
    return yield* invalid(`the project folder ${config.project} does not exist. Check --project.`)
  if (config.desktopSystem && !config.desktop) return yield* invalid("--desktop-system adds to --desktop. Give both.")
  if (config.desktop && !onWindows) return yield* invalid("--desktop works only on Windows.")

  const folder = agentStateFolder(config, env)
  const identity = yield* readIdentity([
    identityFile(folder),
    ...(config.state === undefined ? [w2mIdentityFile(env)] : []),
  ])
  const address = config.rabbit || env.W2M_RABBIT_URL || identity?.rabbit_url
  if (!address) return yield* invalid("no relay is named. Give --rabbit URL, or set W2M_RABBIT_URL.")
  const url = yield* Effect.mapError(Effect.fromResult(relayBaseUrl(address, config.insecure)), invalid)
  const state = yield* claimStateFolder(folder)

  const allow = config.allow.map(wordsOf)
  const commandEnv = commandEnvironment(env, config.passEnv)
  const versions = toolVersions(commandEnv, state, allow)
  const abilities = yield* inState(state, () => probeFileSystem(state))
  const capsNow = Effect.map(versions(USUAL_TOOLS), (tools) => ({
    ...abilities,
    writable: isWritable(project),
    ...tools,
  }))
  const profile: Profile = {
    machine_name: config.name ?? identity?.machine_name ?? defaultName(),
    platform: platformOf(env),
    caps: yield* capsNow,
    labels: config.labels,
    features: [
      Feature.extended,
      ...(config.acceptSync ? [Feature.sync] : []),
      ...(config.desktop ? [Feature.desktop] : []),
      ...(config.desktopSystem ? ["desktop-system"] : []),
    ],
    slots: config.slots,
    agent_version: version,
  }

  const credentials: Credentials = { identity }
  const link = yield* relayLink(url, () => credentials.identity?.device_token ?? null)
  const ownGit = Layer.provide(AnchorVerifierGit, SettingsLive({}, { ...env, FARHAND_HOME: state }))
  const verifier = yield* Effect.provide(AnchorVerifier, anchors ?? ownGit, { local: true })
  const sync = syncTree(state, project, env, abilities)
  const worker: Worker = {
    config,
    project,
    state,
    allow,
    env: commandEnv,
    profile,
    versions,
    verifier,
    sync,
    link,
    spool: yield* openSpool(state),
    log,
  }

  const withToken = pairing(
    link,
    state,
    credentials,
    profile,
    config.pair ? Redacted.value(config.pair) : env.W2M_PAIRING_CODE,
  )
  /** Pairs if need be and says what this machine has now. A W2M relay has no such route, and gives undefined. */
  const greet = withToken(
    Effect.gen(function* () {
      const caps = yield* capsNow
      const haves = config.acceptSync && { sync_has: yield* Effect.andThen(sync.survey, sync.haves) }
      return yield* Effect.catchIf(
        link.post("/v1/hello", { ...profile, caps, ...haves }, Greeted),
        ({ status }) => status === 404,
        () => Effect.undefined,
      )
    }),
  )

  return { worker, greet, withToken, identity: () => credentials.identity! }
})
