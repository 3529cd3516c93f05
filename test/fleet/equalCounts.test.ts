// Machines whose tests ended differently, although as many passed on each. The lines are as the runners print them.
import { describe, expect, it } from "vitest"
import { judged } from "./support/records.ts"
import { on, outline, pair, stdout } from "./support/runnerOutput.ts"

const nodeSpec = (line) =>
  stdout(
    "✔ a (1ms)",
    line,
    ...["tests 2", "suites 0", "pass 1", "fail 0", "cancelled 0", "skipped 0", "todo 1", "duration_ms 3"].map(
      (total) => `ℹ ${total}`,
    ),
  )
const nodeTap = (line) =>
  stdout(
    "TAP version 13",
    "ok 1 - a",
    line,
    nodeSpec("")
      .stdout.replace(/^.*\n\n/, "")
      .replaceAll("ℹ", "#"),
  )
const tape = (...more) =>
  stdout("TAP version 13", "# p", "ok 1 x", ...more, `# tests ${more.length + 1}`, `# pass  ${more.length + 1}`)
const pytest = (lines, totals, header = []) =>
  stdout("=== test session starts ===", ...header, "collected 3 items", "", ...lines, `=== ${totals} in 0.02s ===`)
const marked = (marks, header) => pytest([`test_a.py ${marks}   [100%]`], "2 passed, 1 skipped", header)
const listed = (word, total) => pytest(["test_a.py::a PASSED", `test_a.py::p ${word} (why)`], `1 passed, 1 ${total}`)
const quiet = (mark, total) => stdout(`.${mark}   [100%]`, `1 passed, 1 ${total} in 0.02s`)
const unittest = (result, ...lines) => stdout(...lines, "", "-".repeat(70), "Ran 2 tests in 0.001s", "", result)
const A = "test_a (m.P.test_a) ... ok"
const P = "test_p (m.P.test_p)"
const vitest = (totals, ...names) =>
  stdout(
    " RUN  v1.6.1 /x",
    ...names.map((name) => ` ✓ a.test.ts > ${name}`),
    " Test Files  1 passed (1)",
    `      Tests  ${totals}`,
  )
const ONE_SKIPPED = "2 passed | 1 skipped (3)"

describe.each([
  [
    "a to-do of node:test that fails on one",
    nodeSpec("✔ p (1ms) # TODO"),
    nodeSpec("⚠ p (1ms) # TODO"),
    ["p has an expected failure on b; none on a"],
  ],
  [
    "the same in TAP",
    nodeTap("ok 2 - p # TODO"),
    nodeTap("not ok 2 - p # TODO"),
    ["p has an expected failure on b; none on a"],
  ],
  [
    "an assertion of tape that is skipped",
    tape("ok 2 y"),
    tape("ok 2 y # SKIP"),
    ["p has 2 passed assertions on a; 1 passed assertion and 1 skipped assertion on b"],
  ],
  ["one that is left out", tape("ok 2 y"), tape(), ["p has 2 passed assertions on a; 1 passed assertion on b"]],
  [
    "one that is to do and fails",
    tape("ok 2 y # TODO"),
    tape("not ok 2 y # TODO"),
    ["p has 1 passed assertion and 1 skipped assertion on a; 1 passed assertion and 1 expected failure on b"],
  ],
  [
    "another skip in a file of pytest",
    marked("..s"),
    marked(".s."),
    ["test_a.py has test 3 skipped on a; test 2 skipped on b"],
  ],
  [
    "an xfail against a skip",
    marked("..s"),
    pytest(["test_a.py ..x   [100%]"], "2 passed, 1 xfailed"),
    ["test_a.py has test 3 skipped on a; test 3 failing as expected on b"],
  ],
  [
    "the same with -v",
    listed("SKIPPED", "skipped"),
    listed("XFAIL", "xfailed"),
    ["test_a.py > p has an expected failure on b; none on a"],
  ],
  [
    "the same with -q",
    quiet("s", "skipped"),
    quiet("x", "xfailed"),
    ["pytest has test 2 skipped on a; test 2 failing as expected on b"],
  ],
  [
    "the same in unittest",
    unittest("OK (skipped=1)", ".s"),
    unittest("OK (expected failures=1)", ".x"),
    ["unittest has test 2 skipped on a; test 2 failing as expected on b"],
  ],
  [
    "the same in unittest -v",
    unittest("OK (skipped=1)", A, `${P} ... skipped 'why'`),
    unittest("OK (expected failures=1)", A, `${P} ... expected failure`),
    ["m > P > test_p has an expected failure on b; none on a"],
  ],
  [
    "a skipped subtest",
    unittest("OK", A, `${P} ... ok`),
    unittest("OK (skipped=1)", A, `${P} ... `, `  ${P} (i=1) ... skipped 'why'`),
    ["m > P > test_p has subtest (i=1) skipped on b; none on a"],
  ],
  [
    "another skip under a Vitest that lists none",
    vitest(ONE_SKIPPED, "a", "p"),
    vitest(ONE_SKIPPED, "a", "q"),
    ["a.test.ts > p is skipped on b only", "a.test.ts > q is skipped on a only"],
  ],
])("%s", (_, first, second, findings) => {
  it("is a difference, which only another system explains", () => {
    expect(outline(pair(first, second))).toEqual(["divergent", ...findings])
    expect(pair(first, second, {}, { os: "windows" }).status).toBe("divergent-platform")
    expect([pair(first, first).status, pair(second, second).status]).toEqual(["consistent", "consistent"])
  })
})

it.each([
  ["Using --randomly-seed=7", "Using --randomly-seed=8"],
  ["Using --randomly-seed=7", "rootdir: /a"],
  ["run-last-failure: rerun previous 1 failure first", "run-last-failure: no previously failed tests"],
])("does not go by a test's place after %j and %j", (ours, theirs) =>
  expect(pair(marked("..s", [ours]), marked(".s.", [theirs])).status).toBe("consistent"),
)

it("finds a failing to-do alike in both forms of node:test", () =>
  expect(pair(nodeSpec("⚠ p (1ms) # TODO"), nodeTap("not ok 2 - p # TODO")).status).toBe("consistent"))

it("does not take a test that Vitest lacks for a skip that it did not list", () =>
  expect(
    outline(pair(vitest(ONE_SKIPPED, "a", "p"), vitest("1 passed | 1 skipped (2)", "a"), {}, { os: "windows" })),
  ).toEqual(["divergent", "a.test.ts > p is missing on b only"]))

it("takes a file of a queue that such a Vitest skipped whole for one that ran", () => {
  const items = ["a.test.ts", "b.test.ts"]
  const missing = (files) => {
    const { stdout: text } = vitest(ONE_SKIPPED, "a", "p")
    const output = stdout(text.replace("1 passed (1)", files))
    return judged([on("a", output, { lease: { items } })], { command_argv: ["vitest", "{items}"], items }).missing
  }
  expect([missing("1 passed | 1 skipped (2)"), missing("1 passed (1)")]).toEqual([[], ["b.test.ts"]])
})

it("says in the verdict itself when the tests were not compared one by one", () => {
  const summary = (output) => pair(output, output).summary
  expect(summary(stdout("ok  \tsample/a\t0.003s"))).toContain("not compared one by one")
  expect(summary(tape())).toBe("Passed alike on a and b (1 test result each).")
})
