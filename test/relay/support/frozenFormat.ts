import { readFileSync } from "node:fs"
import { expect, onTestFinished } from "vitest"
import { embeddedRelay } from "./relay.ts"
import { Machine, sha256 } from "./wire.ts"

const dump = (format) => readFileSync(new URL(`../fixtures/format-${format}.sql`, import.meta.url), "utf8")

const openWithMachines = async (options) => {
  const relay = await embeddedRelay({ ...options, keepDays: 36_500 })
  onTestFinished(relay.stop)
  const attach = (name) =>
    Object.assign(new Machine(relay.url, name, { machine_id: `machine-${name}` }), {
      token: `token-of-machine-${name}`,
    }).attach()
  return { relay, attach }
}

const checkFormat1 = async (options) => {
  const { relay, attach } = await openWithMachines(options)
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

const checkFormat2 = async (options) => {
  const { relay, attach } = await openWithMachines(options)
  const [a, b] = [await attach("a"), await attach("b")]
  expect(await relay.devices()).toMatchObject([{ machine_name: "a", project: { name: "shop" } }, { machine_name: "b" }])
  const { run, aggregate } = await relay.view("judged")
  expect([run.unmatched, run.task.command_argv.at(-1), aggregate.status]).toEqual([
    ["os windows"],
    "[redacted]",
    "partial",
  ])

  const offer = await b.offer()
  expect([offer.command_argv.at(-1), offer.sync.setup.next_steps]).toEqual([
    "made-up-Zq92-vK7",
    [["npm", "run", "build"]],
  ])
  expect(await b.ok("GET", `/v1/blobs/${offer.sync.packs[0]}`)).toBe("pack")
  // The other machine's result was stored with a digest, so the two are equal only under the stored key.
  await b.report(offer, { stdout: "as made-up-Zq92-vK7\n" })
  expect((await relay.verdict("open")).aggregate).toMatchObject({ status: "consistent", counts: { ok: 2 } })
  await expect
    .poll(async () => (await relay.call("GET", `/v1/blobs/${sha256("pack")}`)).status, { timeout: 10_000 })
    .toBe(404)
  expect(a.stream.of("task.offer")).toEqual([])
}

const checkFormat3 = async (options) => {
  const { relay, attach } = await openWithMachines(options)
  const [a, b] = [await attach("a"), await attach("b")]
  expect((await relay.view("flaky")).aggregate).toMatchObject({ status: "consistent", flaky: [{ label: "b" }] })

  // One machine has passed, and the other's retry waits. It failed there in the run before, too.
  expect(await b.work({ status: "nonzero_exit", exit_code: 1 })).toMatchObject({ task_id: "open", attempt: 2 })
  const { aggregate } = await relay.verdict("open")
  expect(aggregate).toMatchObject({ status: "partial", failures: { new: 0, old: 1 } })
  expect(aggregate.machines.at(-1).age).toMatchObject({ runs: 2, since: "failed" })
  expect(a.stream.of("task.offer")).toEqual([])
}

/** For each format, its dump, and a check that starts a relay on it and uses every kind of thing in it. */
export const FROZEN_FORMATS = [
  [1, dump(1), checkFormat1],
  [2, dump(2), checkFormat2],
  [3, dump(3), checkFormat3],
]
