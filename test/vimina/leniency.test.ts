// What Vimina's public engine lets pass. It is accepted where it can mean one thing only, and refused otherwise.
import { describe, expect, it } from "vitest"
import { dice } from "../support/dice.ts"
import { onFake } from "./support/harness.ts"
import { interpret } from "./support/vma.ts"

/** `;;` stands for a line break. */
const run = (script) => interpret(script.replaceAll(" ;; ", "\n"))

describe("runs, and warns of each line that it passed over", () => {
  it.each([
    ["log(1) ;; if rand(1, 1) == 1 ;; log(2) ;; log(3)", [1, 2, 3], [2]],
    ["if rand(1, 1) == 2 ;;   log(1) ;; else ;;   log(2) ;;   exit", [2], [1]],
    ["for i = 1 to 3 ;;   if i > 1 ;;     log(i) ;; next ;; log(9)", [2, 3, 9], [2]],
    ["loop 1 ;; log(1)", [1], [1]],
    ["while true ;; log(1) ;; exit", [1], [1]],
    ["log(1) ;; end", [1], [2]],
    ["// if ready ;;   log(1) ;; endif ;; // loop 3 ;;   log(2) ;; endloop ;; log(3)", [1, 2, 3], [3, 6]],
    ["loop 2 ;; log(1) ;; end ;; log(2) ;; endloop", [1, 2, 1, 2], [3]],
    ["loop 2 ;; if true ;; log(1) ;; endif ;; endif ;; endloop", [1, 1], [5]],
    ["if false ;; log(1) ;; else if true ;; log(2) ;; end ;; end", [2], [6]],
    ["log(1) ;; exit ;; Notes: ask Bo first! ;; for more, see the wiki ;; end of story", [1], [3, 4, 4, 5]],
    ["goto on ;; old stuff ;; clik(1) ;; break ;; goto nowhere ;; on: ;; log(1)", [1], [2, 3, 4, 5]],
    ["if false ;; if x = 1 ;; key Ctrl+Nope ;; endif ;; log(0) ;; endif ;; log(1)", [1], [2, 3]],
    ["debug = 0 ;; log on ;; if debug == 1 ;; dump all ;; endif", ["on"], [4]],
    ["function unused() ;; TODO write this ;; endfunction ;; log(1)", [1], [2]],
  ])("%s", (script, expected, lines) => {
    const { syntax, error, log, warnings } = run(script)
    expect(syntax ?? error ?? [log, warnings.map((text) => Number(/\d+/.exec(text)))]).toEqual([expected, lines])
  })
})

describe("runs as it is", () => {
  it.each([
    ["step: ;; log(1) ;; step: ;; log(2)", [1, 2]],
    ["for i = 1 to 2 ;; goto shared ;; back: ;; next ;; exit ;; shared: ;; log(i) ;; goto back", [1, 2]],
    ["if rand(1, 1) == 2 ;; push found, 1 ;; endif ;; foreach f in found ;; log(f) ;; next ;; log(0)", [0]],
    ["a = Hello, world ;; b = #fff ;; c = 1,000 ;; log(a) ;; log(b) ;; log(c + 1)", ["Hello, world", "#fff", 1001]],
    ["array files = [1.txt, 2.txt, ] ;; push files, 3.txt ;; log(files)", [["1.txt", "2.txt", "3.txt"]]],
    ["which = Enter ;; key which ;; log(1)", [1]],
    ['log "Hi" he said ;; log()', ['"Hi" he said', undefined]],
  ])("%s", (script, expected) => {
    const { syntax, error, log } = run(script)
    expect(syntax ?? error ?? log).toEqual(expected)
  })

  it("sleep 1,500", () => expect(run("sleep 1,500").actions).toEqual([["sleep", { ms: 1500 }]]))
})

describe("is refused before anything acts, since it can mean two things", () => {
  it.each(
    [
      ["log(1) ;; if x ;;   log(2) ;; log(3)", 2, 1, "never closed"],
      ["if x ;; exit ;; log(1)", 1, 1, "never closed"],
      ["log(1) ;;   loop 3 ;;   log(2)", 2, 3, "never closed"],
      ["if x ;; loop 3 ;; log(1) ;; endif", 4, 1, '"loop" of line 2'],
      ["loop 3 ;; if x ;; log(1) ;; endloop ;; endif", 5, 1, "no open if"],
      ["f() ;; function f() ;; log(1)", 2, 1, "never closed"],
      ["log(1) ;; else ;; log(2) ;; endif", 2, 1, "no open if"],
      ["if false ;; log(1) ;; endiff ;; log(2)", 1, 1, "never closed"],
      ["mode = 2 ;; if mode == 1 ;; log(1) ;; elif mode == 2 ;; log(2) ;; endif", 4, 1, "Unknown command"],
      ["if false ;; iff x ;; endif ;; log(1) ;; endif", 5, 1, "no open if"],
      ["if windowExists(a) ;;   dump all ;; endif", 2, 3, "Unknown command"],
      ["debug = 0 ;; loop 2 ;; if debug ;; dump all ;; endif ;; debug = 1 ;; endloop", 4, 1, "Unknown command"],
      ["f() ;; debug = 0 ;; function f() ;; if debug ;; dump all ;; endif ;; endfunction", 5, 1, "Unknown command"],
      ["f() ;; exit ;; function f() ;; end ;; function f() ;; end", 5, 1, "defined twice"],
      ["while false ;; end ;; clik(1)", 3, 1, "Unknown function"],
      [`${"loop 2 ;; end ;; ".repeat(2000)}clik(1)`, 4001, 1, "Unknown function"],
      ["goto a ;; a: ;; a:", 3, 1, "already on line 2"],
      ["x = [1 2]", 1, 8, "Expected"],
      ["log(1) ;; key Entr", 2, 1, "not a key chord"],
      ["keypress Entr", 1, 1, "Did you mean Enter"],
      ["keypress Ctrl+Nope", 1, 1, "not a key chord"],
      ["keypress {TAB", 1, 1, "SendKeys"],
      ["keypress {TAB 99999}", 1, 1, "at most 10000"],
      ['keyPress("hello")', 1, 1, "not a key chord"],
      ["key Delete+Ctrl+Alt", 1, 1, "no program"],
      [`exit ;; ${"what ;; ".repeat(1001)}`, 2, 1, "Unknown command"],
    ].map((row) => [row[0].slice(0, 70), ...row]),
  )("%s", (_, script, line, column, problem) => {
    expect(run(script).syntax).toMatchObject({ line, column, problem: expect.stringContaining(problem) })
  })
})

it("passes over a bad line only if the script would not have come to it", () => {
  const { below, pick } = dice(7)
  const block = (depth) =>
    Array.from({ length: 1 + below(3) }, () => {
      if (depth === 0 || below(2) === 0) return pick([["?"], ["?"], ["?"], ["exit"], ["goto last"], ["f()"], ["b = 1"]])
      const test = pick(["true", "false", "a", "b", "not a", "a == 1", "b + a > 0", "a or b"])
      return pick([
        [`if ${test}`, ...block(depth - 1), "else", ...block(depth - 1), "endif"],
        [`while ${test}`, ...block(depth - 1), "break", "wend"],
        ["loop 2", ...block(depth - 1), "endloop"],
      ])
    }).flat()
  const outcomes = { passedOver: 0, refused: 0 }
  for (let round = 0; round < 1000; round++) {
    const lines = [`a = ${below(2)}`, "b = 0", ...block(3), "last:", "?", "function f()", "?", "endfunction"]
    const bad = pick(lines.flatMap((line, index) => (line === "?" ? [index] : [])))
    const written = (mistake) =>
      lines.map((line, index) => (line !== "?" ? line : (index === bad && mistake) || `log(${index})`)).join("\n")
    const [sound, damaged] = [
      interpret(written()),
      interpret(written(pick(["what now", "clik(1)", "x = (", "goto nowhere"]))),
    ]
    outcomes[damaged.syntax ? "refused" : "passedOver"]++
    expect(damaged.syntax?.line ?? damaged.log, written("HERE")).toEqual(damaged.syntax ? bad + 1 : sound.log)
  }
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(100)
})

describe("several keys on one line", () => {
  const words = ({ kind, text, chord }) =>
    kind === "type"
      ? `"${text}"`
      : { key: "", keyDown: "↓", keyUp: "↑" }[kind] + [...chord.modifiers, chord.key.name].join("+")

  it.each([
    ["keypress ^a^c", "ctrl+A ctrl+C"],
    ["keypress {TAB 2}Ann Lee~", 'Tab Tab "Ann Lee" Enter'],
    ["keypress %(fx)", "↓Alt F X ↑Alt"],
    ["keypress 1{+}1{BS}{x 2}", '"1" "+1" Backspace "xx"'],
    ["keypress Ctrl+S", "ctrl+S"],
    ["key press +{F10}", "shift+F10"],
    ["key Ctrl+K+C", "↓Ctrl ↓K ↓C ↑C ↑K ↑Ctrl"],
    ['key("W+Space")', "↓W ↓Space ↑Space ↑W"],
  ])("%s", async (script, expected) => {
    const { call, machine, requests } = onFake()
    const { warnings } = await call("runVma", { script })
    expect([machine.received.map(words).join(" "), machine.held.size, warnings]).toEqual([expected, 0, []])
    expect(requests.filter(({ op }) => op === "input")).toHaveLength(1)
  })

  it("warn where Vimina's notation and plain text could be mixed up", async () => {
    const { call, machine } = onFake()
    const { warnings } = await call("runVma", { script: "keypress VolumeUp\ninput done~" })
    expect([machine.received.map(words), warnings]).toEqual([
      ['"VolumeUp"', '"done~"'],
      [expect.stringMatching(/^Line 1.*typed/), expect.stringMatching(/^Line 2.*Enter/)],
    ])
  })
})
