import { execFile } from "node:child_process"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { gitEnv, makeRepository } from "../../support/repositories.ts"
import { launchSample, useRig } from "../support/index.ts"
import { faultyFleet } from "./support/faultyFleet.ts"
import { helpers } from "./support/processes.ts"

const program = fileURLToPath(new URL("support/sendBadInput.ts", import.meta.url))
const timeout = 900_000

const expectEachToolCopes = async (...args) => {
  const options = { env: { ...gitEnv, FARHAND_HOME: scratchFolder() }, timeout, maxBuffer: 2 ** 26 }
  const [error, stdout] = await new Promise((resolve) =>
    execFile(process.execPath, ["--max-old-space-size=512", program, ...args], options, (...ending) => resolve(ending)))
  const lines = stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line))
  expect.soft(lines.flatMap(({ problem }) => problem ?? [])).toEqual([])
  expect(error?.message.slice(0, 2000), lines.at(-1)?.sent).toBeUndefined()
  expect(new Set(lines.map(({ tool }) => tool)).size).toBeGreaterThanOrEqual(57)
}

it("has each tool handle bad and oversized input, or refuse it in a few words", { timeout }, () => expectEachToolCopes())

it("has the real helper, relay and agents outlive whatever the tools let through", { timeout }, async () => {
  const { config } = await useRig()
  await using _app = await launchSample()
  const folder = scratchFolder()
  await using fleet = await faultyFleet(folder, makeRepository(join(folder, "project"), { "a.txt": "a" }))
  await expectEachToolCopes(JSON.stringify({ ...config, ...fleet.config }))
  await fleet.allOnline()
  expect(helpers()).toHaveLength(1)
})
