import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { Result } from "effect"
import { describe, expect, it } from "vitest"
import { readSheet } from "../../src/domain/vimina/csvRows.ts"
import { runCli } from "../entry/support.ts"
import { scratchFolder } from "../support/core.ts"
import { dice } from "../support/dice.ts"

const read = (text, names = ["First_name", "City"]) =>
  Result.match(readSheet(text, names), {
    onSuccess: ({ rows }) => rows.map(({ number, variables }) => [number, ...Object.values(variables)]),
    onFailure: (problem) => problem,
  })

describe("a sheet", () => {
  it.for([
    ["commas", "First name,City\r\nAnn,007\r\n", [[2, "Ann", "007"]]],
    ["semicolons and decimal commas", "city;FIRST NAME\n1,5;Ann", [[2, "Ann", "1,5"]]],
    ["tabs and a lone CR", "First name\tCity\rAnn, Jr.\tRome\r", [[2, "Ann, Jr.", "Rome"]]],
    ["a sep line", "sep=;\r\nFirst name;City\r\nAnn;Rome", [[2, "Ann", "Rome"]]],
    ["a title, empty rows and columns", "People,,\n\nFirst name,City,\n,,\n Ann ,,\n\n", [[5, "Ann", ""]]],
    [
      "a cell of two lines",
      'First name,City\n"A\r\n""B""",x\nC,y',
      [
        [2, 'A\n"B"', "x"],
        [3, "C", "y"],
      ],
    ],
  ])("reads with %s, and numbers its rows as a spreadsheet does", ([, text, rows]) => expect(read(text)).toEqual(rows))

  it.for([
    ["First name,Twon\nAnn,Rome", 'no column for City. Its headings are: "First name", "Twon"'],
    ["First name,City,city\nAnn,a,b", "two columns for City"],
    ["First name,City\nAnn,Rome\nLee, Bo,Rome", "row 3 has 3 cells and the header has 2"],
    ["First name,City\nAnn", "row 2 has 1 cell"],
    ['First name,City\nAnn,Rome\n"Bo,Rome\nCy,Rome', "row 3 has a stray quote"],
    ["First name,City\nAnn,1.38E+10", "how Excel shortens a long number"],
    ["First name,City\nAnn,#N/A", "City in row 2 is #N/A"],
    ["First name,City\nAnn,2\nTotal:,2", "row 3 looks like a total"],
    ["First name,City\n,", "no row under its header"],
  ])("refuses %j", ([text, problem]) => expect(read(text)).toContain(problem))

  it("gives back any cells that were saved", () => {
    const { pick, text } = dice(7)
    for (let round = 0; round < 300; round++) {
      const delimiter = pick([",", ";", "\t"])
      const cells = [0, 1].map(() => `a${text([",", ";", "\t", '"', "\n", " ", "é", "0"], 6)}z`)
      const saved = cells.map((cell) =>
        /["\n]/.test(cell) || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell,
      )
      expect(read(`First name${delimiter}City\r\n${saved.join(delimiter)}\r\n`)).toEqual([[2, ...cells]])
      expect(
        read(`City\r\n${saved[0].includes('"') || delimiter === "," ? saved[0] : "a"}\r\n`, ["City"]),
      ).toHaveLength(1)
    }
  })
})

describe("farhand vma", () => {
  const SCRIPT =
    'param who\nparam greeting = "Hi"\nlog(greeting + " " + who)\nif who == "Bo"\n  fail("Not Bo.")\nendif\n'
  const vma = (csv, ...flags) => {
    const folder = scratchFolder()
    writeFileSync(join(folder, "a.csv"), csv)
    const rows = csv === "" ? [] : ["--csv", join(folder, "a.csv"), "--var", "greeting=a=b"]
    return runCli(folder, ["vma", "-", "--yes", ...rows, ...flags], { input: SCRIPT })
  }

  it("stops at the first row that fails, prints each log line once, and says how to go on", async () => {
    const { code, stdout, stderr } = await vma("who\nAnn\nBo\n\nCy\n")
    expect([code, stdout]).toEqual([1, "a=b Ann\na=b Bo\n"])
    expect(stderr).toMatch(
      /Row 3 stopped at fail\("Not Bo."\)\nLine 5[^]*"who":"Bo"[^]*Done: row 2\..*--from-row 5\..*--from-row 3\./,
    )
    expect(stderr).not.toContain("a=b Bo")
  })

  it("goes on from a row, in the encoding that it is told", async () => {
    const gbk = Buffer.concat([Buffer.from("who\r\nBo\r\n"), Buffer.from("d5c5c8fd", "hex")])
    expect(await vma(gbk)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("--encoding gbk") })
    expect(await vma(gbk, "--encoding", "gbk", "--from-row", "3")).toMatchObject({ code: 0, stdout: "a=b 张三\n" })
  })

  it("takes variables, and runs nothing while one is missing", async () => {
    expect(await vma("", "--var", "who=Ann")).toMatchObject({ code: 0, stdout: "Hi Ann\n" })
    expect(await vma("")).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("a value for: who") })
  })
})
