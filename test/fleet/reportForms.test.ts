// Perl's harness, flat TAP, JUnit on stdout and node:test under a filter. The fixtures are real output from Linux.
import { describe, expect, it } from "vitest"
import { command, outline, pair, printedIn, stdout } from "./support/runnerOutput.ts"

const printed = printedIn(new URL("fixtures/runnerVariants/", import.meta.url))
const WINDOWS = { os: "windows" }
const changed = (name, from, to) =>
  printed(name, (text) => {
    expect(text).toMatch(from)
    return text.replace(from, to)
  })

describe("prove", () => {
  it("is compared by files whatever its times, and says that this hides skips", () => {
    const report = pair(printed("prove"), printed("prove-timer"), command("prove"))
    expect([report.status, report.summary]).toEqual(["consistent", expect.stringContaining("run prove with -v")])
    expect(report.notes.join()).toContain("can hide a skipped or missing test")
  })

  it("shows a file that skips itself, another count of tests and a to-do that passes", () => {
    const skipping = changed("prove", /(path.t \.\.) ok([^]*)Tests=6/, "$1 skipped: no tool$2Tests=5")
    expect(outline(pair(printed("prove"), skipping))).toEqual(["divergent", "t/path.t is skipped on b only"])
    expect(pair(printed("prove"), skipping, {}, WINDOWS).status).toBe("divergent-platform")
    expect(outline(pair(printed("prove"), changed("prove", "Tests=6", "Tests=5")))).toEqual([
      "divergent",
      "prove has 6 tests on a; 5 tests on b",
    ])
    expect(pair(printed("prove"), printed("prove-todo")).status).toBe("divergent")
  })

  it("is equal with Windows' paths, and names a file once", () => {
    const onWindows = (name) => changed(name, /^t\//gm, "t\\")
    for (const name of ["prove-todo", "prove-verbose"])
      expect(outline(pair(printed(name), onWindows(name), {}, WINDOWS))).toEqual(["consistent"])
    expect(pair(onWindows("prove-verbose"), printed("prove-verbose")).tests.runs[0].cases[0].name).toBe("t/db.t")
  })

  it("fails a machine whose exit code was lost", () => {
    expect(outline(pair(printed("prove"), printed("prove-failing")))).toEqual(["partial", "t/sum.t fails on b only"])
  })

  it("is compared test by test with -v", () => {
    const against = (from, to) => outline(pair(printed("prove-verbose"), changed("prove-verbose", from, to)))
    expect(against("0.12 CPU", "0.31 CPU")).toEqual(["consistent"])
    expect(against("ok 1 - adds", "ok 1 # skip no tool")).toEqual([
      "divergent",
      "t/sum.t > test 1 is skipped on b only",
    ])
    expect(against("ok 1 - one", "ok 1 # skip")).toEqual(["divergent", "t/sum.t > test 4, part 1 is skipped on b only"])
    expect(against("ok 1 - adds", "ok 1 - subtracts")).toEqual([
      "divergent",
      "t/sum.t > test 1 has adds on a; subtracts on b",
    ])
  })
})

describe("flat TAP", () => {
  it("is compared in any order, and AVA's to-do is no failure", () => {
    const reordered = changed("ava-tap", /ok 4 - (.*)\nok 5 - (.*)/, "ok 4 - $2\nok 5 - $1")
    const report = pair(printed("ava-tap"), reordered, command("npx ava --tap"))
    expect([report.compare, report.status, report.tests.total]).toEqual(["tests", "consistent", 10])
  })

  it.each([
    ["ava-tap", "b > joins"],
    ["mocha-tap", "sum adds"],
  ])("names what is skipped or fails in %s", (name, failing) => {
    expect(outline(pair(printed(name), printed(`${name}-failing`)))).toEqual(["partial", `${failing} fails on b only`])
    const skipping = printed(name, (text) =>
      text.replace(/joins$/m, "joins # SKIP").replace(/(?<=# pass )\d/, (passed) => passed - 1),
    )
    expect(outline(pair(printed(name), skipping))).toEqual([
      "divergent",
      expect.stringMatching(/joins is skipped on b only$/),
    ])
  })

  it("does not take a skip for the pass of a test whose title reads like a to-do", () => {
    const passing = changed("ava-tap", "joins", "joins # todo items")
    const skipping = changed(
      "ava-tap",
      /joins([^]*)# pass 3\n# skip 1/,
      "joins # todo items # SKIP$1# pass 2\n# skip 2",
    )
    expect(outline(pair(passing, skipping))).toEqual(["divergent", "b > joins # todo items is skipped on b only"])
  })

  it.each([
    ["1..3", "1..4"],
    ["# pass 2", "# pass 3"],
  ])("is compared as text when its list adds up to %j and it says %j", (from, to) => {
    expect(pair(printed("mocha-tap"), changed("mocha-tap", from, to))).toMatchObject({
      compare: "text",
      status: "divergent",
    })
  })
})

describe("JUnit on stdout", () => {
  it("is equal on Node 20 and 24, and shows a missing test", () => {
    const report = pair(printed("junit-node24"), printed("junit-node20"))
    expect([report.compare, report.status, report.tests.total]).toEqual(["tests", "consistent", 6])
    expect(outline(pair(printed("junit-node24"), changed("junit-node20", /.*"joins".*\n/, "")))).toEqual([
      "divergent",
      expect.stringMatching(/joins is missing on b only$/),
    ])
  })

  it("leaves out times, but not a failure or the output around it", () => {
    const against = (from, to) => pair(printed("mocha-xunit"), changed("mocha-xunit", from, to)).status
    expect(against('time="0"', 'time="0.2"')).toBe("consistent")
    expect(against("<skipped/>", "<failure>no</failure>")).toBe("partial")
    expect(against(/^/, "sum: 3\n")).toBe("divergent")
  })

  it("does not pass a test whose failure stands in the middle of a long line", () => {
    const padding = " ".repeat(900)
    const long = changed("mocha-xunit", 'time="0"/>', `time="0">${padding}<failure/>${padding}</testcase>`)
    expect(pair(printed("mocha-xunit"), long).status).toBe("divergent")
  })
})

describe("node:test under a filter", () => {
  const FILTER = command("node --test --test-name-pattern=adds")

  it("is equal on Node 20 and 24 when a file has no chosen test", () => {
    expect(outline(pair(printed("filter-node24"), printed("filter-node20"), FILTER))).toEqual(["consistent"])
  })

  it("still misses such a file where no skipped test stands for it", () => {
    const without = changed("filter-node24", /✔ b\.test.*\n.*tests 2(\n.*\n).*pass 2/, "ℹ tests 1$1ℹ pass 1")
    expect(outline(pair(printed("filter-node24"), without, FILTER))).toEqual([
      "divergent",
      "b.test.js is missing on b only",
    ])
  })
})

describe("a machine without results", () => {
  it("is not said to have passed", () => {
    const none = stdout("Files=0, Tests=0,  0 wallclock secs ( 0.00 usr +  0.00 sys =  0.00 CPU)", "Result: NOTESTS")
    expect(pair(printed("prove"), none).summary).toBe(
      "No test passed on b, while some did elsewhere. Exited with 0 on a and b.",
    )
  })

  it("is not said to have passed no test when its runner stopped midway", () => {
    const start = "=== test session starts ==="
    const report = pair(stdout(start, "a.py ... [100%]", "=== 3 passed in 0.01s ==="), stdout(start, "a.py .."))
    expect(report.summary).toBe("pytest stopped midway on b. Exited with 0 on a and b.")
  })
})
