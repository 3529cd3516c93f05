import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { writeFiles } from "../../support/repositories.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { endsWell } from "./support.ts"

const files = {
  ".gitignore": "*.local\n",
  "answer.mjs": 'import fs from "node:fs"\nconsole.log("answer", fs.readFileSync("answer.local", "utf8"))\n',
  "mark.mjs": 'import fs from "node:fs"\nfs.writeFileSync("mark.local", "")\n',
}

it("runs a command on every paired machine and gives the model the verdict", async () => {
  const fleet = await startFleet({ machines: ["alpha", "beta"], files })
  onTestFinished(fleet.stop)
  using home = await dshWithPlugin()
  await using dsh = await home.start({ config: fleet.config, approve: (question) => !question.includes("mark.mjs") })
  expect(await dsh.call("pc_control")).toContain("w2m_run")
  const run = (script) => dsh.call("w2m_run", { command_argv: ["node", script], wait: true })

  for (const checkout of Object.values(fleet.checkouts)) writeFiles(checkout, { "answer.local": "42" })
  expect(await run("answer.mjs")).toMatch(/\bconsistent\b/)
  expect(dsh.questions).toEqual([expect.stringMatching(/alpha.*beta.*node answer\.mjs/s)])

  writeFiles(fleet.checkouts.beta, { "answer.local": "41" })
  const divergent = await run("answer.mjs")
  for (const part of [/\bdivergent\b/, /answer 41/, /answer 42/]) expect(divergent).toMatch(part)

  expect(await run("mark.mjs")).toMatch(/^Error: APPROVAL_DENIED/)
  expect(existsSync(join(fleet.checkouts.alpha, "mark.local"))).toBe(false)

  writeFiles(fleet.project, { "new.txt": "Not committed.\n" })
  const unverifiable = await run("answer.mjs")
  for (const part of [/\bunverifiable\b/, /new\.txt/]) expect(unverifiable).toMatch(part)
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})
