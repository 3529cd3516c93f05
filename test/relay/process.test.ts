import { execFile } from "node:child_process"
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { scratchFolder } from "../support/core.ts"
import { embeddedRelay, RELAY_MAIN, relayProcess } from "./support/relay.ts"
import { Machine } from "./support/wire.ts"

const start = async (...args) => {
  const relay = await relayProcess(...args)
  onTestFinished(() => relay.stop())
  return relay
}

const failure = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [RELAY_MAIN, ...args], (error, stdout, stderr) =>
      resolve({ code: error?.code, stdout, stderr }),
    ),
  )

it("prints its address and each new pairing code, keeps the token to itself, and stops cleanly", async () => {
  const state = join(scratchFolder(), "new folder")
  const relay = await start(state, ["--pairing-code", "PAIR-MYOWN123"], {
    env: { W2M_OPERATOR_TOKEN: "from-the-environment" },
  })
  expect(relay.listening).toEqual({
    event: "listening",
    url: `http://127.0.0.1:${relay.listening.port}`,
    host: "127.0.0.1",
    port: expect.any(Number),
    stateDir: state,
    pairingCode: "PAIR-MYOWN123",
    protocolVersion: 1,
  })
  expect([relay.token, readFileSync(join(state, "relay-url.txt"), "utf8")]).toEqual([
    "from-the-environment",
    `${relay.url}\n`,
  ])
  let { pairingCode } = relay.listening
  for (const machine of ["a", "b"].map((name) => new Machine(relay.url, name))) {
    machine.token = (
      await machine.ok("POST", "/v1/pair", { ...machine.profile, pairing_code: pairingCode })
    ).device_token
    await machine.attach()
    ;({ pairingCode } = await relay.nextLine())
  }

  const second = await failure("--port", "0", "--state", state)
  expect(second).toEqual({ code: 3, stdout: "", stderr: expect.stringContaining("another relay is using") })
  expect(await relay.devices()).toMatchObject([{ online: true }, { online: true }])
  // Windows has neither modes nor signals.
  if (process.platform === "win32") return
  const openToOthers = readdirSync(state).filter((name) => statSync(join(state, name)).mode & 0o077)
  expect(openToOthers.filter((name) => name !== "relay-url.txt")).toEqual([])
  expect([await relay.stop("SIGTERM"), relay.stderr()]).toEqual([0, ""])
})

it("loses nothing and counts nothing twice when it is killed after each step", async () => {
  const state = scratchFolder()
  let relay = await start(state)
  const { token } = relay
  const [a, b] = [await relay.join("a"), await relay.join("b")]
  const spareCode = await relay.code()
  const killAndRestart = async () => {
    const lastSeq = a.stream.events.at(-1).seq
    await relay.stop("SIGKILL")
    relay = await start(state)
    expect((await relay.devices()).map(({ online }) => online)).toEqual([false, false])
    for (const machine of [a, b]) await Object.assign(machine, { url: relay.url }).attach()
    expect(a.stream.events[0].seq).toBeGreaterThan(lastSeq)
  }

  const { task_id } = await relay.submit()
  await killAndRestart()
  const offer = await a.offer()
  await a.beat(offer)
  await killAndRestart()
  await a.report(offer)
  expect(a.stream.of("task.offer")).toEqual([])
  await killAndRestart()
  expect(await a.report(offer)).toMatchObject({ deduped: true })
  await b.work()
  const given = await relay.verdict(task_id)
  await killAndRestart()

  expect(await relay.view(task_id)).toEqual(given)
  expect(given.aggregate).toMatchObject({ status: "consistent", counts: { ok: 2 } })
  expect(relay.token).toBe(token)
  const late = new Machine(relay.url, "late")
  await late.ok("POST", "/v1/pair", { ...late.profile, pairing_code: spareCode })
})

it("exits with 2 on flags that do not fit", async () => {
  const replies = await Promise.all([failure("--tls-cert", "cert.pem"), failure("--port", "70000")])
  expect(replies).toMatchObject([
    { code: 2, stderr: expect.stringContaining("go together") },
    { code: 2, stderr: expect.stringContaining("65535") },
  ])
})

it("says why it cannot start, and leaves a damaged database alone", async () => {
  const taken = await embeddedRelay()
  onTestFinished(taken.stop)
  await expect(embeddedRelay({ port: taken.port })).rejects.toThrow(/EADDRINUSE.*Choose another --port/)
  await expect(embeddedRelay({ tls: { cert: "missing.pem", key: "missing.pem" } })).rejects.toThrow(
    /--tls-cert.*missing\.pem/,
  )
  await expect(embeddedRelay({ operatorToken: "" })).rejects.toThrow("8 to 512")
  const state = scratchFolder()
  const damaged = "not a database\n".repeat(100)
  writeFileSync(join(state, "relay.db"), damaged)
  await expect(embeddedRelay({ state })).rejects.toThrow(/relay\.db cannot be opened.*backup/)
  expect(readFileSync(join(state, "relay.db"), "utf8")).toBe(damaged)
  await expect(embeddedRelay({ state: join(state, "relay.db") })).rejects.toThrow("--state folder")
})

it("reads a token file as Notepad saves it, and writes no database with persist off", async () => {
  const state = scratchFolder()
  writeFileSync(join(state, "operator-token.txt"), "\uFEFFmy-own-token\r\n\r\n")
  const relay = await embeddedRelay({ state, persist: false })
  onTestFinished(relay.stop)
  expect([relay.token, readdirSync(state).toSorted()]).toEqual([
    "my-own-token",
    ["operator-token.txt", "relay-url.txt"],
  ])
})
