import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { projectRoot } from "../../scripts/lib/paths.mjs"
import { findSecrets } from "../../src/domain/secrets/findSecrets.ts"

// The made-up passwords of those packages' own tests and examples are counted too.
it("changes under one line in 20,000 of our dependencies' sources", () => {
  const entries = readdirSync(join(projectRoot, "node_modules"), { recursive: true, withFileTypes: true })
  let [lines, changed] = [0, 0]
  for (const { parentPath, name } of entries.filter((entry) => entry.isFile() && /\.[jt]s$/.test(entry.name))) {
    const text = readFileSync(join(parentPath, name), "utf8")
    lines += text.split("\n").length
    changed += new Set(findSecrets(text).map(({ start }) => text.lastIndexOf("\n", start))).size
  }
  expect(lines).toBeGreaterThan(1_000_000)
  expect(changed).toBeLessThan(lines / 20_000)
})
