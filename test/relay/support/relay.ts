import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { fileURLToPath } from "node:url"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { Relay, RelayLive } from "../../../src/programs/relay/RelayLive.ts"
import { Operator } from "./wire.ts"

export const RELAY_MAIN = fileURLToPath(new URL("../../../src/programs/relay/main.ts", import.meta.url))

/** A relay in this process, as its operator sees it. */
export const embeddedRelay = async (options = {}) => {
  const runtime = ManagedRuntime.make(RelayLive({ port: 0, ...options }))
  const { url, port, operatorToken } = await runtime.runPromise(Relay)
  return Object.assign(new Operator(url, operatorToken), { port, stop: () => runtime.dispose() })
}

/** `w2m-rabbit` as a process of its own. `nextLine` gives the JSON lines after the first. */
export const relayProcess = async (state, flags = [], { main = RELAY_MAIN, env = {} } = {}) => {
  const child = spawn(
    process.execPath,
    [main, "--json", "--state", state, ...(flags.includes("--port") ? [] : ["--port", "0"]), ...flags],
    { env: { ...process.env, W2M_OPERATOR_TOKEN: "", FARHAND_DATABASE_URL: "", ...env } },
  )
  let stderr = ""
  child.stderr.on("data", (text) => (stderr += text))
  const exited = once(child, "close")
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const nextLine = async () => {
    const { value } = await lines.next()
    if (value === undefined) throw new Error(`The relay left with ${(await exited)[0]}: ${stderr}`)
    return JSON.parse(value)
  }
  const listening = await nextLine()
  const stop = async (signal = "SIGKILL") => (child.kill(signal), (await exited)[0])
  const token = readFileSync(join(state, "operator-token.txt"), "utf8").trim()
  return Object.assign(new Operator(listening.url, token), {
    listening,
    nextLine,
    stop,
    pid: child.pid,
    stderr: () => stderr,
  })
}

/** The status and code of a reply, to compare in one go. */
export const refused = async (reply) => {
  const { status, body } = await reply
  return `${status} ${body.error?.code}`
}
