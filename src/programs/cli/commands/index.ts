import { agent } from "./agent.ts"
import { call } from "./call.ts"
import { cancel } from "./cancel.ts"
import { devices } from "./devices.ts"
import { doctor } from "./doctor.ts"
import { history } from "./history.ts"
import { init } from "./init.ts"
import { mcp } from "./mcp.ts"
import { pair } from "./pair.ts"
import { relay } from "./relay.ts"
import { report } from "./report.ts"
import { rerun } from "./rerun.ts"
import { revoke } from "./revoke.ts"
import { run } from "./run.ts"
import { selftest } from "./selftest.ts"
import { serveCalls } from "./serveCalls.ts"
import { tools } from "./tools.ts"
import { trust } from "./trust.ts"
import { uninstall } from "./uninstall.ts"
import { vma } from "./vma.ts"
import { watch } from "./watch.ts"

export const commands = [
  tools,
  call,
  mcp,
  vma,
  watch,
  doctor,
  trust,
  uninstall,
  selftest,
  relay,
  agent,
  init,
  run,
  rerun,
  report,
  history,
  cancel,
  devices,
  pair,
  revoke,
  serveCalls,
] as const
