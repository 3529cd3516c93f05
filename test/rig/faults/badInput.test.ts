import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { gitEnv, makeRepository } from "../../support/repositories.ts"
import { launchSample, useRig } from "../support/index.ts"
import { faultyFleet } from "./support/faultyFleet.ts"
import { helpers, killHelper } from "./support/processes.ts"

const program = fileURLToPath(new URL("support/sendBadInput.ts", import.meta.url))
const timeout = process.env.FARHAND_BAD_INPUT_EVERY ? 3_600_000 : 900_000

const expectEachToolCopes = async (signal, ...args) => {
  const env = { ...gitEnv, FARHAND_HOME: scratchFolder() }
  const child = spawn(process.execPath, ["--max-old-space-size=512", program, ...args], { env, signal })
  const ending = Promise.all([once(child, "close"), text(child.stderr)])
  const lines = []
  for await (const line of createInterface(child.stdout)) {
    lines.push(JSON.parse(line))
    // A whole run takes many minutes, so a problem is shown at once.
    if (lines.at(-1).problem) console.error(lines.at(-1).problem)
  }
  const [[exitCode], stderr] = await ending
  expect.soft(lines.flatMap(({ problem }) => problem ?? [])).toEqual([])
  expect(exitCode, `${lines.at(-1)?.sent}\n${stderr.slice(0, 2000)}`).toBe(0)
  expect(new Set(lines.flatMap(({ tool }) => tool ?? [])).size).toBeGreaterThanOrEqual(57)
}

it("has each tool handle bad and oversized input, or refuse it in a few words", { timeout }, ({ signal }) =>
  expectEachToolCopes(signal),
)

it("has the real helper, relay and agents outlive whatever the tools let through", { timeout }, async ({ signal }) => {
  const { config } = await useRig()
  await killHelper()
  await using _app = await launchSample()
  const folder = scratchFolder()
  await using fleet = await faultyFleet(folder, makeRepository(join(folder, "project"), { "a.txt": "a" }))
  await expectEachToolCopes(signal, JSON.stringify({ ...config, ...fleet.config }))
  await fleet.allOnline()
  expect(helpers()).toHaveLength(1)
})
