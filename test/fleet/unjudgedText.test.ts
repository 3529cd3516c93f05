// Text beside a test runner that it has not judged: what is compared, what is only quoted, and how it is counted.
import { describe, expect, it } from "vitest"
import { evidenceText, failuresApart } from "../../src/domain/fleet/reports/brief.ts"
import { judge } from "../../src/domain/fleet/verdict/judge.ts"
import { judged, recordOf } from "./support/records.ts"
import { command, on, pair, PAIRS, printedIn, recorded, stdout } from "./support/runnerOutput.ts"

const printed = printedIn(new URL("../runners/", PAIRS))
const changed = (output, from, to) => {
  expect(output.stdout).toMatch(from)
  return { ...output, stdout: output.stdout.replace(from, to) }
}
const quotes = ({ notes }) => notes.filter((note) => /^In std/.test(note))

describe("a program without tests", () => {
  it.each([
    ["cargo-own-harness", "case 1 ... FAILED"],
    ["go-own-main", "case 1 ... FAILED"],
    ["node-script", "checked 3 things"],
  ])("differs by what it prints in %s", (name, line) => {
    const { first, second, request } = recorded(`unjudged/${name}`)
    for (const report of [pair(first, second, request), pair(second, first, request)]) {
      expect(report).toMatchObject({ status: "divergent", compare: "tests", differences: [{ field: "stdout" }] })
      expect(report.differences[0].diffs[0].unified).toContain(line)
    }
  })

  it("differs behind npm too, and not by its speed or Criterion's plotter", () => {
    const { first, request } = recorded("alike/cargo-own-harness")
    const printing = (text) => changed(first, "case 1 ... ok", text)
    const behindNpm = (text) => stdout("", "> p@1.0.0 test", "> cargo test", "", printing(text).stdout)
    expect(pair(behindNpm("sum 41"), behindNpm("sum 42"), command("npm test")).status).toBe("divergent")
    expect(pair(printing("finished in 0.02s"), printing("finished in 0.03s"), request).status).toBe(
      "divergent-platform",
    )
    const bench = "Testing fib\nSuccess"
    const plotter = `Gnuplot not found, using plotters backend\n${bench}`
    expect(pair(printing(bench), printing(plotter), request).status).toBe("consistent")
  })

  it("counts as skipped where only one system's TestMain leaves, whatever it says", () => {
    const { first, request } = recorded("alike/go-own-main")
    const leaving = changed(first, /=== RUN[^]*\nPASS\n/, "not on Windows\n")
    expect(pair(first, leaving, request, { os: "windows" }).status).toBe("divergent-platform")
    expect(pair(first, leaving, request).status).toBe("divergent")
  })

  it("is not blamed for a line that the file before it printed late", () => {
    const { first, second, request } = recorded("alike/node-script")
    const late = changed(second, /(closing\n)([^]*ℹ done\n)/, "$2$1")
    expect(pair(first, late, request).status).toBe("consistent")
    expect(pair(second, late, request).status).toBe("consistent")
  })

  it("is told from another that prints its lines on the other machine", () => {
    const { second, request } = recorded("alike/node-script")
    const scripts = (one, two) =>
      changed(changed(second, /✔ last (.*)\nℹ done/, `${one}\n✔ test/b.test.js $1`), "checked 3 things", two)
    expect(pair(scripts("ok", "FAILED"), scripts("FAILED", "ok"), request).status).toBe("divergent")
  })
})

it("lacks the rest of a Go package whose test exits midway", () => {
  const { first, second, request } = recorded("unjudged/go-exit")
  const asEvents = (output) =>
    stdout(
      ...output.stdout
        .split("\n")
        .map((line) => JSON.stringify({ Time: "1", Action: "output", Package: "p", Output: `${line}\n` })),
    )
  for (const report of [pair(first, second, request), pair(asEvents(first), asEvents(second), request)])
    expect(report).toMatchObject({ reason: "incomplete", summary: expect.stringContaining("stopped midway on b.") })
})

it("fails a machine whose TestMain hides a failed test", () => {
  const { first, second, request } = recorded("unjudged/go-hidden-failure")
  const quiet = (output) => changed(output, /^(?:=== RUN|--- PASS).*\n/gm, "")
  for (const report of [pair(first, second, request), pair(quiet(first), quiet(second), command("go test"))]) {
    expect(report).toMatchObject({ status: "partial", reason: "mixed" })
    expect(evidenceText(report)).toContain("1 test failed, although the exit code was 0")
  }
  const retried = changed(second, /^FAIL\n/m, "FAIL\n=== RUN   TestX\n--- PASS: TestX (0.00s)\nPASS\n")
  expect(pair(retried, retried, request).status).toBe("consistent")
})

describe("changed paths", () => {
  const changing = (...lists) =>
    judged(lists.map((changed_paths, place) => ({ name: "ab"[place], envelope: { changed_paths } })))
  const built = (id) => [
    ...Array.from({ length: 30 }, (_, place) => `target/debug/deps/lib${place}.rlib`),
    `target/debug/incremental/s-${id}.lock`,
  ]

  it("hold a folder that marks itself as a cache as one", () => {
    const cargo = (id) => ["Cargo.lock", "target/CACHEDIR.TAG", ...built(id)]
    expect(changing(cargo("x"), cargo("y")).status).toBe("consistent")
    expect(changing(cargo("x"), ["Cargo.lock", "target/"]).status).toBe("consistent")
    expect(changing(cargo("x"), [...cargo("y"), "targets.txt"]).status).toBe("divergent")
    expect(changing(["CACHEDIR.TAG", "x"], ["CACHEDIR.TAG", "y"]).status).toBe("divergent")
  })

  it("show first those that differ, with the next step", () => {
    const text = evidenceText(changing(built("x"), built("y")))
    expect(text).toContain("a: target/debug/incremental/s-x.lock, ")
    expect(text).toContain("b: target/debug/incremental/s-y.lock, ")
    expect(text).toContain("add their folder to .gitignore")
  })
})

describe("the note on text that is not compared", () => {
  it.each([
    "cargo-own-harness",
    "cargo-threads",
    "mocha-parallel",
    "mocha-parallel-spec",
    "mocha-times",
    "node-24-and-20",
    "pytest-random-order",
    "pytest-shuffled-verbose",
    "pytest-workers",
    "unittest-3.12.1-verbose",
    "vitest-dots",
  ])("is absent from %s", (name) => {
    const { first, second, request } = recorded(`alike/${name}`)
    expect(first).not.toEqual(second)
    expect(quotes(pair(first, second, request))).toEqual([])
  })

  const mocha = (...lines) => ({ ...printed("mocha"), stderr: stdout(...lines).stdout })

  it("quotes the pair of lines, for a terminal and for a model", () => {
    const report = pair(
      mocha("took 3ms", "in /tmp/x1", "generated 12 files"),
      mocha("npm notice new", "generated 11 files", "in /tmp/y2", "took 4ms"),
    )
    const note =
      'In stderr, a has "generated 12 files" and b has "generated 11 files". Beside a test runner, stderr is not compared.'
    expect(report).toMatchObject({ status: "consistent", notes: [note] })
    expect(evidenceText(report)).toContain(note)
    expect(failuresApart(report, new Set(["a", "b"]))[0]).toContain(note)
  })

  it.each([
    ["go-cover", /coverage: 100.0% of statements" and b has .*coverage: 31.9%.*not by coverage, warnings/],
    ["vitest-coverage", /"All files \| 100 .* b has "All files \| 97.02 .*\n.*"extra.ts \| 100 .*"extra.ts \| 0 /],
    ["vitest-coverage", /In stderr, a has no such line and b has "npm warn Unknown user config/],
    ["cargo-build-warning", /^In stderr, a has no such line and b has "warning: maplit@1.0.2: libfoo not found.*$/],
  ])("quotes coverage and warnings in %s", (name, note) => {
    const { first, second, request } = recorded(`unjudged/${name}`)
    const report = pair(first, second, request)
    expect(report.status).toBe("consistent")
    expect(quotes(report).join("\n")).toMatch(note)
  })

  it.each([
    ["cargo-build-warning", "stderr", / +Compiling .*\n/, ""],
    ["cargo-build-warning", "stderr", /generated 3 warnings .*/, "generated 3 warnings (3 duplicates)"],
  ])("is absent from a cold and a warm %s", (name, stream, from, to) => {
    const { first, request } = recorded(`unjudged/${name}`)
    const warm = { ...first, [stream]: first[stream].replace(from, to) }
    expect(warm).not.toEqual(first)
    const report = pair(first, warm, request)
    expect([report.status, ...quotes(report)]).toEqual(["consistent"])
  })

  it("quotes Node's warning, unless only its process id differs", () => {
    const warning = (id) => mocha(`(node:${id}) Warning: Possible EventEmitter memory leak detected.`)
    expect(quotes(pair(warning(41), warning(977)))).toEqual([])
    expect(quotes(pair(warning(41), mocha()))).toEqual([expect.stringContaining("memory leak")])
  })

  it("quotes three pairs, first those that differ in words, and counts the rest", () => {
    const ports = (port) => ["mock", "db", "cache", "mail"].map((name) => `${name} server on port ${port}`)
    const failing = mocha(...ports(30090), "ERROR: could not generate fixtures")
    expect(quotes(pair(mocha(...ports(30225)), failing))).toEqual([
      'In stderr, a has no such line and b has "ERROR: could not generate fixtures".',
      'In stderr, a has "mock server on port 30225" and b has "mock server on port 30090".',
      expect.stringMatching(/"db server on port 30090"\. It differs in 2 more lines\. Beside/),
    ])
    const three = judged([on("a", mocha(...ports(1))), on("b", mocha(...ports(2))), on("c", failing)])
    expect(quotes(three)[0]).toContain('c has "ERROR')
  })

  it("finds a line that only a third machine prints", () =>
    expect(
      quotes(judged([on("a", mocha("took 3ms")), on("b", mocha("took 4ms")), on("c", mocha("took 5ms", "oh"))])),
    ).toEqual([expect.stringContaining('a has no such line and c has "oh"')]))
})

it("advises on a tracked file that setup changed", () => {
  const rewritten = { name: "a", envelope: { pre_tree_fingerprint: "8".repeat(40) } }
  const record = recordOf([rewritten])
  const report = judge({ ...record, task: { ...record.task, sync: { setup: ["npm", "install"] } } }, record.finished_at)
  expect(report).toMatchObject({
    status: "unverifiable",
    notes: [expect.stringContaining("changed a tracked file on a, such as a lock file, use a step that leaves it")],
  })
})

describe("counts", () => {
  it("are one machine's in the verdict, and say so where they are added up", () => {
    const { first, second, request } = recorded("alike/cargo-threads")
    const report = pair(first, second, request)
    expect(report.summary).toContain("(121 test results each, 14 skipped)")
    expect(evidenceText(report)).toContain("242 test results on all machines together: 214 passed")
  })

  it("do not take an item that skipped itself for one that passed", () => {
    const totals = (files, tests) => `Files=${files}, Tests=${tests},  0 wallclock secs ( 0.01 usr  0.00 sys )`
    const [passing, skipping] = ["t/a.t .. ok", "t/b.t .. skipped: Capture::Tiny 0.12 required"]
    const queue = (...batches) =>
      judged(
        batches.map(([items, output], index) => on("a", output, { index, lease: { items } })),
        { ...command("prove {items}"), mode: "split", split: "queue", items: ["t/a.t", "t/b.t"] },
      )
    const passed = (files) => ["All tests successful.", totals(files, 3), "Result: PASS"]
    for (const report of [
      queue([["t/a.t"], stdout(passing, ...passed(1))], [["t/b.t"], stdout(skipping, totals(1, 0), "Result: NOTESTS")]),
      queue([["t/a.t", "t/b.t"], stdout(passing, skipping, ...passed(2))]),
    ])
      expect(report).toMatchObject({
        summary: "Of 2 items, 1 passed exactly once and 1 was skipped, on a (2 test results, 1 skipped).",
        notes: ["Skipped as a whole: t/b.t."],
      })
  })
})

describe("a package from Go's cache", () => {
  const [ran, cached] = ["ok  \tsample/a\t0.01s", "ok  \tsample/a\t(cached)"]
  const event = JSON.stringify({ Time: "1", Action: "output", Package: "sample/a", Output: `${cached}\n` })

  it.each([cached, `${cached}\tcoverage: 50.0% of statements`, event])("has no result in %s", (line) =>
    expect(pair(stdout(ran), stdout(line), command("go test ./..."))).toMatchObject({
      status: "partial",
      summary: "go test replayed cached results on b, so those tests did not run. Exited with 0 on a and b.",
      missing: ["the tests of sample/a on b"],
    }),
  )

  it("has one if the same command ran it", () =>
    expect(pair(stdout(ran, cached), stdout(ran, cached), command("make")).status).toBe("consistent"))
})

it("quotes tape's assertions whose names differ, and not those that only moved", () => {
  const tape = (...lines) =>
    stdout("TAP version 13", "# adds", ...lines, "", "1..2", "# tests 2", "# pass  2", "", "# ok")
  const against = (...lines) => pair(tape("ok 1 sums", "ok 2 native works"), tape(...lines), command("tape a.js"))
  const renamed = against("ok 1 sums", "ok 2 fallback works")
  expect([renamed.status, ...quotes(renamed)]).toEqual([
    "consistent",
    expect.stringContaining('a has "ok 2 native works" and b has "ok 2 fallback works"'),
  ])
  expect(quotes(against("ok 1 native works", "ok 2 sums"))).toEqual([])
})
