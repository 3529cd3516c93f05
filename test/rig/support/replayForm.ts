// One job on Windows and on Linux: a model fills in a form through MCP, and the user runs its script for 20 rows.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { connectMcp, runCli, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"

const PASSWORD = "correct-horse-9481"
const names = ["张三", 'Ann "Nan" O\'Neil', "Müller; Jörg", "007", "Bo, Jr.", "Submit"]

export const people = Array.from({ length: 20 }, (_, index) => ({
  name: names[index] ?? `Person ${index}`,
  password: PASSWORD,
  notes: index % 5 === 4 ? "" : `Line one\nLine ${index}`,
  subscribe: index % 3 > 0,
  colour: ["Blue", "Red", "Green"][index % 3],
}))

/** As Excel saves "CSV UTF-8" where the decimal mark is a comma. */
const asExcelSaves = (rows) => {
  const cell = (text) => (/[;"\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)
  return `\uFEFF${rows.map((row) => `${row.map(cell).join(";")}\r\n`).join("")};;;\r\n`
}

/**
 * `launch(title, x)` opens the form. `recordsOf(app)` are the records that it has received. `moreSteps` are
 * actions for the fields that only this form has.
 */
export const replaysForTwentyRows = async ({ config, program, launch, recordsOf, moreSteps = [] }) => {
  const [home, title] = [scratchFolder(), `Customers ${crypto.randomUUID().slice(0, 8)}`]
  const env = { SHOP_PASSWORD: PASSWORD }
  const secrets = { shop: { env: "SHOP_PASSWORD", hosts: ["default"], programs: [program] } }
  writeConfig(home, { ...config, secrets })

  const first = await launch(title, 40)
  onTestFinished(first.close)
  const yes = () => ({ action: "accept", content: { allow: true } })
  await using mcp = await connectMcp(home, { variables: env, elicit: yes })
  let basedOn
  const call = async (name, input) => {
    const { text, isError } = await mcp.call(name, input)
    expect(isError, text).toBeFalsy()
    basedOn = JSON.parse([...text.matchAll(/^basedOn: (.*)/gm)].at(-1)?.[1] ?? "null") ?? basedOn
    return text
  }
  const reading = await call("screen_read", { window: title })
  // The type is written once for those that share a line.
  const id = (line) => new RegExp(`(e\\d+) ${line.replace(/^Button /, "(?:Button )?")}`).exec(reading)[1]
  for (const [name, input] of [
    ["type", { element: id('Edit "Name"'), text: "First One" }],
    ["type", { element: id('Edit "Password"'), secret: "shop" }],
    ["type", { element: id('(?:Edit|Document) "Notes"'), text: "Recorded" }],
    ...moreSteps,
    ["click", { element: id('CheckBox "Subscribe"') }],
    ["click", { element: id('Button "Open dialog"') }],
    ["click", { element: "OK" }],
    ["click", { element: "Submit" }],
  ])
    await call(name, { basedOn, ...input })
  const script = /<untrusted-content>\n([^]*)<\/untrusted-content>/.exec(await call("recorded_script"))[1]
  expect(script).not.toMatch(/notRecorded|horse|\be\d+\b/)
  expect(script).toContain('expectText("Submitted: " + Name, fresh=true)')
  await first.close()

  const app = await launch(title, 600)
  onTestFinished(app.close)
  const [file, csv] = [join(home, "job.vma"), join(home, "people.csv")]
  const save = (tick) => {
    const rows = people.map((person, index) => [person.name, person.notes, person.colour, tick(person, index)])
    writeFileSync(csv, asExcelSaves([["name", "Notes", "Colour", "Subscribe"], ...rows]))
  }
  const vma = (...flags) => runCli(home, ["vma", file, "--csv", csv, "--yes", ...flags], { env })
  writeFileSync(file, script)

  save(({ subscribe }, index) => (index === 0 ? "FALSE" : index === 1 ? "perhaps" : String(subscribe).toUpperCase()))
  const stopped = await vma()
  expect(stopped.code, stopped.stderr).toBe(1)
  expect(stopped.stderr).toMatch(
    /Row 3 stopped at setChecked\(.*\nLine \d+.*"perhaps"[^]*Done: row 2\..*--from-row 3\./,
  )
  expect(await recordsOf(app)).toHaveLength(1)

  // A new run overwrites no document that it did not fill.
  await call("screen_read", { window: title })
  await call("type", { basedOn, element: "Notes", text: "", mode: "replace" })
  save(({ subscribe }) => String(subscribe).toUpperCase())
  const resumed = await vma("--from-row", "3")
  expect(resumed.code, resumed.stderr).toBe(0)
  expect(resumed.stderr).toContain("Row 21 is done (19 of 19).")
  expect(app.events("dialogOk")).toHaveLength(20)
  return recordsOf(app)
}
