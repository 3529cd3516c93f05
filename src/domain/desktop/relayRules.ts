/** What the client, the relay and the agent agree on to carry helper frames. See docs/windows-host.md. */
import type { DriverOp } from "./protocol/ops.ts"

/** The relay writes to each open response this often, so that proxies keep it and silence means a dead link. */
export const RELAY_PING_MS = 4_000
export const RELAY_SILENCE_MS = 3 * RELAY_PING_MS
/** The answer of a relay that does not hold the other end. Nothing was passed on, so the sender may try another. */
export const MISDIRECTED = 421
export const DESKTOP_SYSTEM_FEATURE = "desktop-system"

/** What `--desktop` alone offers. It lists the allowed, so that an operation added later starts out refused. */
const desktopOps: ReadonlySet<unknown> = new Set<DriverOp>([
  "ping",
  "status",
  "stats",
  "shutdown",
  "windows",
  "window",
  "displays",
  "pointer",
  "list",
  "find",
  "look",
  "readText",
  "readTable",
  "capture",
  "perform",
  "input",
  "release",
  "turn",
  "launch",
  "clipboardGet",
  "clipboardSet",
  "notify",
  "beep",
  "messageBox",
  "enableAccessibility",
])

export const needsSystemOptIn = (op: unknown): boolean => !desktopOps.has(op)
