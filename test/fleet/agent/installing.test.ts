import { chmodSync, cpSync, existsSync, readdirSync } from "node:fs"
import { delimiter, join } from "node:path"
import { Effect, Fiber } from "effect"
import * as Xml from "effect/encoding/Xml"
import { TestClock } from "effect/testing"
import { describe, expect, it } from "vitest"
import { lastingPath, servicePlan } from "../../../src/domain/fleet/agent/servicePlan.ts"
import { envelopeHash } from "../../../src/domain/fleet/wire/hashes.ts"
import { findOwnProgram } from "../../../src/layers/findProgram.ts"
import { readIdentity } from "../../../src/layers/fleet/agent/identity.ts"
import { keepAwake } from "../../../src/layers/fleet/agent/keepAwake.ts"
import { openSpool } from "../../../src/layers/fleet/agent/SpoolLive.ts"
import { configFromFlags } from "../../../src/programs/agent/configFromFlags.ts"
import { comesOnline } from "../../../src/programs/agent/service.ts"
import { until } from "../../support/agents.ts"
import { scratchFolder } from "../../support/core.ts"
import { writeFiles } from "../../support/repositories.ts"
import { node, posix, textOf, world } from "./support.ts"

/** Puts shell scripts in place of the system's programs, and gives a PATH that finds only them under those names. */
const standIns = (folder, scripts) => {
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(folder, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` })
    chmodSync(join(folder, "bin", name), 0o755)
  }
  return join(folder, "bin") + delimiter + process.env.PATH
}

describe("the config file", () => {
  const read = (text, flags = {}) => {
    const folder = scratchFolder()
    writeFiles(folder, { "agent.yaml": text, "app/x": "" })
    return Effect.runPromise(configFromFlags({ config: join(folder, "agent.yaml"), ...flags })).then((config) => ({
      config,
      folder,
    }))
  }

  it("is read with a BOM, CRLF and blank keys; flags add to its lists; paths are relative to it", async () => {
    const text =
      "\uFEFFproject: app\r\n\r\nname: file\r\nacceptSync: true\r\nlabels:\r\nallow:\r\n  - npm test\r\n  - [node, --test]\r\n"
    const { config, folder } = await read(text, {
      name: "flag",
      acceptSync: false,
      allow: ["git status"],
      allowedCommands: '["make"]',
    })
    expect(config).toMatchObject({
      project: join(folder, "app"),
      name: "flag",
      acceptSync: true,
      allow: ["npm test", ["node", "--test"], "git status", "make"],
    })
  })

  it("names what is wrong", async () => {
    await expect(read("alow: [node]")).rejects.toThrow('Did you mean "allow"')
    await expect(read("- node")).rejects.toThrow("keys and values")
    await expect(read("", { allowedCommands: "[node --test]" })).rejects.toThrow("Shells strip its quotes")
    await expect(read("", { allow: [" "] })).rejects.toThrow("a command")
    await expect(read("", { slots: 0 })).rejects.toThrow("slots")
  })
})

// Never regenerate these files: every later release must read them as they are.
it("reads the identity and the spool that version 1 wrote", async () => {
  const state = scratchFolder()
  cpSync(new URL("fixtures/state-1", import.meta.url), state, { recursive: true })
  expect(await Effect.runPromise(readIdentity([join(state, "device.json")]))).toMatchObject({
    version: 1,
    machine_name: "fixture",
    device_token: "0".repeat(48),
  })
  const spool = await Effect.runPromise(openSpool(state))
  const entries = (await Effect.runPromise(spool.unsent)).map(({ entry }) => entry)
  expect(entries.map(({ step }) => step).toSorted()).toEqual(["accepted", "finished", "started"])
  for (const entry of entries) expect(await Effect.runPromise(spool.find(entry.offer))).toEqual(entry)
  const { envelope, offer } = entries.find(({ step }) => step === "finished")
  expect(envelopeHash(envelope)).toBe(envelope.envelope_sha256)

  const name = readdirSync(join(state, "spool")).find((name) =>
    textOf(join(state, "spool", name)).includes('"finished"'),
  )
  writeFiles(state, { [`spool/${name}`]: '{"version":2}' })
  expect(await Effect.runPromise(spool.find(offer))).toBe("unreadable")
})

describe("the service", () => {
  const service = {
    name: "farhand-agent-1",
    state: "/s",
    home: "/h",
    env: { PATH: "/a b:/50%" },
    user: "501",
    argv: ["/n ode", "/a&b<.js", "$HOME/100%"],
  }

  it("keeps odd paths as text in each system's file", () => {
    expect(servicePlan("linux", service).text).toContain(
      'ExecStart="/n ode" "/a&b<.js" "$$HOME/100%%"\nEnvironment="PATH=/a b:/50%%"\n',
    )
    for (const platform of ["darwin", "win32"]) {
      const parsed = Xml.parse(servicePlan(platform, service).text.replace(/^\uFEFF?<\?.*\n/, ""))
      expect(JSON.stringify(parsed.success)).toContain("/a&b<.js")
    }
  })

  it("keeps what launchd's agent says before it has a log", () => {
    expect(servicePlan("darwin", service).text).toMatch(/StandardErrorPath<\/key><string>.s.\w/)
  })

  it("fails with the end of its log and the likely cause when it does not come online", async () => {
    const folder = scratchFolder()
    writeFiles(folder, { log: "2020-01-01 It is online at the relay\n2020-01-03 No link: EHOSTUNREACH\n" })
    const waiting = comesOnline(join(folder, "log"), "2020-01-02", servicePlan("darwin", service).diagnosis)
    const { message } = await Effect.runPromise(
      Effect.gen(function* () {
        const fiber = yield* Effect.forkChild(Effect.flip(waiting))
        yield* TestClock.adjust("10 minutes")
        return yield* Fiber.join(fiber)
      }).pipe(Effect.provide(TestClock.layer())),
    )
    expect(message).toMatch(/did not come online.*EHOSTUNREACH\n.*Local Network/)
  })

  it("starts Homebrew's Node by the path that outlasts an upgrade", () => {
    expect(lastingPath("/opt/homebrew/Cellar/node@24/24.1.0_1/bin/node")).toBe("/opt/homebrew/opt/node@24/bin/node")
  })

  it.runIf(process.platform === "linux")("names the likely cause when systemd cannot be reached", async () => {
    const { fleet, folder, project } = await world()
    const PATH = standIns(folder, { systemctl: "echo Failed to connect to bus >&2; exit 1" })
    const flags = ["--rabbit", fleet.relay.url, "--pair", await fleet.pairingCode(), "--project", project]
    const env = { PATH, HOME: join(folder, "user"), XDG_CONFIG_HOME: "" }
    const install = fleet.agentProcess(["install", ...flags, "--allow", "node"], env)
    expect(await install.exited).toBe(1)
    expect(install.said()).toMatch(/connect to bus\n.*no systemd user manager.*enable-linger/)
  })

  it.runIf(posix)("pairs, installs a definition that starts a working agent, and uninstalls", async () => {
    const { fleet, folder, project } = await world()
    const calls = join(folder, "calls")
    const record = `echo "$@" >> "${calls}"`
    const settings = join(folder, "home", "agent", "service.json")
    const env = {
      PATH: standIns(folder, { systemctl: record, launchctl: record }),
      HOME: join(folder, "user"),
      XDG_CONFIG_HOME: "",
      JAVA_HOME: "/opt/jdk",
      NPM_TOKEN: "passed",
      OTHER_TOKEN: "withheld",
    }
    const code = await fleet.pairingCode()
    const definitions = () =>
      readdirSync(env.HOME, { recursive: true }).filter((name) => /\.(service|plist)$/.test(name))

    const install = fleet.agentProcess(
      [
        "install",
        "--rabbit",
        fleet.relay.url,
        "--pair",
        code,
        "--project",
        project,
        "--allow",
        "node",
        "--pass-env",
        "NPM_TOKEN",
      ],
      env,
    )
    await until("the service manager is told", () =>
      /--user enable --now farhand-agent|bootstrap gui/.test(textOf(calls)),
    )
    expect(textOf(join(env.HOME, definitions()[0]))).toContain(settings)
    expect(textOf(settings)).not.toContain(code)
    expect(textOf(settings)).not.toContain("withheld")
    expect(install.said()).not.toContain("Installed")

    // As the service manager would: with none of the terminal's variables.
    fleet.agentProcess(["--config", settings])
    expect([await install.exited, install.said()]).toEqual([0, expect.stringContaining("Installed and online")])
    const seen = await fleet.run(node("console.log(process.env.JAVA_HOME, process.env.NPM_TOKEN)"))
    expect(seen).toMatchObject({ verdict: "consistent", stdout: { head: "/opt/jdk passed\n" } })

    expect(await fleet.agentProcess(["uninstall"], env).exited).toBe(0)
    expect([definitions(), existsSync(settings), existsSync(join(folder, "home", "agent", "device.json"))]).toEqual([
      [],
      false,
      true,
    ])
  })
})

it.runIf(posix)("takes no program of its own from a project's dependencies", () => {
  const folder = scratchFolder()
  const [dependencies, system] = [join(folder, "node_modules", ".bin"), join(folder, "bin")]
  writeFiles(folder, { "node_modules/.bin/git": "", "bin/git": "" })
  for (const where of [dependencies, system]) chmodSync(join(where, "git"), 0o755)
  expect(findOwnProgram("git", { PATH: [".", dependencies, system].join(delimiter) })).toBe(join(system, "git"))
})

it.runIf(posix)("holds off sleep while busy, and lets go after", async () => {
  const folder = scratchFolder()
  const log = join(folder, "log")
  const holder = `echo held >> "${log}"; cat; echo released >> "${log}"`
  const env = { PATH: standIns(folder, { "systemd-inhibit": holder, caffeinate: holder }) }
  let busy = true
  const logged = (text) => Effect.promise(() => until(text, () => textOf(log) === text))
  await Effect.runPromise(
    Effect.gen(function* () {
      const fiber = yield* Effect.forkChild(keepAwake(() => busy, env, folder))
      yield* TestClock.adjust("10 seconds")
      yield* logged("held\n")
      busy = false
      yield* TestClock.adjust("2 seconds")
      yield* logged("held\nreleased\n")
      yield* Fiber.interrupt(fiber)
    }).pipe(Effect.provide(TestClock.layer())),
  )
})
