import { shownArgv } from "../../src/domain/fleet/wording.ts"
import { w2mDevices, w2mRun } from "../../src/tools/fleet/index.ts"
import { closingEvidence, headline } from "../../src/tools/fleet/run/outcome.ts"
import { deviceLine } from "../../src/tools/fleet/w2mDevices.ts"
import { writeFiles } from "../../test/support/repositories.ts"
import { startFleet } from "../lib/localFleet.ts"

const files = {
  ".gitignore": "local.json\n",
  "total.mjs": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0)\n",
  "check.mjs": `import { total } from "./total.mjs"
console.log(new Date().toISOString(), "checking", process.cwd())
console.log("total:", total([20, 22]))
`,
  "invoice.mjs": `import { readFileSync } from "node:fs"
const { discount } = JSON.parse(readFileSync("local.json", "utf8"))
console.log("invoice 7")
console.log("to pay:", 42 - discount)
`,
  "slice.mjs": `const [index, total] = process.argv.slice(2).map(Number)
console.log("checked", [..."abcdefghi"].filter((_, place) => place % total === index).join(" "))
`,
}

const indented = (text: string) => console.log(text.replace(/^/gm, "    "))

export const fleetDemo = async (): Promise<void> => {
  console.log("Fleet: a relay and two agents on this machine, each agent in its own clone of a small project.\n")
  const fleet = await startFleet({ machines: ["alpha", "beta"], files })
  const show = async (title: string, expected: string, flags: string, input) => {
    console.log(`\n${title}\n  $ farhand run ${flags}-- ${shownArgv(input.command_argv)}`)
    const outcome = await fleet.run(w2mRun.run({ ...input, wait: true }))
    indented(`${closingEvidence(outcome, new Set())}\n${headline(outcome)}`)
    if (outcome.state !== expected) throw new Error(`The verdict is ${outcome.state} and should be ${expected}.`)
  }

  try {
    console.log("  $ farhand devices")
    indented((await fleet.run(w2mDevices.run({}))).devices.map(deviceLine).join("\n"))

    const check = { command_argv: ["node", "check.mjs"] }
    await show("Clock readings and folders differ between the machines; the result does not.", "consistent", "", check)

    writeFiles(fleet.checkouts.alpha, { "local.json": '{ "discount": 0 }' })
    writeFiles(fleet.checkouts.beta, { "local.json": '{ "discount": 1 }' })
    await show("An ignored settings file on beta changes a number.", "divergent", "", {
      command_argv: ["node", "invoice.mjs"],
    })

    const slices = { command_argv: ["node", "slice.mjs", "{index}", "{total}"], mode: "split", index_total: 3 }
    await show("A split: three slices over two machines.", "consistent", "--split 3 ", slices)

    writeFiles(fleet.project, {
      "total.mjs": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 8)\n",
    })
    await show("An uncommitted edit here that the machines do not have.", "unverifiable", "", check)
    await show("The same edit, sent along.", "consistent", "--sync ", { ...check, sync: true })
  } finally {
    await fleet.stop()
  }
}
