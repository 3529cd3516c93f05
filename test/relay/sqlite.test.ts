import { open } from "node:fs/promises"
import { join } from "node:path"
import { DatabaseSync } from "node:sqlite"
import { expect, it, onTestFinished, vi } from "vitest"
import { scratchFolder } from "../support/core.ts"
import { checkFormat1, FORMAT_1 } from "./support/frozenFormat.ts"
import { embeddedRelay, refused } from "./support/relay.ts"
import { relaySuites } from "./support/suites.ts"

relaySuites(() => ({ state: scratchFolder() }))

it("opens a database of format 1 and carries on with it", async () => {
  const state = scratchFolder()
  const database = new DatabaseSync(join(state, "relay.db"))
  database.exec(FORMAT_1)
  database.close()
  await checkFormat1({ state })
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
