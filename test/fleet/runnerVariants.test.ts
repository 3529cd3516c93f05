// What runners print in other versions, forms and wrappers, and for odd names. The fixtures are real output from Linux.
import { describe, expect, it } from "vitest"
import { readTranscript } from "../../src/domain/fleet/runners/transcript.ts"
import { judged, rootOf } from "./support/records.ts"
import { on, outline, pair, printedIn, ROOT, stdout } from "./support/runnerOutput.ts"

const printed = printedIn(new URL("fixtures/runnerVariants/", import.meta.url))
const usual = printedIn(new URL("fixtures/runners/", import.meta.url))
const WINDOWS = { os: "windows" }
const command = (line) => ({ command_argv: line.split(" ") })
const slower = (text) => text.replace(/\b(\d+)(?= ?ms\b(?!\) \())/g, (ms) => (ms === "100" ? ms : `${ms}7`))

describe("names", () => {
  it.each([
    ["names-node20", "names-node24"],
    ["names-vitest3", "names-vitest5"],
    ["names-jest", "names-jest"],
    ["mocha-list", "mocha-list"],
  ])("with line breaks, brackets and times are the same in %s and in a slower %s", (first, second) => {
    const report = pair(printed(first), printed(second, slower), command("make"))
    expect([report.compare, ...outline(report)]).toEqual(["tests", "consistent"])
  })

  it("do not take in what a test prints under pytest -sv", () => {
    const printing = (number) =>
      stdout("=== test session starts ===", `a.py::test_a[x y] ${number} [1]`, "PASSED", "=== 1 passed in 0.02s ===")
    const { status, tests } = pair(printing(0.41), printing(0.42))
    expect([status, tests.runs[0].cases[0].name]).toEqual(["consistent", "test_a[x y]"])
  })

  it("keep their brackets when Vitest skips them", () => {
    const passing = printed("names-vitest3", (text) =>
      text.replace(/↓(.*takes \[1\])/, "✓$1 1ms").replace("8 passed | 3 skipped", "9 passed | 2 skipped"),
    )
    expect(outline(pair(passing, printed("names-vitest3"), {}, WINDOWS))).toEqual([
      "divergent-platform",
      "unit a.test.js > s > takes [1] is skipped on b only",
    ])
  })

  it("are relative to the project when TAP or pytest doubles a path's backslashes", () => {
    const doubled = (text) =>
      text.replace(/\/home\/dev\/src\/a([\w/.]+)/g, (_, path) =>
        (rootOf("windows", "b") + path).replace(/[\\/]/g, "\\\\"),
      )
    const pytest = (change = (text) => text) =>
      stdout(
        "=== test session starts ===",
        change(`a.py::test[${ROOT}/data/a.json] PASSED [100%]`),
        "=== 1 passed in 0.01s ===",
      )
    expect(outline(pair(pytest(), pytest(doubled), {}, WINDOWS))).toEqual(["consistent"])
    expect(outline(pair(printed("names-node24"), printed("names-node20", doubled), {}, WINDOWS))).toEqual([
      "consistent",
    ])
  })
})

describe("skips", () => {
  it("of a module in a package count for its tests in unittest", () => {
    const running = printed("unittest-skips", (text) =>
      text
        .replace(/^pkg\.test_posix .*/m, "test_fork (pkg.test_posix.P.test_fork) ... ok")
        .replace("skipped=4", "skipped=3"),
    )
    expect(outline(pair(running, printed("unittest-skips"), {}, WINDOWS))).toEqual([
      "divergent-platform",
      "pkg > test_posix > P > test_fork is skipped on b only",
    ])
  })

  it("of a class in Python 3.10 are not those of the test before", () => {
    const old = printed("unittest-skips", (text) => text.replace("setUpClass (pkg.test_a.B) ... ", ""))
    expect(outline(pair(printed("unittest-skips"), old))).toEqual(["consistent"])
  })

  it("of a Go package whose TestMain leaves early are seen in the verbose form", () => {
    const passes = (name, test, seed) => [
      `-test.shuffle ${seed}`,
      `=== RUN   ${test}`,
      `--- PASS: ${test} (0.00s)`,
      "PASS",
      `ok  \tsample/${name}\t0.003s`,
    ]
    const all = stdout(...passes("a", "TestPosix", 1), ...passes("b", "TestAdds", 2))
    const some = stdout("ok  \tsample/a\t0.003s", ...passes("b", "TestAdds", 3))
    expect(outline(pair(all, some, command("make"), WINDOWS))).toEqual([
      "divergent-platform",
      "sample/a > TestPosix is skipped on b only",
    ])
    expect(pair(all, some, command("make")).status).toBe("divergent")
  })
})

describe("a run that stops with exit code 0", () => {
  const MOCHA = "\n\n  sums\n    ✔ adds\n"
  it.each([
    ["cargo test -q", "\nrunning 3 tests\n.", ""],
    ["pnpm test", MOCHA, "$ mocha\n"],
    ["pnpm test", "", "$ mocha\n"],
    ["yarn test", `yarn run v1.22.22\n$ mocha\n${MOCHA}`, ""],
    ["pnpm mocha", MOCHA, ""],
    ["cmd /c mocha", MOCHA, ""],
    ["py -3.12 -m unittest", "", ".."],
  ])("is incomplete behind %s", (line, stdout, stderr) =>
    expect(pair({ stdout, stderr }, { stdout, stderr }, command(line)).reason).toBe("incomplete"),
  )
})

describe("a failure behind a pipe that hides the exit code", () => {
  const piped = (output) => judged([on("a", output)], { command_argv: ["sh", "-c", "make test | tee log"] }).status

  it("counts when a Go test panics before its result", () =>
    expect(piped(stdout("=== RUN   TestAdds", "panic: 1", "FAIL\tsample/a\t0.005s", "FAIL"))).toBe("failed"))

  it.each([
    ["node-tap", /^ *ok \d+ - prints\n/m],
    ["tape", /^ok 1 .*\n/m],
    ["vitest", /^ ✓ test\/.*\n/m],
    ["jest", /^PASS .*\n/m],
    ["mocha", /^ *✔ prints.*\n/m],
    ["pytest", /^tests\/test_plain.*\n/m],
    ["cargo", /^test panics.*\n/m],
    ["ctest", /^.* Test #1: .*\n/m],
  ])("counts when the list of %s does not add up", (name, line) => {
    const output = usual(`${name}-failing`, (text) => text.replace(line, ""))
    expect([readTranscript(output, [ROOT]).unaccounted.length, piped(output)]).toEqual([1, "failed"])
  })
})

describe("AVA", () => {
  const reordered = (text) => text.replace(/(.*two › adds) \(\d+ms\)\n(.*slow) .*\n/, "$2 (1m 2.5s)\n$1\n")
  const withoutKnown = (text) => text.replace(/.*known.*\n/g, "")

  it("is compared by its tests, whichever ends first", () => {
    expect(pair(usual("ava"), usual("ava", reordered))).toMatchObject({ status: "consistent", compare: "tests" })
    const old = (change) => printed("ava3", (text) => change(withoutKnown(text)))
    expect(pair(old(String), old(reordered))).toMatchObject({ status: "consistent", compare: "tests" })
    const swapped = (text) =>
      text.replace("- [skip] one › later", "✔ one › later").replace("✔ one › adds", "- [skip] one › adds")
    expect(outline(pair(usual("ava"), usual("ava", swapped)))).toEqual([
      "divergent",
      "one > later is skipped on a only",
      "one > adds is skipped on b only",
    ])
  })

  it.each(["ava3", "ava-tap"])("takes the sign that release 3 prints between titles on Windows in %s", (name) => {
    const joinedBy = (sign) =>
      printed(name, (text) => (name === "ava3" ? withoutKnown(text) : text).replaceAll("›", sign))
    expect(outline(pair(joinedBy("›"), joinedBy("»"), {}, WINDOWS))).toEqual(["consistent"])
  })

  it("is compared as text where release 3 shows a known failure as a pass", () =>
    expect(pair(printed("ava3"), printed("ava3")).compare).toBe("text"))
})

describe("pnpm -r", () => {
  const PNPM = command("pnpm -r test")
  const first = (label) => (text) => {
    const [scope, ...lines] = text.replace(/--- stderr.*\n/, "").split("\n")
    return [scope, ...lines.toSorted((a, b) => b.startsWith(label) - a.startsWith(label))].join("\n")
  }

  it("is compared by tests, whichever package is faster", () => {
    const report = pair(printed("pnpm-recursive", first("packages/a")), printed("pnpm-recursive", slower), PNPM)
    expect(report).toMatchObject({ status: "consistent", compare: "tests", tests: { passed: 4 } })
    const renamed = printed("pnpm-recursive", (text) => text.replace("✔ adds\n", "✔ other\n"))
    expect(pair(printed("pnpm-recursive"), renamed, PNPM).status).toBe("divergent")
  })

  it("still compares what a script that is no runner prints", () => {
    const printing = (sum) =>
      printed("pnpm-recursive", (text) => text.replace("\n", `\nc test$ node sum.js\nc test: ${sum}\nc test: Done\n`))
    expect([41, 42].map((sum) => pair(printing(41), printing(sum), PNPM).status)).toEqual(["consistent", "divergent"])
  })

  it.each(["node-tap", "node-spec", "tape", "vitest", "jest", "jest-verbose", "mocha", "ava"])(
    "gives the runs of %s, even without its blank lines",
    (name) => {
      const { stdout: out, stderr: err } = usual(name)
      const lines = `${out}${err}`.split("\n").filter(Boolean)
      const labelled = stdout("Scope: all 2 workspace projects", "a test$ run", ...lines.map((one) => `a test: ${one}`))
      const totals = (output) => readTranscript(output, [ROOT]).runs.map((run) => [run.detail, run.totals])
      expect(totals(labelled)).toEqual(totals(usual(name)))
    },
  )
})

describe("what surrounds a runner", () => {
  it.each([
    ["pytest-coverage", "13      0   100%", "13      2    85%   4-5"],
    ["names-jest", "Lines        : Unknown% ( 0/0 )", "Lines        : 50% ( 1/2 )"],
  ])("leaves out the coverage in %s, but nothing after it", (name, from, to) => {
    const verdict = (change) => pair(printed(name), printed(name, change), command("make")).status
    expect(verdict((text) => text.replace(from, to))).toBe("consistent")
    expect(verdict((text) => text.replace("--- stderr", "sum 42\n$&"))).toBe("divergent")
  })

  it("leaves out tox's steps and times, but not an environment that it skipped", () => {
    const inTox = (seconds, ...more) =>
      usual("pytest", (text) =>
        [
          `py313: install_package> python -I -m pip install .tox/.tmp/package/${seconds}/a.tar.gz`,
          "py313: commands[0]> pytest",
          text.replace(/--- stderr[^]*/, ""),
          ...more,
          `  py313: OK (${seconds}.41=setup[0.54]+cmd[${seconds}.87] seconds)`,
          `  congratulations :) (${seconds}.48 seconds)`,
        ].join("\n"),
      )
    const verdict = (other) => pair(inTox(41), other, command("tox")).status
    expect([verdict(inTox(7)), verdict(inTox(7, "  py39: SKIP (0.05 seconds)"))]).toEqual(["consistent", "divergent"])
  })

  it("leaves out MSBuild's steps before ctest", () => {
    const steps = [
      "MSBuild version 17.14.10+8b8e13593 for .NET Framework",
      "  1>Checking Build System",
      `  Building Custom Rule ${ROOT}/CMakeLists.txt`,
      "  main.cpp",
      `  one.vcxproj -> ${ROOT}\\build\\Debug\\one.exe`,
    ]
    const built = usual("ctest", (text) => `${steps.join("\r\n")}\r\n${text}`)
    expect(pair(usual("ctest"), built, command("make"), WINDOWS).status).toBe("consistent")
  })
})

it.each([
  ["ctest -R", `Test project ${ROOT}\n`, "No tests were found!!!\n"],
  ["jest --passWithNoTests", "No tests found, exiting with code 0\n", ""],
  [
    "vitest run --passWithNoTests",
    `\n RUN  v3.2.7 ${ROOT}\n\nNo test files found, exiting with code 0\n\n`,
    "include: **\n",
  ],
])("sees that %s found no test, although it exits with 0", (line, stdout, stderr) => {
  const none = { stdout, stderr }
  expect(pair(none, none, command(`${line} misspelt`))).toMatchObject({
    status: "consistent",
    notes: expect.arrayContaining(["The runner found no test."]),
  })
  const queue = { ...command(`${line} {items}`), items: ["misspelt"] }
  expect(judged([on("a", none, { lease: { items: ["misspelt"] } })], queue).missing).toEqual(["misspelt"])
})

it("names the test of tape that a retry made pass", () => {
  const tries = [
    on("a", usual("tape-failing"), { exit: 1 }),
    on("a", usual("tape"), { lease: { attempt: 2, retry: 1 } }),
  ]
  expect(judged(tries, { ...command("tape a.js"), retry: 1 })).toMatchObject({
    status: "consistent",
    flaky: [{ label: "a", tests: ["adds"] }],
  })
})
