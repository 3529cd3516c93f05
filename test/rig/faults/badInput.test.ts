import { spawnSync } from "node:child_process"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"

const program = fileURLToPath(new URL("support/sendBadInput.ts", import.meta.url))

it("has each tool handle bad and oversized input, or refuse it in a few words", { timeout: 600_000 }, () => {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--max-old-space-size=512", program], { encoding: "utf8", timeout: 500_000, maxBuffer: 2 ** 26 })
  const lines = stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line))
  expect(status, `${lines.at(-1)?.sent}\n${stderr.slice(0, 2000)}`).toBe(0)
  expect(lines.flatMap(({ problem }) => problem ?? [])).toEqual([])
  expect(new Set(lines.map(({ tool }) => tool)).size).toBeGreaterThanOrEqual(57)
})
