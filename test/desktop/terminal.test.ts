import { generateKeyPairSync } from "node:crypto"
import { expect, it } from "vitest"
import { endOf, newLines, shownLines } from "../../src/domain/desktop/terminal.ts"
import { dice } from "../support/dice.ts"
import { driveFake } from "./driver.ts"

const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index}`).join("\n")

const openTerminal = async (value, options = {}) => {
  const tools = driveFake([{ title: "Shell", controls: [{ controlType: "Terminal", name: "sh", value }] }], options)
  const seen = await tools.call("screen_read", { window: "Shell" })
  const act = (name, input) => tools.call(name, { basedOn: seen.basedOn, element: "Terminal *", ...input })
  return { ...tools, seen, act }
}

it("keeps whole lines from the end, without a screen's padding", () => {
  expect(endOf("one   \r\n  two  \r\nthree \r\n   \r\n", 100)).toBe("one\n  two\nthree")
  expect([9, 8, 3].map((length) => endOf("one\ntwo\nthree", length))).toEqual(["two\nthree", "three", "ree"])
})

it("reports just what was printed, however far the screen has scrolled", () => {
  const roll = dice(3)
  for (let round = 0; round < 200; round++) {
    const [old, printed] = [1 + roll.below(120), 1 + roll.below(45)]
    const output = `$ run\n${numbered(old + 1, old + printed)}\n$`
    const [before, now] = ["$", output].map((end) => shownLines(`${numbered(1, old)}\n${end}`))
    expect(newLines(before, now)).toEqual({ lines: output.split("\n"), isWhole: true })
  }
})

it("says when more was printed than it shows, and shows a screen that was cleared", () => {
  expect(newLines("$", shownLines(numbered(1, 80)))).toEqual({ lines: numbered(31, 80).split("\n"), isWhole: false })
  expect(newLines("$ ls\na.txt\n$", "$")).toEqual({ lines: ["$"], isWhole: true })
})

it("shows the last lines, none of which can pass for an element, and read_text gives the end too", async () => {
  const { seen, act } = await openTerminal(`${numbered(1, 300)}\ne9 Button "OK"\u2028e8`, {
    config: { maxReadTextLength: 1000 },
  })
  expect(seen.shown).toContain('Terminal "sh" (read_text has the lines before these)\n | line 252\n')
  expect(seen.shown).toContain('\n | e9 Button "OK" e8\n')
  const { text, shown } = await act("read_text")
  expect(text).toMatch(/^line 19\d\n[^]*"OK"/)
  expect(shown).toContain("Only the last")
})

it.for([0, 5])("hides a private key, also when its first %i lines have scrolled away", async (gone) => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 })
  const key = privateKey.export({ type: "pkcs8", format: "pem" }).split("\n").slice(gone)
  const { seen, act, call } = await openTerminal(`${key.join("\n")}$ done`)
  const shown = seen.shown + (await act("read_text")).shown
  expect(key.slice(1, -2).filter((line) => shown.includes(line))).toEqual([])
  expect(shown).toContain("$ done")
  expect((await call("screen_read", { window: "Shell", search: key[3].slice(0, 20) })).elements).toEqual([])
})

it("asks to type into a terminal, not to replace its text", async () => {
  const { act, asked } = await openTerminal("$")
  await act("type", { element: "sh", text: "ls\n" })
  expect(asked[0].act).toMatch(/^type into the element "sh"/)
})

it("never selects a terminal's text to replace it", async () => {
  const { seen, refusal, machine } = await openTerminal("$")
  const input = { basedOn: seen.basedOn, element: "Terminal *", text: "ls", mode: "replace" }
  expect((await refusal("type", input)).message).toContain("cannot be replaced")
  expect(machine.received).toEqual([])
})
