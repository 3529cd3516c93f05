import { randomUUID } from "node:crypto"
import { fileURLToPath } from "node:url"
import { Effect, Exit, Layer, ManagedRuntime, Scope } from "effect"
import { spawnWindows, toWindowsPath, useRig, waitFor } from "../../../scripts/rig/index.ts"
import { framedStream } from "../../../src/layers/desktop/channels/stream.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { EngineLive } from "../../../src/layers/desktop/engine/EngineLive.ts"
import { helperClient } from "../../../src/layers/desktop/helperClient.ts"
import { Relay, RelayLive } from "../../../src/programs/relay/RelayLive.ts"
import { Desktop } from "../../../src/services/desktop/Desktop.ts"
import { Driver } from "../../../src/services/desktop/Driver.ts"

export const channelNames = ["forward", "sftp", "local", "relay"] as const

/** The command line that runs one of the project's source files under the rig's node.exe. */
export const onWindowsNode = (file: string, ...args: Array<string>) => [
  "node.exe",
  "--no-warnings",
  "--experimental-strip-types",
  toWindowsPath(fileURLToPath(new URL(`../../../${file}`, import.meta.url))),
  ...args,
]

/** The tools stay in this process, and the channel and its helper run under node.exe. */
const localChannel = () => {
  const open = Effect.gen(function* () {
    const child = yield* Effect.acquireRelease(
      Effect.sync(() =>
        spawnWindows(onWindowsNode("test/rig/support/stdioOnWindows.ts"), { stdio: ["pipe", "pipe", "inherit"] }),
      ),
      (running) => Effect.promise(running.stop),
    )
    const { link, hello } = yield* framedStream(
      child.stdout,
      child.stdin,
      Effect.as(
        Effect.promise(() => child.exited),
        "node.exe ended",
      ),
    )
    return { ...link, kind: "stdio", instance: (yield* hello).instance }
  })
  const scope = Scope.makeUnsafe()
  const host = { id: "local", label: "this machine", name: "local" }
  const client = helperClient(host.label, open, scope)
  const driver = Layer.succeed(Driver, {
    resolve: () => Effect.succeed(host),
    request: (_host, op, params, { timeoutMs = 30_000, waitsMs = 0, bytes } = {}) =>
      client({ op, params, timeoutMs: timeoutMs + waitsMs, bytes }),
    hosts: Effect.succeed([{ ...host, kind: "local", isDefault: true }]),
  })
  return {
    desktop: Layer.provide(EngineLive, driver),
    config: {},
    close: () => Effect.runPromise(Scope.close(scope, Exit.void)),
  }
}

/** A relay in this process, and a real agent under node.exe that is paired with it as `windows`. */
export const pairedWindows = async (flags = ["--desktop", "--desktop-system"]) => {
  const runtime = ManagedRuntime.make(RelayLive({ port: 0 }))
  const { url, operatorToken, pairingCode } = await runtime.runPromise(Relay)
  const options = [
    "--rabbit",
    url,
    "--pair",
    await Effect.runPromise(pairingCode),
    "--name",
    "windows",
    "--state",
    `agent-${randomUUID()}`,
  ]
  const agent = spawnWindows(onWindowsNode("src/programs/agent/main.ts", ...options, ...flags))
  let said = ""
  for (const stream of [agent.stdout, agent.stderr]) stream.on("data", (text) => (said += text))
  await waitFor(
    "the agent to come online",
    () => {
      if (agent.exitCode !== null) throw new Error(`The agent left:\n${said}`)
      return said.includes("is online")
    },
    150_000,
  )
  return {
    config: { fleet: { rabbitUrl: url, operatorToken } },
    close: () => agent.stop().then(() => runtime.dispose()),
  }
}

const pairedByDefault = Layer.effect(
  Desktop,
  Effect.map(Desktop, (live) => ({ ...live, resolve: (choice) => live.resolve({ host: "windows", ...choice }) })),
)

/** A `Desktop` Layer, and the config for it, whose default machine is the rig over that channel. Open it once for many tests. */
export const openChannel = async (name: (typeof channelNames)[number]) => {
  const { config, ports } = await useRig()
  if (name === "local") return localChannel()
  if (name === "relay") return { ...(await pairedWindows()), desktop: Layer.provide(pairedByDefault, DesktopLive) }
  const port = name === "sftp" ? ports.withoutForwarding : ports.standard
  return { desktop: DesktopLive, config: { ssh: { ...config.ssh, port } }, close: async () => {} }
}
