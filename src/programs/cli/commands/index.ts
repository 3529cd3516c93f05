import { agent } from "./agent.ts"
import { call } from "./call.ts"
import { doctor } from "./doctor.ts"
import { mcp } from "./mcp.ts"
import { relay } from "./relay.ts"
import { selftest } from "./selftest.ts"
import { tools } from "./tools.ts"
import { trust } from "./trust.ts"
import { uninstall } from "./uninstall.ts"
import { vma } from "./vma.ts"

export const commands = [
  tools,
  call,
  mcp,
  vma,
  doctor,
  trust,
  uninstall,
  selftest,
  relay,
  agent,
] as const
