// The rig has no Windows git, so this is the whole agent with only its anchors faked. Its config is in AGENT_CONFIG.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { fakeCheckouts } from "../../../src/layers/fake/FakeCheckouts.ts"
import { AgentLive } from "../../../src/programs/agent/AgentLive.ts"

const config = JSON.parse(process.env.AGENT_CONFIG)
await Effect.runPromise(
  Layer.launch(AgentLive(config, { log: console.error, anchors: fakeCheckouts({ [config.project]: {} }).layer })),
)
