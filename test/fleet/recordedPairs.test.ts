// Each fixture is a command and what the real runner printed for it on two machines. Every run exited with 0.
import { readdirSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { chance, judged } from "./support/records.ts"
import { command, on, outline, pair, PAIRS, recorded, stdout } from "./support/runnerOutput.ts"

const WINDOWS = { os: "windows" }
const withCrlf = ({ stdout, stderr }) => ({
  stdout: stdout.replaceAll("\n", "\r\n"),
  stderr: stderr.replaceAll("\n", "\r\n"),
})

it.each([
  ["pytest-quiet", "pytest has test 3 skipped on a; test 2 skipped on b"],
  ["pytest-printing", "pytest has test 4 skipped on a; test 3 skipped on b"],
  ["pytest-times", "test_a.py has test 3 skipped on a; test 2 skipped on b"],
  ["pytest-workers-summary", "pytest has 1 skipped at test_a.py:7 on a; 1 skipped at test_a.py:5 on b"],
  ["pytest-xpass", "test_a.py has test 1 passing unexpectedly on b; none on a"],
  ["pytest-xpass-verbose", "test_a.py > test_p has an unexpected pass on b; none on a"],
  ["pytest-module", "pytest has 1 skipped on b; none on a"],
  ["pytest-subtests", "test_a.py > test_p has subtest 1 skipped on a; subtest 2 skipped on b"],
  ["pytest-more-subtests", "pytest has 2 passed subtests on a; 3 passed subtests on b"],
  ["pytest-plugin-off", "test_a.py has test 3 skipped on a; test 6 skipped on b"],
  ["pytest-same-seed", "test_a.py has test 7 skipped on a; test 4 skipped on b"],
  ["prove-todo", "prove has to-do 2 of t/a.t passing on a; to-do 2 of t/b.t passing on b"],
  [
    "unittest-class",
    "unittest has 3 passed on a; 1 passed, 2 skipped (1 in the totals, which count a skipped class or file, not its tests) on b",
  ],
  ["unittest-subtest-dots", "unittest has 3 passed on a; 2 passed, 1 skipped on b"],
  ["unittest-dots", "unittest has test 3 skipped on a; test 2 skipped on b"],
  ["unittest-warnings", "unittest has test 5 skipped on a; test 4 skipped on b"],
  ["unittest-subtests", "test_a > P > test_p has subtest (i=0) skipped on a; subtest (i=1) skipped on b"],
  ["mocha-dots", "Mocha has test 4 skipped on a; test 3 skipped on b"],
  ["mocha-list", "p is skipped on b only"],
  ["mocha-time-in-name", "waits (200ms) is missing on b only"],
  ["mocha-suite", "y > p is missing on b only"],
  ["mocha-namesakes", "x > p has occurrence 2 skipped on a; occurrence 1 skipped on b"],
  ["mocha-workspaces", "p (in run 1) is skipped on b only"],
  ["cargo-programs", "works (in run 2) is missing on a only"],
  ["cargo-quiet", "cargo test has test 3 skipped on a; test 2 skipped on b"],
  ["ctest-namesakes", "p has occurrence 2 skipped on a; occurrence 1 skipped on b"],
  ["go-main-exits", "s has a PASS after its tests on a; none on b"],
  ["node-namesakes", "p has occurrence 2 skipped on a; occurrence 1 skipped on b"],
  ["node-parent", "node:test has 3 passed on a; 2 passed, 1 skipped on b"],
  ["node-todo", "node:test has 1 to-do on a; none on b"],
  ["node-other-skip", "node:test has q skipped on a; p skipped on b"],
  ["tape-assertions", "tape has assertion 2 skipped on a; assertion 1 skipped on b"],
  ["tape-namesakes", "p has occurrence 1 skipped on a; occurrence 2 skipped on b"],
  ["tape-renamed", "q is missing on b only"],
  ["tape-table", "case 2 is missing on b only"],
  ["vitest-dots", "Vitest has test 3 skipped on a; test 2 skipped on b"],
  ["vitest-projects", "x a.test.js has 1 passed, 1 skipped on a; 2 passed on b"],
  ["vitest-snapshots", "Vitest has 1 written snapshot, 1 obsolete snapshot on b; none on a"],
  ["vitest-todo", "Vitest has 1 to-do on b; none on a"],
  ["vitest-errors", "Vitest has 1 unhandled error on b; none on a"],
  ["jest-snapshots", "Jest has 1 written snapshot on b; none on a"],
  ["jest-todo", "Jest has 1 to-do on b; none on a"],
  ["ava-todo", "AVA has 1 to-do on b; none on a"],
])("finds the difference in %s", (name, finding) => {
  const { first, second, request } = recorded(`differ/${name}`)
  expect(outline(pair(first, second, request)).slice(0, 2)).toEqual(["divergent", finding])
  expect(pair(second, first, request).status).toBe("divergent")
  for (const output of [first, second]) expect(pair(output, withCrlf(output), request).status).toBe("consistent")
  expect(pair(first, withCrlf(second), request).status).toBe("divergent")
})

it.each(["unittest-class", "unittest-subtest-dots"])("lets another system explain %s", (name) => {
  const { first, second, request } = recorded(`differ/${name}`)
  expect(pair(first, second, request, WINDOWS).status).toBe("divergent-platform")
})

it("finds unittest's dots before a warning, where fewer would add up too", () => {
  const run = (...dots) => ({
    stdout: "",
    stderr: stdout(...dots, "-".repeat(70), "Ran 3 tests in 0.1s", "", "OK (skipped=1)").stdout,
  })
  expect(outline(pair(run("...s"), run("./usr/lib/a.py:3: DeprecationWarning: old", "..s")))).toEqual(["consistent"])
})

it.each([
  ["pytest-shuffled", "pytest with -v and without -q"],
  ["mocha-parallel", "Mocha with --reporter=spec"],
])("says what settles %s, whose output is that of swapped skips", (name, step) => {
  const { first, second, request } = recorded(`unsettled/${name}`)
  const sentence = `either other tests were skipped or a plugin or config changes their order: to tell which, run ${step}.`
  expect(pair(first, second, request)).toMatchObject({
    status: "divergent",
    summary: expect.stringContaining(sentence),
  })
  expect(pair(first, second, request, WINDOWS).summary).toContain(sentence)
})

it.each(["unittest-class", "pytest-xpass", "pytest-workers-summary"])("does not blame the order for %s", (name) => {
  const { first, second, request } = recorded(`differ/${name}`)
  expect(pair(first, second, request).summary).toContain("not compared one by one")
})

it.each(readdirSync(new URL("alike/", PAIRS)).map((file) => file.replace(".txt", "")))(
  "finds no difference in %s",
  (name) => {
    const { first, second, request } = recorded(`alike/${name}`)
    for (const report of [pair(first, second, request), pair(second, first, request)])
      expect([report.compare, ...outline(report)]).toEqual(["tests", "consistent"])
  },
)

it.each([
  ["pytest-quiet", "pytest with -v and without -q"],
  ["unittest-dots", "unittest with -v"],
  ["mocha-dots", "Mocha with --reporter=spec"],
  ["cargo-quiet", "cargo test without -q"],
  ["vitest-projects", "Vitest with --reporter=verbose"],
  ["jest-snapshots", "Jest with --verbose"],
  ["go-main-exits", "go test with -v"],
])("names the flag that tells the tests of %s apart, whatever the verdict", (name, step) => {
  const { first, second, request } = recorded(`differ/${name}`)
  const quiet = name.startsWith("jest")
    ? (output) => ({ ...output, stderr: output.stderr.replace(/^ {2}✓.*\n/m, "") })
    : (output) => output
  for (const other of [first, second])
    expect(pair(quiet(first), quiet(other), request).summary).toContain(`, run ${step}.`)
})

it("says that node:test's dots hide a skip", () =>
  expect(pair(stdout("..."), stdout("..."), command("node --test --test-reporter=dot")).summary).toContain(
    "run node:test with --test-reporter=spec",
  ))

it.each([
  ["pytest-quiet", "pytest -q --ff", "consistent"],
  ["pytest-quiet", "pytest -q --random-order", "consistent"],
  ["pytest-quiet", "pytest -q -p no:randomly tests/random", "divergent"],
  ["pytest-quiet", "pytest -q -p randomly", "consistent"],
  ["pytest-quiet", "env PYTEST_ADDOPTS=--ff pytest -q", "consistent"],
  ["pytest-quiet", "pytest -q --randomly-seed=last", "consistent"],
  ["pytest-quiet", "pytest -q --randomly-seed=7", "divergent"],
  ["pytest-quiet", "pytest -q --randomly-dont-reorganize", "divergent"],
  ["pytest-quiet", "coverage run --parallel -m pytest -q", "divergent"],
  ["pytest-quiet", "sh -c cmake --build . --parallel && .venv/bin/pytest -q", "divergent"],
  ["vitest-dots", "vitest run --reporter=dot --sequence.shuffle.tests", "consistent"],
  ["vitest-dots", "vitest run --reporter=dot --sequence.shuffle.tests=false", "divergent"],
  ["unittest-dots", "python manage.py test --parallel 4", "consistent"],
  ["unittest-dots", "coverage run --parallel-mode manage.py test", "divergent"],
  ["unittest-dots", "sh -c python manage.py test --shuffle 2>&1", "consistent"],
  ["unittest-dots", "python manage.py test --shuffle 7", "divergent"],
  ["unittest-dots", "unittest-parallel", "consistent"],
  ["unittest-dots", "python -m unittest discover -p a*.py", "divergent"],
  ["mocha-dots", "mocha -p -R dot", "consistent"],
  ["mocha-dots", "mocha --no-parallel -R dot", "divergent"],
  ["cargo-quiet", "cargo test -q", "consistent"],
  ["mocha-workspaces", "make -j4 test", "consistent"],
  ["mocha-workspaces", "tox -e py313", "divergent"],
])("judges the order in %s after %s as %s", (name, line, status) => {
  const { first, second } = recorded(`differ/${name}`)
  expect(pair(first, second, command(line)).status).toBe(status)
})

it("does not let a third system's skip excuse two machines whose totals differ", () => {
  const { first, second, request } = recorded("differ/node-parent")
  const skipping = {
    ...first,
    stdout: first.stdout
      .replace(/✔ a (.*)/, "﹣ a $1 # SKIP")
      .replace("pass 3", "pass 2")
      .replace("skipped 0", "skipped 1"),
  }
  const machines = (other) => [on("a", first), on("b", other), on("c", skipping, { os: "windows" })]
  expect([first, second].map((other) => judged(machines(other), request).status)).toEqual([
    "divergent-platform",
    "divergent",
  ])
})

describe("for any outcomes", () => {
  const count = (marks, mark) => marks.filter((one) => one === mark).length
  const noisy = (marks, noise) => marks.map((mark) => noise() + mark).join("")
  const mocha = (marks, ...lines) =>
    stdout("", "", ...lines, "", `  ${count(marks, ".")} passing (9ms)`, `  ${count(marks, "s")} pending`)
  const cargo = (marks, ...lines) =>
    stdout(
      `running ${marks.length} tests`,
      ...lines,
      `test result: ok. ${count(marks, ".")} passed; 0 failed; ${count(marks, "s")} ignored; 0 measured`,
    )
  const pytest = (marks, noise) =>
    stdout(`.${noisy(marks, noise)}`, `${count(marks, ".") + 1} passed, ${count(marks, "s")} skipped in 0.02s`)
  const FORMS = {
    "pytest -qs": pytest,
    "python -m unittest": (marks, noise) =>
      stdout(
        noisy(marks, noise),
        "-".repeat(70),
        `Ran ${marks.length} tests in 0.1s`,
        "",
        `OK (skipped=${count(marks, "s")})`,
      ),
    "mocha -R dot": (marks, noise) => mocha(marks, `  ${noisy(marks, noise).replaceAll("s", ",")}`),
    // All tests have one name.
    mocha: (marks) => mocha(marks, ...marks.map((mark) => (mark === "." ? "  ✔ works" : "  - works"))),
    "cargo test -q -- --test-threads=1": (marks) => cargo(marks, marks.join("").replaceAll("s", "i")),
    // Each test is in a program of its own.
    "cargo test": (marks) =>
      stdout(...marks.map((mark) => cargo([mark], `test works ... ${mark === "." ? "ok" : "ignored"}`).stdout)),
  }

  it.each(Object.keys(FORMS))("%s is consistent exactly when the same tests are skipped", (line) => {
    const { below, pick, shuffled } = chance(11)
    const noise = () => pick(["", "", `WARNING: port ${below(9999)}\n`])
    const seen = new Set()
    for (let round = 0; round < 120; round++) {
      const ours = shuffled([".", "s", ...Array.from({ length: below(12) }, () => pick([".", ".", "s"]))])
      const theirs = below(2) ? ours : shuffled(ours)
      const { status } = pair(FORMS[line](ours, noise), FORMS[line](theirs, noise), command(line))
      expect(status, `${ours} and ${theirs}`).toBe(ours.join() === theirs.join() ? "consistent" : "divergent")
      seen.add(status)
    }
    expect(seen.size).toBe(2)
  })

  it("packages and named tests may end in any order", () => {
    const { below, pick, shuffled } = chance(12)
    for (let round = 0; round < 60; round++) {
      const packages = Array.from({ length: 2 + below(3) }, (_, place) => [
        `  ✔ only in ${place}`,
        `  ${pick(["✔", "-"])} works`,
        `  - later ${below(2)}`,
      ])
      const printed = () =>
        stdout(
          ...shuffled(packages).map(
            (lines) =>
              mocha(
                lines.map((one) => (one.includes("✔") ? "." : "s")),
                ...shuffled(lines),
              ).stdout,
          ),
        )
      expect(outline(pair(printed(), printed(), command("make")))).toEqual(["consistent"])
    }
  })
})
