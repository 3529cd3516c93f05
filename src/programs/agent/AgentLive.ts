import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { decodeStrictly } from "../../domain/decodeStrictly.ts"
import { InvalidConfig } from "../../domain/errors.ts"
import { AgentConfig, type AgentConfigInput } from "../../domain/fleet/agent/config.ts"
import { type AgentHost, AgentMachineLive } from "../../layers/fleet/agent/AgentMachineLive.ts"
import { CommandsLive } from "../../layers/fleet/agent/CommandsLive.ts"
import { RelayLinkLive } from "../../layers/fleet/agent/RelayLinkLive.ts"
import { serve } from "../../layers/fleet/agent/serve.ts"
import { SpoolLive } from "../../layers/fleet/agent/SpoolLive.ts"
import { AgentAnchorsLive, WorkTreesLive } from "../../layers/fleet/workTrees/WorkTreesLive.ts"
import type { AnchorVerifier } from "../../services/fleet/AnchorVerifier.ts"
import { version } from "../version.ts"

/** A fleet agent that is online. */
export class Agent extends Context.Service<Agent, Effect.Success<typeof serve>>()("dsh-farhand/Agent") {}

export const decodeAgentConfig = (input: unknown) =>
  Effect.mapError(Effect.fromResult(decodeStrictly(AgentConfig)(input)), (problem) => new InvalidConfig({ problem }))

interface Host extends Partial<AgentHost> {
  /** Default: the machine's own git. */
  readonly anchors?: Layer.Layer<AnchorVerifier>
}

/** Fresh, so that two agents in one program share none of their services. */
export const agentLayer = (config: AgentConfig, { anchors, ...host }: Host) =>
  Layer.effect(Agent, serve).pipe(
    Layer.provide(WorkTreesLive),
    Layer.provide([CommandsLive, RelayLinkLive, anchors ?? AgentAnchorsLive]),
    Layer.provide(SpoolLive),
    Layer.provide(AgentMachineLive(config, { env: process.env, log: () => {}, version, ...host })),
    Layer.fresh,
  )

/** An agent inside this process. Building it waits until the relay answers; closing it ends the commands that it runs. */
export const AgentLive = (config: AgentConfigInput, host: Host = {}) =>
  Layer.unwrap(Effect.map(decodeAgentConfig(config), (decoded) => agentLayer(decoded, host)))
