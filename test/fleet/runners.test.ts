// The fixtures are what each runner printed for the projects in test/rig/fleet/support/suites.ts, or one like them.
import { readdirSync } from "node:fs"
import { Schema } from "effect"
import { describe, expect, it } from "vitest"
import { Report } from "../../src/domain/fleet/Report.ts"
import { readTranscript } from "../../src/domain/fleet/runners/transcript.ts"
import { Transcript } from "../../src/domain/fleet/TestResults.ts"
import { chance, judged } from "./support/records.ts"
import { on, outline, pair, printedIn, ROOT, stdout } from "./support/runnerOutput.ts"

const FOLDER = new URL("fixtures/runners/", import.meta.url)
const NAMES = readdirSync(FOLDER).map((file) => file.replace(".txt", ""))
const PASSING = NAMES.filter((name) => !name.endsWith("-failing"))

const printed = printedIn(FOLDER)

describe("reading", () => {
  it.each([
    ["node-tap", "tests", 15, 5],
    ["node-spec", "tests", 15, 5],
    ["tape", "tests", 2, 3],
    ["vitest", "files", 15, 5],
    ["vitest-verbose", "tests", 15, 5],
    ["jest", "files", 15, 5],
    ["jest-verbose", "tests", 15, 5],
    ["mocha", "tests", 15, 5],
    ["ava", "tests", 4, 3],
    ["pytest", "files", 126, 4],
    ["unittest", "totals", 4, 2],
    ["unittest-verbose", "tests", 4, 2],
    ["go", "files", 2, 0],
    ["go-verbose", "tests", 10, 2],
    ["cargo", "tests", 7, 2],
    ["ctest", "tests", 2, 2],
  ])("%s by %s", (name, detail, passed, skipped) => {
    expect(readTranscript(printed(name), [ROOT]).runs.at(-1).detail).toBe(detail)
    expect(judged([on("a", printed(name))]).tests).toMatchObject({ passed, skipped, failed: 0 })
  })

  it.each(NAMES.filter((name) => name.endsWith("-failing")))(
    "names the failure of %s, whatever the exit code",
    (name) => {
      for (const exit of [0, 1]) {
        const report = judged([on("a", printed(name), { exit })])
        expect(report.status).toBe("failed")
        expect(report.tests.findings).toMatchObject([
          { test: expect.stringMatching(/adds$|^one$/i), message: expect.stringMatching(/planted|^Failed$/) },
        ])
      }
    },
  )

  it.each(PASSING)("%s alike from Windows", (name) => {
    const fromWindows = (text) =>
      text
        .replace(/(?<=\btests?|src|\]|\))\/(?=[\w[({-])/g, (slash, at) =>
          text.startsWith(ROOT, at - 13) ? slash : "\\",
        )
        .replace(/[✓✔]/g, (mark) => (/^(jest|mocha)/.test(name) ? "√" : mark))
        .replaceAll("\n", "\r\n")
    const argv = name.startsWith("node") ? ["node", "--test"] : ["make"]
    expect(outline(pair(printed(name), printed(name, fromWindows), { command_argv: argv }, { os: "windows" }))).toEqual(
      ["consistent"],
    )
  })

  it.each(PASSING)("%s beside every other runner", (name) => {
    const totalOf = (output) => judged([on("a", output)]).tests.total
    for (const other of PASSING) {
      const [first, second] = [printed(name), printed(other)]
      const both = { stdout: first.stdout + second.stdout, stderr: first.stderr + second.stderr }
      const { runs, unaccounted } = readTranscript(both, [ROOT])
      const total = runs.reduce((sum, { totals }) => sum + totals.passed + totals.skipped, 0)
      expect([other, total, unaccounted]).toEqual([other, totalOf(first) + totalOf(second), []])
    }
  })

  it.each(["\tbackup\t30s", "3 warnings in 0.52s", "Tests: 3 total", "Ran 3 tests in 0.1s", "# duration_ms 3"])(
    "finds no runner in %j",
    (line) => expect(readTranscript(stdout("first", line), [])).toBeUndefined(),
  )

  it("gives a valid transcript and report for any damaged output", () => {
    const { below, pick, shuffled } = chance(5)
    for (let round = 0; round < 300; round++) {
      const name = pick(NAMES)
      const damaged = printed(name, (text) => {
        const lines = text.split("\n")
        const [at, size] = [below(lines.length), below(6)]
        const part = lines.slice(at, at + size)
        return lines.toSpliced(at, size, ...pick([[], shuffled(part), [...part, ...part], [part.join("")]])).join("\n")
      })
      expect(Schema.is(Schema.UndefinedOr(Transcript))(readTranscript(damaged, [ROOT]))).toBe(true)
      expect(Schema.is(Report)(pair(printed(name), damaged))).toBe(true)
    }
  })
})

describe("comparing", () => {
  const NODE = { command_argv: ["node", "--test"] }

  it("finds TAP and the spec form alike, and quotes what a test printed otherwise", () => {
    expect(pair(printed("node-tap"), printed("node-spec"), NODE)).toMatchObject({
      status: "consistent",
      compare: "tests",
      notes: [
        expect.stringMatching(/^In stdout, a has "random 0\.35.* and b has "random 0\.86/),
        expect.stringContaining("pid: "),
        expect.stringContaining("It differs in 7 more lines."),
      ],
      outputs: [{ labels: ["a"] }, { labels: ["b"] }],
    })
  })

  it.each(["vitest", "jest", "unittest", "go"])(
    "falls to what both the default and the verbose form of %s give",
    (name) => {
      const argv = { vitest: ["vitest"], jest: ["jest"], unittest: ["python3", "-m", "unittest"], go: ["go", "test"] }[
        name
      ]
      expect(pair(printed(name), printed(`${name}-verbose`), { command_argv: argv })).toMatchObject({
        status: "consistent",
        notes: expect.arrayContaining([expect.stringMatching(/printed only (files|totals|packages)/)]),
      })
    },
  )

  const cargo = (...tests) => {
    const count = (outcome) => tests.filter((test) => test.endsWith(outcome)).length
    return stdout(
      `running ${tests.length} tests`,
      ...tests.map((test) => `test ${test.replace(" ", " ... ")}`),
      `test result: ok. ${count("ok")} passed; 0 failed; ${count("ignored")} ignored; 0 measured; 0 filtered out; finished in 0.00s`,
    )
  }

  it("ignores the order, unless text is asked for", () => {
    const [first, second] = [cargo("a ok", "b ok"), cargo("b ok", "a ok")]
    const verdicts = [undefined, "text", "lines"].map((compare) => pair(first, second, compare && { compare }).status)
    expect(verdicts).toEqual(["consistent", "divergent", "consistent"])
  })

  it("explains a skip only by the operating system, and a missing test by nothing", () => {
    const [all, skips, lacks] = [cargo("a ok", "b ok"), cargo("a ok", "b ignored"), cargo("a ok")]
    const windows = { os: "windows" }
    expect(outline(pair(all, skips, {}, windows))).toEqual(["divergent-platform", "b is skipped on b only"])
    expect(outline(pair(all, skips))).toEqual(["divergent", "b is skipped on b only"])
    expect(outline(pair(all, lacks, {}, windows))).toEqual(["divergent", "b is missing on b only"])
    expect(judged([on("a", all), on("b", skips, windows), on("c", all, windows)]).status).toBe("divergent")
  })

  it("counts the tests of a skipped suite or module as skipped", () => {
    const spec = (lines, ...numbers) =>
      stdout(
        "✔ a (1ms)",
        ...lines,
        ...["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo", "duration_ms"].map(
          (word, place) => `ℹ ${word} ${numbers[place] ?? 0}`,
        ),
      )
    const [whole, skipped] = [
      spec(["▶ posix", "  ✔ b (1ms)", "✔ posix (1ms)"], 2, 1, 2),
      spec(["﹣ posix (1ms) # SKIP"], 1, 1, 1),
    ]
    expect(outline(pair(whole, skipped, {}, { os: "windows" }))).toEqual([
      "divergent-platform",
      "posix > b is skipped on b only",
    ])

    const without = (total) =>
      printed("pytest", (text) =>
        text.replace(/^tests\/test_plain.*\n(?:[.s]+ .*\n)?/m, "").replace("126 passed, 4 skipped", total),
      )
    expect(pair(printed("pytest"), without("84 passed, 4 skipped"), {}, { os: "windows" }).status).toBe(
      "divergent-platform",
    )
    expect(outline(pair(printed("pytest"), without("84 passed, 3 skipped"), {}, { os: "windows" }))).toEqual([
      "divergent",
      "tests/test_plain.py is missing on b only",
    ])
  })

  it("sees in Jest's totals what its files do not show", () => {
    const fewer = printed("jest", (text) => text.replace("15 passed, 20 total", "14 passed, 19 total"))
    expect(outline(pair(printed("jest"), fewer))).toEqual([
      "divergent",
      "Jest has 15 passed, 5 skipped on a; 14 passed, 5 skipped on b",
    ])
  })

  it("lacks a result from a machine that passed no test", () => {
    for (const idle of [cargo(), cargo("a ignored"), stdout("nothing to do")])
      expect(pair(cargo("a ok"), idle)).toMatchObject({ reason: "incomplete", missing: ["the tests of b"] })
  })

  it.each([
    ["node-tap", /^ *ok \d+ - adds\n/m],
    ["node-spec", /^ *✔ adds.*\n/m],
    ["tape", /^ok 2 .*\n/m],
    ["vitest", /^ ✓ test\/plain.*\n/m],
    ["jest", /^PASS test\/plain.*\n/m],
    ["mocha", /^ *✔ adds.*\n/m],
    ["ava", /^ *✔ two.*\n/m],
    ["pytest", /^tests\/test_plain.*\n/m],
    ["unittest-verbose", /^test_adds .*\n/m],
    ["go-verbose", /^--- PASS: TestAdds.*\n/m],
    ["cargo", /^test panics.*\n/m],
    ["ctest", /^.* Test #1: .*\n/m],
  ])("compares %s as text when its totals do not add up", (name, line) => {
    expect(
      pair(
        printed(name),
        printed(name, (text) => text.replace(line, "")),
      ),
    ).toMatchObject({
      status: "divergent",
      compare: "text",
      notes: expect.arrayContaining([expect.stringContaining("do not add up")]),
    })
  })

  it.each(PASSING)("compares the stdout before and after %s, but no banner and no stderr", (name) => {
    const around = (before, after, stderr = "") => ({
      stdout: `${before}\n${printed(name).stdout}${after}\n`,
      stderr: stderr + printed(name).stderr,
    })
    const wrapped = { command_argv: ["make"] }
    expect(pair(around("sum 41", ""), around("sum 42", ""), wrapped).differences).toMatchObject([
      { field: "stdout", values: { "id-a": "sum 41", "id-b": "sum 42" } },
    ])
    expect(pair(around("", "sum 41"), around("", "sum 42"), wrapped).status).toBe("divergent")
    const banner = "make[1]: Entering directory '/x'\n\n> a@1.0.0 test\n> run\n"
    expect(pair(around(banner, "", "npm warn old\n"), around("", "Done in 3.1s."), wrapped).status).toBe("consistent")
  })

  it.each([
    ["pytest", "pytest", /^tests\/test_plain[^]*/m],
    ["mocha", "npm test", /^ {2}file 3[^]*/m],
    ["cargo", "cargo test", /^test later[^]*?^test result.*/m],
    ["unittest", "python -m unittest", /^-{70}[^]*/m],
  ])("lacks the rest of a run of %s that stopped with exit code 0", (name, command, rest) => {
    const stopped = printed(name, (text) => text.replace(rest, ""))
    const request = { command_argv: command.split(" ") }
    expect(pair(stopped, stopped, request)).toMatchObject({
      reason: "incomplete",
      summary: expect.stringContaining("stopped midway"),
    })
    expect(pair(printed(name), printed(name), request).status).toBe("consistent")
  })

  it.each([
    [["pytest", "-q"], "", "partial"],
    [["npm", "test"], "\n> a@1.0.0 test\n> mocha\n\n", "partial"],
    [["npm", "test"], "\n> a@1.0.0 test\n> mocha; true\n\n\n Exception during run: Error: no module\n", "partial"],
    [["sh", "-c", "pytest -qq; true"], "F  [100%]\nFAILED test_a.py::test_a - assert 0\n", "partial"],
    [["pytest", "-qq"], "..  [100%]\n", "consistent"],
    [["pytest", "-q"], "..F", "partial"],
    [["make"], "test_a (m.A.test_a) ... FAIL\ntest_b (m.A.test_b) ... ", "partial"],
    [["make"], "...", "consistent"],
    [["mocha", "-R", "tap"], "ok 1 passes\n", "partial"],
    [["node", "a.js"], "✔ passes (1.707857ms)\n", "partial"],
    [["make"], "...Finished\n", "consistent"],
    [["make"], "....ssF", "partial"],
    [
      ["make"],
      "Error: no module\n    at async formattedImport (node_modules/mocha/lib/esm-utils.js:7:14)\n",
      "partial",
    ],
    [["make"], "\n\n  Checks\n    ✔ disk\n", "consistent"],
    [["mocha", "-R", "xunit", "-O", "output=a.xml"], "", "consistent"],
  ])("judges %j that exits 0 after printing %j as %s", (command_argv, stdout, status) =>
    expect(pair({ stdout, stderr: "" }, { stdout, stderr: "" }, { command_argv }).status).toBe(status),
  )

  it("tells a node:test test that throws after it has skipped itself from one that does not, in either form", () => {
    const totals = ["tests 2", "suites 0", "pass 1", "fail 0", "cancelled 0", "skipped 1", "todo 0", "duration_ms 9.1"]
    const skip = "﹣ skips (0.482729ms) # no"
    const spec = (...after) => stdout("✔ ok (1.707857ms)", skip, ...totals.map((line) => `ℹ ${line}`), ...after)
    const threw = spec("", "✖ failing tests:", "", "test at a.test.cjs:3:1", skip, "  Error: x")
    const tap = stdout(
      "TAP version 13",
      "ok 1 - ok",
      "not ok 2 - skips # SKIP no",
      "1..2",
      ...totals.map((line) => `# ${line}`),
    )
    expect(pair(threw, spec()).status).toBe("divergent")
    expect(pair(threw, tap).status).toBe("consistent")
  })

  it("does not take the dots that a test prints for a run that stopped", () => {
    const dotted = { stdout: "...", stderr: printed("unittest").stderr }
    expect(pair(dotted, dotted, { command_argv: ["python3", "-m", "unittest"] }).status).toBe("consistent")
  })

  it("takes what unittest's tests print for its own when Python has options", () => {
    const printing = (stdout) => ({ stdout, stderr: printed("unittest").stderr })
    const command_argv = ["python3", "-X", "dev", "-W", "error", "-m", "unittest"]
    expect(pair(printing("0.41\n"), printing("0.42\n"), { command_argv }).status).toBe("consistent")
  })

  it("fails on a file that did not load or an error outside the tests, when a wrapper hides the exit code", () => {
    const unloaded = printed("jest", (text) =>
      text.replace("Test Suites: 5", "FAIL test/b.test.js\nTest Suites: 1 failed, 5"),
    )
    const erred = printed("vitest", (text) => text.replace("   Start at", "     Errors  1 error\n$&"))
    const verdict = (output, ...command_argv) => pair(output, output, { command_argv }).status
    expect([verdict(unloaded, "make"), verdict(erred, "make"), verdict(erred, "vitest")]).toEqual([
      "failed",
      "failed",
      "consistent",
    ])
  })

  it("believes the exit code of a runner only when nothing can have hidden it", () => {
    const erred = printed("vitest", (text) => text.replace("   Start at", "     Errors  1 error\n$&"))
    const verdict = (script, ...command_argv) => {
      const output = { ...erred, stdout: erred.stdout.replace(/^[^]*?(?=^ RUN)/m, `\n> a@1.0.0 test\n> ${script}\n\n`) }
      return pair(output, output, { command_argv }).status
    }
    expect(verdict("eslint . && vitest", "npm", "test")).toBe("consistent")
    expect(verdict("vitest || true", "npm", "test")).toBe("failed")
    expect(verdict("vitest", "sh", "-c", "npm test | cat")).toBe("failed")
    expect(verdict("vitest", "sh", "ci.sh")).toBe("failed")
  })

  it.each([
    ["jest", /^PASS \S+$/m, "$& (6.721s)"],
    ["jest-verbose", /^( +✓ \w+)(?: \(\d+ ms\))?$/m, "$1 (24ms)"],
  ])("reads the times in %s as Jest 24 writes them", (name, line, timed) => {
    const slow = printed(name, (text) => text.replace(line, timed))
    expect(slow).not.toEqual(printed(name))
    expect(pair(slow, printed(name)).status).toBe("consistent")
  })

  it("keeps a time that is part of a Jest test's name", () => {
    const named = (time) =>
      printed("jest-verbose", (text) => text.replace(/^( +✓ \w+)(?: \(\d+ ms\))?$/m, `$1 (100ms)${time}`))
    expect(pair(named(""), named(" (5 ms)")).status).toBe("consistent")
  })

  it.each([
    ["ava", /^ {2}1 test failed$/m],
    ["cargo", /^test result: FAILED.*/m],
    ["go", /^FAIL\t.*/m],
    ["jest", /^Tests: .*/m],
    ["mocha", /^ {2}1 failing$/m],
    ["node-spec", /^ℹ fail .*/m],
    ["node-tap", /^# fail .*\n.*/m],
    ["tape", /^# fail .*/m],
    ["tape", /^not ok .*adds.*|^not ok .*planted.*/m],
    ["unittest", /^FAILED .*/m],
    ["vitest", /^ +Tests .*/m],
  ])("fails %s when a filter has left only %s", (name, kept) => {
    const [line] = kept.exec(Object.values(printed(`${name}-failing`)).join("\n"))
    expect(pair(stdout(line), stdout(line), { command_argv: ["sh", "ci.sh"] }).status).toBe("failed")
  })

  it("finds the same test under another object address", () => {
    const at = (address) =>
      stdout(
        "=== test session starts ===",
        `a.py::test[<object at 0x${address}>] PASSED [100%]`,
        "=== 1 passed in 0.01s ===",
      )
    expect(pair(at("7f01"), at("7fb2")).status).toBe("consistent")
  })

  it("takes Vitest's hints on speed for its own", () => {
    const hint = "    Isolate  2 workers spawned · ~656ms startup each\n             at least ~656ms faster\n"
    const hinted = printed("vitest", (text) => text.replace(/^ +Duration .*\n/m, `$&${hint}`))
    expect(pair(printed("vitest"), hinted, { command_argv: ["make"] }).status).toBe("consistent")
  })

  it("takes all stdout for the runner's only when nothing else was started", () => {
    const verdict = (argv, script) => {
      const output = (value) => ({
        ...printed("unittest"),
        stdout: `${script ? `\n> a@1 test\n> ${script}\n\n` : ""}${value}\n`,
      })
      return pair(output(41), output(42), { command_argv: argv }).status
    }
    expect(verdict(["C:\\Python\\python.exe", "-m", "unittest"])).toBe("consistent")
    expect(verdict(["npm", "test"], "CI=1 python3 -m unittest")).toBe("consistent")
    expect(verdict(["npm", "test"], "python3 -m unittest && node sum.js")).toBe("divergent")
    expect(verdict(["sh", "-c", "npm test; node sum.js"], "python3 -m unittest")).toBe("divergent")
    expect(verdict(["./check", "unittest"])).toBe("divergent")
  })

  it("passes a test that a retry made pass, and names it", () => {
    const retried = printed("ctest", (text) =>
      text.replace(/^.* Test #1: .*\n/m, "1/3 Test #1: one ...***Failed    0.01 sec\n$&"),
    )
    expect(outline(pair(printed("ctest"), retried))).toEqual([
      "consistent",
      "one is flaky on b only, and passed after a retry",
    ])

    const again = (file) => ({
      stdout: `${printed("pytest-failing").stdout}=== test session starts ===\n${file} . [100%]\n=== 1 passed in 0.01s ===\n`,
      stderr: "",
    })
    expect(outline(pair(printed("pytest"), again("tests/a b/test_one.py")))[0]).toBe("consistent")
    expect(pair(printed("pytest"), again("tests/test_other.py")).reason).toBe("mixed")
  })

  it("reads output that is too long to send from what the agent found in it", () => {
    const tests = Array.from({ length: 60_000 }, (_, place) => `module::a_test_with_a_long_name_${place} ok`)
    const long = (name, lines) => {
      const output = stdout(
        `running ${lines.length} tests`,
        lines.map((line) => `test ${line.replace(" ", " ... ")}`).join("\n"),
        `test result: ok. ${lines.length} passed; 0 failed; 0 ignored; 0 measured`,
      )
      return on(name, output, { envelope: { transcript: readTranscript(output, []) } })
    }
    const machines = [long("a", tests), long("b", tests.slice(1).toReversed())]
    expect(JSON.stringify(machines[0].envelope).length).toBeLessThan(500_000)
    expect(outline(judged(machines))).toEqual(["divergent", "module::a_test_with_a_long_name_0 is missing on b only"])
  })
})

it("says so when every slice ran the same tests", () => {
  const notesOn = (...names) =>
    judged(
      names.map((name, index) => on("a", printed(name), { index })),
      { mode: "split", index_total: 2 },
    ).notes
  expect([notesOn("cargo", "cargo"), notesOn("cargo", "ctest")]).toEqual([[expect.stringContaining("same tests")], []])
})

describe("a queue", () => {
  const queue = (...batches) =>
    judged(
      batches.map(([items, output, more], index) => on("a", output, { index, lease: { items }, ...more })),
      { items: batches.flatMap(([items]) => items), command_argv: ["npm", "test", "--", "{items}"] },
    )
  const pytest = (total, ...lines) => stdout("=== test session starts ===", ...lines, `=== ${total} in 0.01s ===`)
  const passing = [["test_a.py"], pytest("1 passed", "test_a.py . [100%]")]

  it("lacks an item that the runner does not name", () => {
    expect(queue([["test/plain.test.js"], printed("jest")]).status).toBe("consistent")
    expect(queue([["./test/plain.test.js", "plain.test.js", "test/[id]/page.test.js"], printed("jest")])).toMatchObject(
      { reason: "incomplete", missing: ["plain.test.js", "test/[id]/page.test.js"] },
    )
  })

  it("doubts an item that reads as a pattern where no file is named, unless it ran alone or was quoted", () => {
    const [odd, output] = ["test/[slug]/a.test.js", printed("node-tap")]
    expect(queue([[odd, "b.test.js"], output]).missing).toEqual([odd])
    expect(queue([[odd, "b.test.js"], output, { envelope: { items_quoted: true } }]).missing).toEqual([])
    expect(queue([[odd], output]).missing).toEqual([])
    expect(queue([[odd], output], [["test/s/a.test.js"], output]).missing).toEqual([odd])
  })

  it("lacks a batch that ran no test", () => {
    expect(queue(passing, [["test_b.py"], stdout("usage")]).missing).toEqual(["test_b.py"])
    expect(queue(passing, [["test_b.py"], pytest("no tests ran"), { exit: 5 }])).toMatchObject({
      reason: "incomplete",
      missing: ["test_b.py"],
    })
  })

  it("passes a file that skips itself, alone or in a batch", () => {
    const skipped = { status: "consistent", notes: expect.arrayContaining(["Skipped as a whole: test_b.py."]) }
    expect(queue(passing, [["test_b.py"], pytest("1 skipped"), { exit: 5 }])).toMatchObject(skipped)
    expect(queue([["test_a.py", "test_b.py"], pytest("1 passed, 1 skipped", "test_a.py . [100%]")])).toMatchObject(
      skipped,
    )
    expect(queue(passing, [["test_b.py"], stdout("other"), { exit: 5 }]).status).toBe("failed")
  })

  it("fails on one failing item, and names it", () => {
    const items = ["test/plain.test.js", "test/[slug]/page.test.js"]
    expect(queue(passing, [items, printed("jest-failing"), { exit: 1 }])).toMatchObject({
      status: "failed",
      summary: "Failed: test/[slug]/page.test.js on a #1.",
    })
  })
})
