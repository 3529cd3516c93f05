import { readFileSync } from "node:fs"
import { expect, onTestFinished } from "vitest"
import { embeddedRelay } from "./relay.ts"
import { Machine, sha256 } from "./wire.ts"

export const FORMAT_1 = readFileSync(new URL("../fixtures/format-1.sql", import.meta.url), "utf8")

/** Starts a relay on a database that holds the dump, and uses every kind of thing in it. */
export const checkFormat1 = async (options) => {
  const relay = await embeddedRelay({ ...options, keepDays: 36_500 })
  onTestFinished(relay.stop)
  const attach = (name) =>
    Object.assign(new Machine(relay.url, name, { machine_id: `machine-${name}` }), {
      token: `token-of-machine-${name}`,
    }).attach()
  const [a, b] = [await attach("a"), await attach("b")]
  expect(await relay.devices()).toMatchObject([{ machine_name: "a", labels: ["gpu"] }, { machine_name: "b" }])
  expect((await relay.ok("GET", "/v1/tasks")).tasks.map(({ status }) => status)).toEqual([
    "pending",
    "consistent",
    "divergent",
  ])
  expect((await relay.view("divergent")).run.leases.map(({ envelope }) => envelope.stdout_head)).toEqual([
    "41\n",
    "42\n",
  ])
  expect(await relay.ok("GET", "/v1/tasks/divergent/report?format=md")).toContain("41")
  expect(await a.ok("GET", `/v1/blobs/${sha256("artifact")}`)).toBe("artifact")

  await b.work()
  expect((await relay.verdict("open")).aggregate).toMatchObject({ status: "consistent", counts: { ok: 2 } })
  await relay.submit({ command_argv: ["test", "{items}"], items: ["short", "long"], target_machines: ["a"] })
  expect((await a.offer()).items).toEqual(["long"])
}
