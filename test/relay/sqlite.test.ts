import { readdirSync, readFileSync } from "node:fs"
import { open } from "node:fs/promises"
import { join } from "node:path"
import { DatabaseSync } from "node:sqlite"
import { expect, it, onTestFinished, vi } from "vitest"
import { scratchFolder } from "../support/core.ts"
import { FROZEN_FORMATS } from "./support/frozenFormat.ts"
import { embeddedRelay, refused, relayProcess } from "./support/relay.ts"
import { PASSWORD, TOKEN } from "./support/secretsSuite.ts"
import { relaySuites } from "./support/suites.ts"

relaySuites(() => ({ state: scratchFolder() }))

it.each(FROZEN_FORMATS)("opens a database of format %i and carries on with it", async (_, dump, check) => {
  const state = scratchFolder()
  const database = new DatabaseSync(join(state, "relay.db"))
  database.exec(dump)
  database.close()
  await check({ state })
})

it("keeps a command's secrets through a crash, and no byte of them or of the run's key after the verdict", async () => {
  const state = scratchFolder()
  const first = await relayProcess(state)
  onTestFinished(() => first.stop())
  const machine = await first.join("m")
  // Enough to fill several pages of the database, with one row that overflows its page.
  const commands = Array.from({ length: 40 }, (_, n) => [
    "tool",
    "x".repeat(n ? 300 : 9000),
    "--password",
    PASSWORD + n,
  ])
  for (const command_argv of commands) await first.submit({ command_argv })
  await first.stop()
  const relay = await relayProcess(state)
  onTestFinished(() => relay.stop())
  await Object.assign(machine, { url: relay.url }).attach()

  const onDisk = () =>
    readdirSync(state)
      .map((name) => readFileSync(join(state, name), "latin1"))
      .join()
  expect(onDisk()).toContain(PASSWORD)
  const offers = []
  for (const _ of commands) offers.push(await machine.work({ stdout: `${TOKEN}\n` }))
  expect(offers.map(({ command_argv }) => command_argv).toSorted()).toEqual(commands.toSorted())
  await relay.verdict(offers.at(-1).task_id)
  const stored = onDisk()
  expect(
    [PASSWORD, TOKEN, ...offers.map(({ secret_key }) => secret_key)].filter((text) => stored.includes(text)),
  ).toEqual([])
  await relay.submit()
  const { secret_key } = await machine.work()
  await expect.poll(() => onDisk().includes(secret_key), { timeout: 10_000 }).toBe(false)
})

it("acknowledges a task or a result only once it is on the disk", async () => {
  const state = scratchFolder()
  const relay = await embeddedRelay({ state })
  onTestFinished(relay.stop)
  const machine = await relay.join("m")
  const anyFile = await open(join(state, "operator-token.txt"))
  await anyFile.close()
  const sync = vi.spyOn(Object.getPrototypeOf(anyFile), "datasync").mockRejectedValue(new Error("the disk is gone"))
  onTestFinished(() => sync.mockRestore())

  await expect(relay.submit()).rejects.toThrow("STORE_UNAVAILABLE")
  const offer = await machine.offer()
  expect(await machine.beat(offer)).toMatchObject({ cancel: false })
  expect(await refused(machine.call("POST", "/v1/result", machine.envelope(offer)))).toBe("503 STORE_UNAVAILABLE")
  sync.mockRestore()
  expect(await machine.report(offer)).toMatchObject({ deduped: true })
})
