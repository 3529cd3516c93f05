import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { readJUnit } from "../../src/domain/fleet/junit.ts"
import { junitReport } from "../../src/domain/fleet/reports/junitXml.ts"
import { chance, judged } from "./support/records.ts"

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.xml`, import.meta.url), "utf8")
const read = (text, root = "/home/dev/project") => readJUnit([{ path: "junit.xml", data: Buffer.from(text) }], root)
const outline = ({ cases }) => cases.map(({ file, name, status }) => `${file} | ${name} | ${status}`)
const suite = (...cases) => `<testsuite name="s">${cases.join("")}</testsuite>`

describe("reading", () => {
  it("what Vitest wrote", () => {
    expect(outline(read(fixture("vitest")))).toEqual([
      "test/a.test.ts | math > adds <&> 你好 | passed",
      "test/a.test.ts | math > fails | failed",
      "test/a.test.ts | math > later | skipped",
      "test/b.test.ts | test/b.test.ts | failed",
    ])
    expect(read(fixture("vitest")).cases[1]).toMatchObject({
      duration_ms: 6,
      message: "expected 41 to be 42 // Object.is equality",
    })
  })

  it("what node --test wrote", () => {
    expect(outline(read(fixture("node")))).toEqual([
      "n/a.test.mjs | top | passed",
      "n/a.test.mjs | todo | skipped",
      'n/a.test.mjs | math > adds "q" | passed',
      "n/a.test.mjs | math > in > fails | failed",
      "n/a.test.mjs | math > later | skipped",
      "n/a.test.mjs | parent > kid | passed",
    ])
  })

  it("gives a test one name under any root and separator", () => {
    const onWindows = fixture("node").replaceAll("/home/dev/project/n/", "c:\\Work\\Project\\n\\")
    expect(read(onWindows, "C:\\Work\\Project")).toEqual(read(fixture("node")))
  })

  it("takes a BOM, CRLF, blank lines and colour codes", () => {
    const messy = `\ufeff\r\n${fixture("vitest").replaceAll("\n", "\r\n").replace("hi", "\x1b[31mhi&#27;[0m\x00")}`
    expect(read(messy)).toEqual(read(fixture("vitest")))
  })

  it("keeps the class of a test that also names its file, and counts an error as a failure", () => {
    const pytest = suite(
      '<testcase classname="tests.test_a.TestX" file="tests/test_a.py" name="test_y"><error message="no db"/></testcase>',
    )
    expect(outline(read(pytest))).toEqual(["tests/test_a.py | tests.test_a.TestX > test_y | failed"])
  })

  it.each([
    ["", /XML/],
    ["<html/>", /<html>/],
    [fixture("node").slice(0, 600), /XML/],
    ["<testsuite>".repeat(500), /XML/],
  ])("says why it cannot read a file (%#)", (text, problem) =>
    expect(read(text)).toEqual({
      cases: [],
      unreadable: [{ path: "junit.xml", problem: expect.stringMatching(problem) }],
    }),
  )

  it("never throws on a damaged file", () => {
    const { below, pick, text } = chance(4)
    const sample = fixture("node")
    for (let round = 0; round < 300; round++) {
      const at = below(sample.length)
      const damage = text(["<", ">", "&", '"', "\0", "<![CDATA[", "&#x0;", "\ud800", 'time="1e999" ', "<testcase>"], 3)
      const { cases, unreadable } = read(sample.slice(0, at) + damage + sample.slice(at + pick([0, 1, 40])))
      expect(cases.length > 0).toBe(unreadable.length === 0)
      expect(cases.every(({ duration_ms }) => Number.isFinite(duration_ms))).toBe(true)
    }
  })
})

describe("comparing", () => {
  const junit = { junit: ["junit.xml"] }
  const reporting = (name, statuses, more = {}) => {
    const cases = Object.entries(statuses).map(([test, status]) => ({
      file: "path/x.test.ts",
      name: test,
      status,
      duration_ms: 1,
    }))
    return { name, stdout: name, envelope: { tests: { cases, unreadable: [] } }, ...more }
  }

  it("looks at tests, not at text or order", () => {
    const report = judged(
      [reporting("a", { x: "passed", y: "skipped" }), reporting("b", { y: "skipped", x: "passed" })],
      junit,
    )
    expect(report).toMatchObject({
      status: "consistent",
      compare: "tests",
      tests: { total: 4, passed: 2, skipped: 2, findings: [] },
    })
  })

  it("says which test fails where", () => {
    const report = judged(
      [reporting("mac", { name: "passed" }), reporting("win-desktop", { name: "failed" }, { exit: 1 })],
      junit,
    )
    expect(report).toMatchObject({
      reason: "mixed",
      tests: { findings: [{ test: "path/x.test.ts > name", finding: "fails on win-desktop only" }] },
    })
  })

  it.each([
    [{ x: "passed", y: "skipped" }, "is skipped on b only"],
    [{ x: "passed" }, "is missing on b only"],
  ])("finds %j divergent", (b, finding) => {
    const report = judged([reporting("a", { x: "passed", y: "passed" }), reporting("b", b)], junit)
    expect(report).toMatchObject({
      status: "divergent",
      differences: [{ field: "tests" }],
      tests: { findings: [{ finding }] },
    })
  })

  it("believes a failed test over an exit code of 0", () =>
    expect(judged([reporting("a", { x: "failed" })], junit).status).toBe("failed"))

  it("calls unreadable, empty and repeated reports incomplete", () => {
    const split = { ...junit, mode: "split", index_total: 2 }
    const reasons = [
      judged([reporting("a", { x: "passed" }), { name: "b", envelope: { tests: read("<oops") } }], junit),
      judged([reporting("a", {}), reporting("b", {}, { index: 1 })], split),
      judged([reporting("a", { x: "passed" }), reporting("b", { x: "passed" }, { index: 1 })], split),
      judged([reporting("a", { x: "passed" }), reporting("b", {}, { index: 1 })], split),
    ].map(({ reason }) => reason)
    expect(reasons).toEqual(["incomplete", "incomplete", "incomplete", null])
  })
})

describe("writing", () => {
  it("merges reports into one whose totals are the sum", () => {
    const machines = ["vitest", "node"].map((name, index) => ({
      name,
      index,
      exit: 1,
      envelope: { tests: read(fixture(name)) },
    }))
    const merged = junitReport(judged(machines, { junit: ["junit.xml"], mode: "split", index_total: 2 }))
    expect(merged).toContain('<testsuites name="T1" tests="10" failures="3" errors="0" skipped="3"')
    expect(outline(read(merged))).toEqual([...outline(read(fixture("vitest"))), ...outline(read(fixture("node")))])
  })

  it("shows a failure for any verdict that does not pass", () => {
    const statuses = (stdout) =>
      read(
        junitReport(
          judged([
            { name: "a", stdout: "41" },
            { name: "b", stdout },
          ]),
        ),
      ).cases.map(({ status }) => status)
    expect(statuses("41")).toEqual(["passed", "passed"])
    expect(statuses("42 ]]></failure>\x00\x1b")).toEqual(["passed", "passed", "failed"])
  })
})
