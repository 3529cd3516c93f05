import { expect, it } from "@effect/vitest"
import { Schema } from "effect"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import { cleanLabel, cleanPath } from "../../src/domain/desktop/labels.ts"
import { allowingRule } from "../../src/domain/desktop/windowRules.ts"

const notepad = { title: "notes.txt - Notepad", executablePath: "C:\\Windows\\System32\\notepad.exe" }
const seeded = { arbitrary: { seed: 1, runs: 300 } }

it("matches a string rule on the executable's name or path", () => {
  expect(allowingRule(["^Notepad"], "desk", notepad)).toBe('"^Notepad"')
  expect(allowingRule(["^c:\\\\windows\\\\"], "desk", notepad)).toBeDefined()
  expect(allowingRule([".*"], "desk", { ...notepad, executablePath: null })).toBeUndefined()
})

it("narrows a rule by title and by the machine's whole name", () => {
  const rules = [{ exe: "notepad", title: "^notes", host: "desk|lab" }]
  expect(allowingRule(rules, "lab", notepad)).toBeDefined()
  expect(allowingRule(rules, "desk-of-the-boss", notepad)).toBeUndefined()
  expect(allowingRule(rules, "lab", { ...notepad, title: "passwords.txt" })).toBeUndefined()
})

it.prop(
  "no title earns a window another program's rule",
  [Schema.String],
  ([text]) => {
    const page = { title: `Notepad${text}`, executablePath: "C:\\Apps\\chrome.exe" }
    expect(allowingRule(["^Notepad", { exe: "^Notepad", title: "Notepad" }], "desk", page)).toBeUndefined()
  },
  seeded,
)

it.each([["("], [{ exe: "a", title: "[" }], ["C:\\Program Files\\x.exe"]])("refuses the rule %j at load", (rule) =>
  expect(decodeConfig({ autoApproveWindows: [rule] }).failure.message).toMatch(/autoApproveWindows/),
)

it("refuses a rule that would match every window by accident", () => {
  expect(decodeConfig({ autoApproveWindows: [{ title: "Notepad" }] }).failure.message).toMatch(/exe/)
  expect(decodeConfig({ autoApproveWindows: [""] }).failure).toBeDefined()
})

it("hides a secret before cutting, and keeps a path's tail", () => {
  expect(cleanLabel("login\r\npassword=hunter2hunter2hunter2", 28)).toBe("login password=[redacted]")
  expect(cleanPath("C:\\a very long folder\\app.exe", 10)).toBe("…r\\app.exe")
  expect(cleanLabel("😀".repeat(20), 16).isWellFormed()).toBe(true)
})

it.prop(
  "a label is one short line",
  [Schema.String],
  ([text]) => {
    const label = cleanLabel(`${text}\n\u202e${text}`, 16)
    expect(label.length).toBeLessThanOrEqual(16)
    expect(label).not.toMatch(/[\p{Cc}\u202e]/u)
  },
  seeded,
)
