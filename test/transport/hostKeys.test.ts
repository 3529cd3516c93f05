import { createHmac } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { TestClock } from "effect/testing"
import { expect, it } from "vitest"
import { liveDesktop, userWith } from "./support/client.ts"
import { newKey, standInMachine } from "./support/standInMachine.ts"

const unpinned = ({ ssh: { hostKey: _, ...ssh } }, more = {}) => ({ ssh: { ...ssh, ...more } })
const nameOf = (machine) => `[127.0.0.1]:${machine.port}`

it("asks about an unknown key with its fingerprint, then remembers it", async () => {
  const machine = await standInMachine()
  const first = liveDesktop(unpinned(machine))
  await first.request("ping")
  expect(first.asked).toMatchObject([
    { machine: `ann@127.0.0.1:${machine.port}`, act: expect.stringContaining(machine.ssh.hostKey) },
  ])
  expect(readFileSync(join(first.home, "known_hosts"), "utf8")).toMatch(
    /^\[127\.0\.0\.1\]:\d+ ecdsa-sha2-nistp256 AAAA\S+\n$/,
  )

  const later = liveDesktop(unpinned(machine), { home: first.home, answer: false })
  await later.request("ping")
  expect(later.asked).toEqual([])
})

it("sends no credential and remembers nothing after a no, even with approvals off", async () => {
  const machine = await standInMachine()
  const desktop = liveDesktop({ ...unpinned(machine), requireApproval: false }, { answer: false })
  expect((await desktop.failure("ping"))._tag).toBe("ApprovalDenied")
  expect(machine.offered).toEqual([])
  expect(existsSync(join(desktop.home, "known_hosts"))).toBe(false)
})

it("lets the person take longer than the connect timeout", async () => {
  const machine = await standInMachine()
  const desktop = liveDesktop(unpinned(machine), { answer: () => Effect.as(TestClock.adjust("1 hour"), true) })
  await desktop.runtime.runPromise(Effect.provide(desktop.program("ping"), TestClock.layer()))
  expect([machine.ran(), machine.connections]).toEqual([["ping"], 2])
})

it("asks once for calls that arrive together", async () => {
  const machine = await standInMachine()
  const desktop = liveDesktop(unpinned(machine))
  await Promise.all([desktop.request("ping"), desktop.request("ping"), desktop.request("ping")])
  expect([desktop.asked.length, machine.commands.length]).toEqual([1, 1])
})

it.each([
  ["a pinned fingerprint", () => [{ hostKey: newKey().fingerprint }, ""], "the hostKey setting"],
  ["a pinned key line", () => [{ hostKey: `${newKey().line} ann@pc` }, ""], "the hostKey setting"],
  ["known_hosts", (name) => [{}, `# mine\n${name} ${newKey().line}`], "known_hosts line 2"],
  [
    "known_hosts, not strict",
    (name) => [{ strictHostKeyChecking: false }, `${name} ${newKey().line}`],
    "known_hosts line 1",
  ],
  ["a key of another type", (name) => [{}, `${name} ${newKey("secp384r1").line}`], "known_hosts line 1"],
])("refuses a key that differs from %s, without asking or logging in", async (_, arrange, recordedIn) => {
  const machine = await standInMachine()
  const [ssh, known_hosts] = arrange(nameOf(machine))
  const desktop = liveDesktop(unpinned(machine, ssh), { env: userWith({ known_hosts }) })
  const error = await desktop.failure("ping")
  expect(error).toMatchObject({
    _tag: "HostKeyChanged",
    fingerprint: machine.ssh.hostKey,
    recordedIn: expect.stringContaining(recordedIn),
  })
  expect([desktop.asked, machine.offered]).toEqual([[], []])
})

it("refuses a revoked key even when it is pinned", async () => {
  const key = newKey()
  const machine = await standInMachine({ hostKeys: [key] })
  const desktop = liveDesktop({ ssh: machine.ssh }, { env: userWith({ known_hosts: `@revoked * ${key.line}` }) })
  expect((await desktop.failure("ping")).message).toContain("which is revoked")
  expect(machine.offered).toEqual([])
})

it("finds the key on record when the host prefers another of its keys", async () => {
  const second = newKey("secp521r1")
  const machine = await standInMachine({ hostKeys: [newKey(), second] })
  const salt = Buffer.alloc(20, 7)
  const hashed = `|1|${salt.toString("base64")}|${createHmac("sha1", salt).update(nameOf(machine)).digest("base64")}`
  await liveDesktop(unpinned(machine), {
    env: userWith({ known_hosts: `${hashed} ${second.line}` }),
    answer: false,
  }).request("ping")
  await liveDesktop(unpinned(machine, { hostKey: second.fingerprint }), { answer: false }).request("ping")
  await liveDesktop(unpinned(machine, { hostKey: second.line }), { answer: false }).request("ping")
  expect(machine.ran()).toHaveLength(3)
})

it("reads knownHostsPath in place of the user's file, and says when it is missing", async () => {
  const key = newKey()
  const machine = await standInMachine({ hostKeys: [key] })
  const env = userWith({
    known_hosts: `${nameOf(machine)} ${newKey().line}`,
    team: `\uFEFF${nameOf(machine)} ${key.line}\r\n`,
  })
  await liveDesktop(unpinned(machine, { knownHostsPath: "~/.ssh/team" }), { env, answer: false }).request("ping")
  const error = await liveDesktop(unpinned(machine, { knownHostsPath: "~/.ssh/taem" }), { env }).failure("ping")
  expect(error.message).toMatch(/taem does not exist/)
})

it("remembers a new key without a question when strictHostKeyChecking is off", async () => {
  const machine = await standInMachine()
  const desktop = liveDesktop(unpinned(machine, { strictHostKeyChecking: false }), { answer: false })
  await desktop.request("ping")
  expect(readFileSync(join(desktop.home, "known_hosts"), "utf8")).toContain(nameOf(machine))
})
