// The script that writes a file, in a real `sh` that is slow enough to be cancelled.
import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Fiber, Semaphore } from "effect"
import { expect, it } from "vitest"
import { spawnLocally } from "../../../src/layers/desktop/linux/open.ts"
import { fileWrite } from "../../../src/layers/desktop/linux/system.ts"
import { scratchFolder } from "../../support/core.ts"

it("leaves no draft when a local push is cancelled", async () => {
  const [folder, programs] = [scratchFolder(), scratchFolder()]
  writeFileSync(join(programs, "wc"), "#!/bin/sh\nsleep 1; echo 0", { mode: 0o755 })
  const env = { PATH: `${programs}:${process.env.PATH}` }
  const spawn = (script) => spawnLocally(script, env)
  const session = { machine: { spawn }, scripts: Semaphore.makeUnsafe(1) }
  const writing = Effect.runFork(fileWrite(session, { path: join(folder, "a.txt") }, Buffer.from("text")))
  await expect.poll(() => readdirSync(folder), { timeout: 10_000 }).toHaveLength(1)
  await Effect.runPromise(Fiber.interrupt(writing))
  expect(readdirSync(folder)).toEqual([])
})
