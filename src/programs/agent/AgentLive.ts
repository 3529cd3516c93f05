import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { decodeStrictly } from "../../domain/decodeStrictly.ts"
import { InvalidConfig } from "../../domain/errors.ts"
import { AgentConfig, type AgentConfigInput } from "../../domain/fleet/agent/config.ts"
import type { AgentHost } from "../../layers/fleet/agent/openAgent.ts"
import { serve } from "../../layers/fleet/agent/serve.ts"
import { version } from "../version.ts"

/** A fleet agent that is online. */
export class Agent extends Context.Service<Agent, Effect.Success<ReturnType<typeof serve>>>()("dsh-farhand/Agent") {}

export const decodeAgentConfig = (input: unknown) =>
  Effect.mapError(Effect.fromResult(decodeStrictly(AgentConfig)(input)), (problem) => new InvalidConfig({ problem }))

/** An agent inside this process. Building it waits until the relay answers; closing it ends the commands that it runs. */
export const AgentLive = (config: AgentConfigInput, host: Partial<AgentHost> = {}) =>
  Layer.effect(
    Agent,
    Effect.flatMap(decodeAgentConfig(config), (decoded) =>
      serve(decoded, { env: process.env, log: () => {}, version, ...host }),
    ),
  )
