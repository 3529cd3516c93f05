import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { AgentConfig } from "../../../domain/fleet/agent/config.ts"
import type { Identity } from "../../../domain/fleet/agent/stored.ts"
import type { Caps, Profile } from "../../../domain/fleet/wire/device.ts"
import type { Settings } from "../../Settings.ts"

export interface FileSystemCaps {
  readonly case_sensitive_fs: boolean
  readonly symlinks: boolean
  readonly exec_bit: boolean
}

/** The machine on which this agent runs, and how its owner set the agent up. */
export class AgentMachine extends Context.Service<
  AgentMachine,
  {
    readonly config: AgentConfig
    /** SSH started it for one run, so `project` and `relayUrl` mean nothing. */
    readonly forOneRun: boolean
    /** The real path of `--project`. */
    readonly project: string
    /** The real path of the state folder, which no other agent is using. */
    readonly state: string
    readonly relayUrl: string
    /** As it was stored when the agent started. */
    readonly identity: Identity | undefined
    /** What commands get. */
    readonly env: Settings["Service"]["env"]
    /** What the agent was started with. */
    readonly ownEnv: Settings["Service"]["env"]
    readonly abilities: FileSystemCaps
    /** As it was when the agent started. */
    readonly profile: Profile
    readonly currentCaps: Effect.Effect<Caps>
    /** Null for a tool that is missing. */
    readonly versions: (tools: ReadonlyArray<string>) => Effect.Effect<Record<string, string | null>>
    /** Hides secrets first. */
    readonly log: (line: string) => void
  }
>()("dsh-farhand/AgentMachine") {}
