import { randomUUID } from "node:crypto"
import { fileURLToPath } from "node:url"
import { Effect, Exit, Layer, ManagedRuntime, Scope } from "effect"
import { spawnWindows, toWindowsPath, useRig, waitFor } from "../../../scripts/rig/index.ts"
import { linuxInfo, onLinuxNode, spawnLinux } from "../../../scripts/rig/linux/instance.ts"
import { framedStream } from "../../../src/layers/desktop/channels/stream.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { EngineLive } from "../../../src/layers/desktop/engine/EngineLive.ts"
import { helperClient } from "../../../src/layers/desktop/helperClient.ts"
import { Relay, RelayLive } from "../../../src/programs/relay/RelayLive.ts"
import { Desktop } from "../../../src/services/desktop/Desktop.ts"
import { Driver } from "../../../src/services/desktop/Driver.ts"

export const channelNames = ["forward", "sftp", "local", "relay"] as const
export const linuxChannelNames = ["sockets", "local", "relay"] as const

/** The command line that runs one of the project's source files under the rig's node.exe. */
export const onWindowsNode = (file: string, ...args: Array<string>) => [
  "node.exe",
  "--no-warnings",
  "--experimental-strip-types",
  toWindowsPath(fileURLToPath(new URL(`../../../${file}`, import.meta.url))),
  ...args,
]

/** Each starts one of the project's source files in that rig's desktop session. */
const spawnOn = {
  windows: (file, args, options?) => spawnWindows(onWindowsNode(file, ...args), options),
  linux: (file, args, options?, account?) => spawnLinux(onLinuxNode(file, ...args), options, account),
}
type System = keyof typeof spawnOn

/** The tools stay in this process, and the local channel runs in a Node on the rig. `kill` ends that one. */
const localChannel = (system: System) => {
  let child
  const open = Effect.gen(function* () {
    yield* Effect.acquireRelease(
      Effect.sync(
        () => (child = spawnOn[system]("test/rig/support/localChannel.ts", [], { stdio: ["pipe", "pipe", "inherit"] })),
      ),
      (running) => Effect.promise(running.stop),
    )
    const { exited } = child
    const { link, hello } = yield* framedStream(
      child.stdout,
      child.stdin,
      Effect.as(
        Effect.promise(() => exited),
        "its Node ended",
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
    kill: () => child?.stop(),
    close: () => Effect.runPromise(Scope.close(scope, Exit.void)),
  }
}

/** A relay in this process, and a real agent on the rig that is paired with it under the system's name. */
export const pairedAgent = async (system: System, flags = ["--desktop", "--desktop-system"], account?: string) => {
  const runtime = ManagedRuntime.make(RelayLive({ port: 0 }))
  const { url, operatorToken, pairingCode } = await runtime.runPromise(Relay)
  const options = ["--rabbit", url, "--name", system, "--state", `agent-${randomUUID()}`, ...flags]
  let agent
  const start = async (...more: Array<string>) => {
    agent = spawnOn[system]("src/programs/agent/main.ts", [...options, ...more], {}, account)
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
  }
  await start("--pair", await Effect.runPromise(pairingCode))
  const byDefault = Effect.map(Desktop, (live) => ({
    ...live,
    resolve: (choice) => live.resolve({ ...choice, host: choice?.host ?? system }),
  }))
  return {
    config: { fleet: { rabbitUrl: url, operatorToken } },
    desktop: Layer.provide(Layer.effect(Desktop, byDefault), DesktopLive),
    /** The function that it returns starts the agent again. */
    kill: () => agent.stop().then(() => () => start()),
    close: () => agent.stop().then(() => runtime.dispose()),
  }
}

export const pairedWindows = (flags?: Array<string>) => pairedAgent("windows", flags)

/** A `Desktop` Layer, and the config for it, whose default machine is that rig over that channel. Open it once for many tests. */
export const openChannel = async (
  name: (typeof channelNames | typeof linuxChannelNames)[number],
  system: System = "windows",
) => {
  const { config, ports } = system === "linux" ? linuxInfo() : await useRig()
  if (name === "local") return localChannel(system)
  if (name === "relay") return pairedAgent(system)
  const port = name === "sftp" ? ports.withoutForwarding : ports.standard
  return { desktop: DesktopLive, config: { ssh: { ...config.ssh, port } }, close: async () => {} }
}
