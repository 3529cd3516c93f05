import { agent } from "./agent.ts"
import { call } from "./call.ts"
import { mcp } from "./mcp.ts"
import { relay } from "./relay.ts"
import { selftest } from "./selftest.ts"
import { tools } from "./tools.ts"

export const commands = [
  tools,
  call,
  mcp,
  selftest,
  relay,
  agent,
] as const
