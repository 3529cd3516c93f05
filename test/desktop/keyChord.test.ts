import { expect, it } from "@effect/vitest"
import { Result, Schema } from "effect"
import { formatChord, parseChord } from "../../src/domain/desktop/keyChord.ts"

const chord = (text) => Result.getOrThrow(parseChord(text))

it.each([
  ["ctrl+s", "Ctrl+S"],
  [" Shift + CONTROL + pgdn ", "Ctrl+Shift+PageDown"],
  ["Menu+F4", "Alt+F4"],
  ["Windows", "Win"],
  ["Return", "Enter"],
  ["+", "+"],
  ["Ctrl++", "Ctrl++"],
  ["Ctrl+Plus", "Ctrl++"],
  [" ", "Space"],
])("reads %j as %s", (text, expected) => expect(formatChord(chord(text))).toBe(expected))

it("leaves punctuation to the keyboard layout, so that . is not Delete and - is not Insert", () => {
  expect(chord(".").key).toEqual({ name: ".", char: "." })
  expect(chord("Ctrl+-").key).toEqual({ name: "-", char: "-" })
  expect(chord("Del").key).toEqual({ name: "Delete" })
})

it.each(["", "Ctrl+", "A+B", "Hyper+A", "F25", "constructor", "Ctrl++S", "\n", "Ctrl+Alt+Del"])("refuses %j", (text) =>
  expect(Result.isFailure(parseChord(text))).toBe(true),
)

it("does not repeat text that was not a chord", () => expect(parseChord("hunter2").failure).not.toContain("hunter2"))

const Part = Schema.Union([
  Schema.Literals(["Ctrl", "alt", "SHIFT", "win", "", " ", "a", "F5", "é", "pgup"]),
  Schema.String,
])

it.prop(
  "a chord that parses reads back the same from its own name",
  [Schema.Array(Part)],
  ([parts]) => {
    for (const text of [parts.join("+"), parts.slice(0, 2).join("+"), parts[0] ?? ""]) {
      const parsed = parseChord(text)
      if (Result.isSuccess(parsed)) expect(chord(formatChord(parsed.success))).toEqual(parsed.success)
      else expect(parsed.failure).toContain("Ctrl+")
    }
  },
  { arbitrary: { seed: 1, runs: 500 } },
)
