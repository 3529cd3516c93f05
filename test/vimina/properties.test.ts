import { Result } from "effect"
import { expect, it } from "vitest"
import { assignLabels, emptyBook, findLabel, labelAt } from "../../src/domain/vimina/labels.ts"
import { readReply, requestLine } from "../../src/domain/vimina/wire.ts"
import { dice } from "../support/dice.ts"
import { interpret } from "./support/vma.ts"

it("computes any arithmetic, written with the fewest brackets, as its tree does", () => {
  const { below, pick } = dice(1)
  const operations = [
    ["+", 1, (a, b) => a + b],
    ["-", 1, (a, b) => a - b],
    ["*", 2, (a, b) => a * b],
    ["/", 2, (a, b) => a / b],
    ["%", 2, (a, b) => a % b],
  ]
  const tree = (depth) => {
    const leaf = below(19) - 9 || 1
    if (depth === 0) return { text: String(leaf), value: leaf, level: 3 }
    const [[sign, level, apply], left, right] = [pick(operations), tree(below(depth)), tree(below(depth))]
    if (right.value === 0) return left
    const text = [
      left.level < level ? `(${left.text})` : left.text,
      sign,
      right.level <= level ? `(${right.text})` : right.text,
    ].join(pick(["", " ", "\t"]))
    return { text, value: apply(left.value, right.value), level }
  }
  for (let round = 0; round < 1000; round++) {
    const { text, value } = tree(6)
    expect(interpret(`x = ${text}`).variables.x, text).toBe(value)
  }
})

it("runs any nest of blocks as its tree says, in any case, indentation and line ending", () => {
  const { below, pick } = dice(2)
  const block = (depth) => {
    const parts = Array.from({ length: 1 + below(3) }, () => {
      const number = below(1000)
      if (depth === 0) return { lines: [`log(${number})`], log: [number] }
      const [a, b, count] = [block(depth - 1), block(depth - 1), below(3)]
      const repeated = Array(count).fill(a.log).flat()
      return pick([
        {
          lines: [
            `if ${count} == 0`,
            ...a.lines,
            `${pick(["elseif", "else if"])} ${count} == 1`,
            ...b.lines,
            pick(["end", "endif"]),
          ],
          log: [a.log, b.log, []][count],
        },
        { lines: [`loop ${count}`, ...a.lines, pick(["end", "endloop"])], log: repeated },
        { lines: [`for v${depth} = 1 to ${count}`, ...a.lines, "continue", ...b.lines, "next"], log: repeated },
        { lines: ["while true", ...a.lines, "break", ...b.lines, pick(["wend", "endwhile"])], log: a.log },
      ])
    })
    return { lines: parts.flatMap(({ lines }) => lines), log: parts.flatMap(({ log }) => log) }
  }
  for (let round = 0; round < 100; round++) {
    const { lines, log } = block(3)
    const dressed = lines.map(
      (line) => pick(["", "  ", "\t", "\u3000"]) + pick([line, line.toUpperCase()]) + pick(["", " ", " // end", "\n"]),
    )
    expect(interpret(pick(["", "\uFEFF"]) + dressed.join(pick(["\n", "\r\n", "\r"]))).log).toEqual(log)
  }
})

it("types any quoted text exactly", () => {
  const { below, pick } = dice(3)
  for (let round = 0; round < 500; round++) {
    const text = Array.from({ length: below(12) }, () => pick([..."a=,()'/\\+^%~{} \t你😀", "//"])).join("")
    expect(interpret(`input("${text}")\ninput "${text}"`).actions).toEqual([
      ["input", { text }],
      ["input", { text }],
    ])
  }
})

it("answers any jumble of tokens with a result or a placed error, and never throws", () => {
  const { below, pick } = dice(4)
  const tokens = (
    "if else elseif end endif loop while for foreach in to step next function return goto break var array exit push pop click drag " +
    "log input key sleep screenshot waitfor window rand len type split min x y f a: 0 1 -1 1e999 true null not and or + - * / % == < = += " +
    '( ) ( ) [ ] , , . : " \' "a" // __proto__ constructor \0 \ud800 提交'
  ).split(" ")
  const seeds = [
    "x = [1, [2]]",
    "y = x[2][1] + 1",
    "function f(x)",
    "if x",
    "for y = 1 to 3",
    "foreach y in x",
    "log(f(y))",
    "end",
    "return x",
    "push x, x",
  ]
  const outcomes = { syntax: 0, error: 0, ran: 0 }
  for (let round = 0; round < 10_000; round++) {
    const jumble = () => Array.from({ length: 1 + below(5) }, () => pick(tokens)).join(pick([" ", " ", ""]))
    const lines = Array.from({ length: 1 + below(4) }, () =>
      pick([jumble, () => pick(seeds), () => `${pick(seeds)} ${jumble()}`, () => pick(seeds)])(),
    )
    const { syntax, error } = interpret(lines.join("\n"), { maxSteps: 200 })
    const at = syntax ?? error
    outcomes[syntax ? "syntax" : error ? "error" : "ran"]++
    if (at && !(at.column >= 1 && at.column <= lines[at.line - 1]?.length + 1))
      expect.fail(`${JSON.stringify(lines)}: ${at.line}:${at.column}`)
  }
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(100)
})

it("never issues a label twice", () => {
  expect(new Set(Array.from({ length: 50_000 }, (_, index) => labelAt(index))).size).toBe(50_000)
})

it("lets a label mean one control only, through any series of scans and look-ups", () => {
  const { below, pick } = dice(5)
  const meant = new Map()
  let book = emptyBook
  for (let round = 0; round < 300; round++) {
    const source = { host: { id: pick(["a", "b"]), label: "" }, title: pick(["one", "two"]) }
    const seen = [...new Set(Array.from({ length: below(30) }, () => below(40)))].map((key) => ({
      key: String(key),
      name: pick(["Save", "Save", "Save", labelAt(below(2000))]),
      type: "Button",
      rect: {},
      enabled: true,
      states: [],
    }))
    const assigned = assignLabels(book, source, seen, round, below(3) > 0)
    book = assigned.book
    for (const control of assigned.labelled) {
      const identity = [source.host.id, source.title, control.key, control.name].join()
      expect(meant.get(control.label) ?? identity).toBe(identity)
      meant.set(control.label, identity)
      expect(Result.getOrThrow(findLabel(book, control.label))).toBe(control)
      expect(seen.map(({ name }) => name)).not.toContain(control.label)
    }
  }
})

it("reads back any request, and takes no damaged line for a reply", () => {
  const { below, pick } = dice(6)
  for (let round = 0; round < 1000; round++) {
    const text = String.fromCharCode(...Array.from({ length: below(8) }, () => below(pick([128, 65_536]))))
    const line = requestLine(round, "input", { text })
    expect([/^[ -~]+\n$/.test(line), JSON.parse(line).params.text]).toEqual([true, text])
    const reply = JSON.stringify({ id: round, ok: true, result: text })
    expect(readReply(`${pick(["", "\uFEFF", "log {0}: "])}${reply}\r`).result).toBe(text)
    expect(readReply(reply.slice(0, below(reply.length)))).toBeUndefined()
  }
})
