import { describe, expect, it } from "vitest"
import { interpret } from "./support/vma.ts"

/** `;;` stands for a line break. */
const run = (script, options) => interpret(script.replaceAll(" ;; ", "\n"), options)
const logOf = (script) => {
  const { syntax, error, log } = run(script)
  return syntax ?? error ?? log
}

describe("expressions", () => {
  it.each([
    ["2 * 3 + 4", 10],
    ["10 - 3 - 2", 5],
    ["2*(3+4)", 14],
    ["-2 * -3", 6],
    ["7 % 4", 3],
    ["1 / 4", 0.25],
    ["1e3 + .5", 1000.5],
    ['"a" + "b"', "ab"],
    ['"n=" + 1 + 2', "n=12"],
    ['1 + 2 + "x"', "3x"],
    ['"00" + 7', "007"],
    ["toString(1) + 2", "12"],
    ['"a" == "a"', true],
    ['"a" != "A"', true],
    ['"5" == 5', true],
    ['"" == 0', false],
    ['"apple" < "pear"', true],
    ['"10" > "9"', true],
    ["not 1 == 2", true],
    ["true or false and false", true],
    ["1 < 2 AND NOT false", true],
    ["!false && (0 || true)", true],
    ["false and 1 / 0", false],
    ["null == nil", true],
    ["null == 0", false],
    ["[1, [2]] == [1, [2]]", true],
    ["[5, 6, 7][2]", 6],
    ['"abc"[1]', "a"],
    ["[[1, 2], [3]][1][2]", 2],
    ["'C:\\a\\n'", "C:\\a\\n"],
    ['"a=b, // c"', "a=b, // c"],
    ["max(1, 9, 3) + min([4, 2])", 11],
    ["pow(2, 10)", 1024],
    ["round(2.5) + round(-2.5)", 0],
    ['toInt("3.9")', 3],
    ["ABS(-1)", 1],
    ["floor(1.5) + ceil(1.5) + sqrt(16)", 7],
    ['substr("hello", 1, 3)', "ell"],
    ['split("a,b", ",")', ["a", "b"]],
    ['len("你好")', 2],
    ["type([])", "array"],
    ["isArray(1)", false],
    ["rand(4, 4)", 4],
    ["pow(y=2, x=3)", 9],
    ['"" + [1, "a"]', '[1,"a"]'],
  ])("%s is %j", (expression, value) => expect(logOf(`x = ${expression} // why ;; log(x)`)).toEqual([value]))

  it("gives rand both its ends", () => {
    expect(new Set(logOf("loop 200 ;; log(rand(1, 3)) ;; endloop"))).toEqual(new Set([1, 2, 3]))
  })
})

describe("statements", () => {
  it.each([
    [
      "x = 2 ;; if x == 1 ;; log(1) ;; elseif x == 2 ;; log(2) ;; else if x == 2 ;; log(3) ;; else ;; log(4) ;; end",
      [2],
    ],
    ["IF false THEN ;; log(1) ;; ELSE ;; log(2) ;; END IF", [2]],
    ["loop 0 ;; log(0) ;; endloop ;; loop(2) ;; log(1) ;; end ;; loop(count=1) ;; log(2) ;; endloop", [1, 1, 2]],
    [
      "i = 0 ;; while(i < 9) ;; i += 1 ;; if i == 2 ;; continue ;; endif ;; if i == 4 ;; break ;; endif ;; log(i) ;; wend",
      [1, 3],
    ],
    ["for i = 5 to 1 step -2 ;; log(i) ;; next i ;; for i = 1 to 0 ;; log(0) ;; endloop", [5, 3, 1]],
    ["for i = 1 to 2 ;; for j = 1 to 3 ;; if j == 2 ;; break ;; end ;; log(i * 10 + j) ;; next ;; next", [11, 21]],
    ['split parts = "a b", " " ;; foreach p in parts ;; log(p) ;; next', ["a", "b"]],
    ["n = 0 ;; again: ;; n = n + 1 ;; loop 5 ;; if n < 3 ;; goto again ;; endif ;; endloop ;; log(n)", [3]],
    [
      "log(fact(5)) ;; function fact(n) ;; if n < 2 ;; return 1 ;; endif ;; rest = fact(n - 1) ;; return n * rest ;; endfunction",
      [120],
    ],
    [
      "total = 1 ;; own = 1 ;; function f() ;; total = 2 ;; var own = 2 ;; end function ;; f() ;; log(total) ;; log(own)",
      [2, 1],
    ],
    ["function f(n) ;; loop 2 ;; if n > 0 ;; f(n - 1) ;; else ;; log(n) ;; end ;; end ;; end ;; f(1)", [0, 0, 0, 0]],
    ["function add(a, b) ;; return a + b ;; endfunction ;; add(1, 2) ;; log(_) ;; log(_return)", [3, 3]],
    [
      "array a = [1, 2] ;; a[1] = 9 ;; push(a, 3) ;; unshift(a, 0) ;; log(shift(a) + pop(a)) ;; log(length(a)) ;; log(a[1])",
      [3, 2, 9],
    ],
    ["grid = [[1], [2]] ;; grid[2][1] = 5 ;; log(grid[2][1])", [5]],
    ["var x ;; log(x) ;; var y: int = 2 ;; log(y) ;; 数量 = 3 ;; log(数量) ;; log = 4 ;; log(log)", [null, 2, 3, 4]],
    ["log(1) ;; function f() ;; exit() ;; end ;; f() ;; log(2)", [1]],
    ["log(1) ;; return ;; log(2)", [1]],
  ])("%s", (script, log) => expect(logOf(script)).toEqual(log))
})

describe("scripts written for Vimina's own engine", () => {
  it.each([
    ["click 10,20", "click", { x: 10, y: 20 }],
    ["click", "click", {}],
    ["click DJ", "click", { x: "DJ" }],
    ["click (1, 2)", "click", { x: 1, y: 2 }],
    ["right click -5, 6", "rightClick", { x: -5, y: 6 }],
    ["dblclick(1, 2, useBackend=1)", "doubleClick", { x: 1, y: 2, useBackend: 1 }],
    ["move to 1,2", "moveTo", { x: 1, y: 2 }],
    ["moveTo 100,200", "moveTo", { x: 100, y: 200 }],
    ["drag 1,2 to 3,4", "drag", { x1: 1, y1: 2, x2: 3, y2: 4 }],
    ["scroll -5", "scroll", { delta: -5 }],
    ["scroll delta=-5", "scroll", { delta: -5 }],
    ["input hello, world!", "input", { text: "hello, world!" }],
    ["input 555-0100", "input", { text: "555-0100" }],
    ["input https://example.com/a?b=1", "input", { text: "https://example.com/a?b=1" }],
    ["input it's a-b", "input", { text: "it's a-b" }],
    ['input "say "hi""', "input", { text: 'say "hi"' }],
    ['input("a=b, c")', "input", { text: "a=b, c" }],
    ['type "x" // note', "input", { text: "x" }],
    ["log Done (3 files)", "log", { message: "Done (3 files)" }],
    ["log saved(all)", "log", { message: "saved(all)" }],
    ["log true", "log", { message: "true" }],
    ["log not found", "log", { message: "not found" }],
    ["log 第一步：开始", "log", { message: "第一步：开始" }],
    ["log(hello world)", "log", { message: "hello world" }],
    ["a = 1 ;; key a", "key", { key: "a" }],
    ["key Ctrl+C", "key", { key: "Ctrl+C" }],
    ["key down", "key", { key: "down" }],
    ["key down Shift", "keyDown", { key: "Shift" }],
    ["keyup Shift", "keyUp", { key: "Shift" }],
    ["key %{F4}", "key", { key: "%{F4}" }],
    ["key(Enter)", "key", { key: "Enter" }],
    ['keyDown("LWin")', "keyDown", { key: "LWin" }],
    ["activate Untitled - Notepad", "activate", { title: "Untitled - Notepad" }],
    ["activate Scan (2)", "activate", { title: "Scan (2)" }],
    ["input(192.168.0.1)", "input", { text: "192.168.0.1" }],
    ["log(It's done!)", "log", { message: "It's done!" }],
    ["v = 1.2.3 // why ;; input(v)", "input", { text: "1.2.3" }],
    ["input(110101199003071234)", "input", { text: "110101199003071234" }],
    ["input(12 % 5)", "input", { text: 2 }],
    ["key(Ctrl+Shift+N)", "key", { key: "Ctrl+Shift+N" }],
    ["activate(notes.txt)", "activate", { title: "notes.txt" }],
    ['close window "a"', "closeWindow", { title: "a" }],
    ['findwindow h, "a"', "findWindow", { title: "a" }],
    ['windowexists e = "a"', "windowExists", { title: "a" }],
    ['waitfor window "a"', "waitFor", { title: "a" }],
    ["waitfor 500", "sleep", { ms: 500 }],
    ['waitFor("a", timeout=60)', "waitFor", { title: "a", timeout: 60 }],
    ["sleep (1 + 2) * 3", "sleep", { ms: 9 }],
    ["scan", "scan", {}],
    ['scanwindow "a"', "scan", { title: "a" }],
    ["click tag DJ", "clickLabel", { label: "DJ" }],
    ['getcontrolbytag c, "DJ"', "getControlByTag", { label: "DJ" }],
    ["get window list all", "getWindows", {}],
    ["getmousepos p", "getMousePos", {}],
    ["screenshot C:\\a b.png", "screenshot", { filename: "C:\\a b.png" }],
    ["screenshot a.png 1 2 3 4", "screenshot", { filename: "a.png", x: 1, y: 2, w: 3, h: 4 }],
    ["beep 440, 50", "beep", { freq: 440, duration: 50 }],
    ["msg Ready?", "msg", { message: "Ready?" }],
  ])("%s", (script, name, args) => {
    const { syntax, error, actions } = run(script)
    expect(syntax ?? error ?? actions).toEqual([[name, args]])
  })

  it("keeps the commands that assign", () => {
    const script =
      'abs a = -2 ;; pow p = 2, 3 ;; max m = 1, 5 ;; toint i = 2.7 ;; tostring s = 5 ;; len n = "abc" ;; substr u = "hello", 1, 2 ;; ' +
      'type t = "x" ;; push fresh, 1 ;; push fresh, two ;; pop fresh last ;; isarray y = fresh ;; rand r = 1 ;; getversion v ;; array("e") ;; sum = s + 1'
    expect(run(script).variables).toMatchObject({
      a: 2,
      p: 8,
      m: 5,
      i: 2,
      s: "5",
      n: 3,
      u: "el",
      t: "string",
      fresh: [1],
      last: "two",
      y: true,
      r: 0,
      v: "1.5.0",
      e: [],
      sum: 6,
    })
  })

  it("reads a command's text as a variable only when this script has set it", () => {
    expect(logOf('log done ;; done = 5 ;; log done ;; log "is " + done ;; log done + 1 ;; log done already')).toEqual([
      "done",
      5,
      "is 5",
      6,
      "done already",
    ])
    expect(logOf("log f(2) ;; log abs(-1) ;; function f(n) ;; return n ;; end")).toEqual([2, 1])
    expect(run("log hello", { variables: new Map([["hello", 1]]) }).log).toEqual(["hello"])
  })

  it("warns of an unquoted word that was taken as text", () => {
    expect(run("password = 1 ;; input(pasword)").warnings).toEqual([
      "Line 2: pasword is no variable, so it was read as text.",
    ])
  })
})

describe("errors give the source line and column", () => {
  it.each(
    [
      ["// note ;;  ;; log(1 +)", 3, 8, "Expected a value"],
      ['log("a)', 1, 5, "no closing"],
      ["  clik(1, 2)", 1, 3, 'Did you mean "click"'],
      ["frobnicate 1", 1, 1, "Unknown command"],
      ["endfunction", 1, 1, "no open function"],
      ["loop 2 ;; else ;; endloop", 2, 1, '"loop" of line 1'],
      ["if 1 ;; else ;; else ;; end", 3, 1, "already had"],
      ["break", 1, 1, "outside any loop"],
      ["goto nowhere", 1, 1, "no label"],
      ["goto in ;; loop 2 ;; in: ;; end", 1, 1, "cannot enter"],
      ["a: ;; function f() ;; goto a ;; end ;; f()", 3, 1, "no label"],
      ["if x = 1 ;; end", 1, 6, '"=="'],
      ["drag(1, 2)", 1, 1, 'needs "x2"'],
      ["sleep(1, 2)", 1, 1, "cannot take 2"],
      ["click(1, 2, backend=1)", 1, 1, 'no parameter "backend"'],
      ["closeWindow()", 1, 1, 'needs "title"'],
      ['key("Ctrl+Nope")', 1, 1, "not a key chord"],
      ["keydown Ctrl+A", 1, 1, "not one key"],
      ["true = 1", 1, 1, "cannot be the name"],
      ["url = https://example.com", 1, 7, "Put quotes"],
      ["sleep(100ms)", 1, 10, "Expected"],
      ["x = 1 + 110101199003071234", 1, 9, "lose digits"],
      ["log（1）", 1, 4, "ASCII"],
      ["input(“a”)", 1, 7, "ASCII"],
      [`x = ${"(".repeat(5000)}1`, 1, 105, "nest at most"],
      ["if 1 ;; ".repeat(101), 101, 1, "nest at most"],
    ].map((row) => [row[0].slice(0, 40), ...row]),
  )("before anything runs: %s", (_, script, line, column, problem) => {
    expect(run(script).syntax).toMatchObject({ line, column, problem: expect.stringContaining(problem) })
  })

  it.each([
    ["// note ;; x = 4 / (1 - 1)", 2, 7, "Division by zero"],
    ["x = 1 + nope", 1, 9, '"nope" is not set'],
    ["input(late) ;; late = 1", 1, 7, "not set"],
    ["a = [1] ;; log(a[0])", 2, 6, "the first is 1"],
    ["a = [1] ;; a[2] = 1", 2, 2, "out of range"],
    ['x = "a" * 2', 1, 9, "Expected a number"],
    ["function f() ;; return 0 ;; end ;; x = 1 / f()", 4, 7, "Division"],
    ["for i = 1 to 2 step 0 ;; next", 1, 1, "cannot be 0"],
    ["x = sqrt(-1)", 1, 5, "finite"],
    ["pop([])", 1, 1, "empty"],
    ["a = [] ;; x = a.constructor", 2, 6, "Expected a number"],
  ])("while it runs: %s", (script, line, column, problem) => {
    expect(run(script).error).toMatchObject({ line, column, problem: expect.stringContaining(problem) })
  })
})

describe("limits", () => {
  it.each([
    ["a: ;; goto a", "maxScriptSteps"],
    ["while true ;; end", "maxScriptSteps"],
    ["loop 1e15 ;; end", "maxScriptSteps"],
    ["function f() ;; f() ;; end ;; f()", "1000 deep"],
    ['s = "x" ;; loop 99 ;; s = s + s ;; end', "1000000 characters"],
    ['s = "x" ;; loop 19 ;; s = s + s ;; end ;; loop 999 ;; push all, s + "y" ;; end', "variables hold more"],
    [
      's = "x" ;; loop 19 ;; s = s + s ;; end ;; function f() ;; var t = s + "y" ;; f() ;; end ;; f()',
      "variables hold more",
    ],
    ['a = [] ;; push(a, a) ;; x = "" + a', "holds itself"],
    ['a = [1] ;; loop 60 ;; a = [a, a] ;; end ;; x = "" + a', "1000000 characters"],
  ])("%s", (script, problem) => expect(run(script, { maxSteps: 20_000 }).error.problem).toContain(problem))

  it("does not count text that is no longer held", () => {
    expect(logOf('s = "" ;; loop 10000 ;; s = s + "0123456789" ;; end ;; log(len(s))')).toEqual([100_000])
  })

  it("reads 100,000 lines, and one very long line of each troublesome kind", () => {
    expect(logOf(`x = 0\n${"x = x + 1\n".repeat(100_000)}log(x)`)).toEqual([100_000])
    const long = ["a ", "1+", " ", "1 ", '"', "[", "a,", "(", "1", "a", "a."].flatMap((piece) =>
      ["x = ", "log ", "click ", "screenshot a ", "x", 'x = "1'].map((start) => `${start}${piece.repeat(30_000)}" * 2`),
    )
    expect(long.filter((line) => interpret(line).syntax?.line > 1)).toEqual([])
  })
})
