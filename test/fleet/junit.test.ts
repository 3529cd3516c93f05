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
    ['<testsuite name="s"><error message="no db"/><testcase name="a"/></testsuite>', "s"],
    ['<testsuite name="s" failures="0" errors="1"><testcase name="a"/></testsuite>', "s"],
    ['<testsuites errors="1"><testsuite name="s"><testcase name="a"/></testsuite></testsuites>', "(the suite)"],
    [suite('<testcase name="a" status="failed"/>'), "s > a"],
    [suite('<testcase name="a" status="fail"/>'), "s > a"],
    [suite('<testcase name="a"><failure/><rerunFailure/></testcase>'), "s > a"],
  ])("finds the failure in %s", (text, name) =>
    expect(read(text).cases.filter(({ status }) => status === "failed")).toMatchObject([{ name }]),
  )

  const declaring = (encoding, name) =>
    `<?xml version="1.0" encoding="${encoding}"?>${suite(`<testcase name="${name}"/>`)}`
  it.each([
    ["你好", Buffer.from(declaring("GBK", "\xc4\xe3\xba\xc3"), "latin1")],
    ["café", Buffer.from(declaring("ISO-8859-1", "café"), "latin1")],
    ["你好", Buffer.from(`\ufeff${declaring("UTF-16", "你好")}`, "utf16le")],
    ["你好", Buffer.from(declaring("UTF-16", "你好"), "utf16le").swap16()],
    ["你好", Buffer.from(declaring("utf-16", "你好"))],
  ])("decodes %s as the file declares (%#)", (name, data) =>
    expect(read(data).cases).toMatchObject([{ name: `s > ${name}` }]),
  )

  it.each([
    [declaring("EBCDIC-9", "a"), /EBCDIC-9/],
    [Buffer.from(suite('<testcase name="caf\xe9"/>'), "latin1"), /not valid utf-8/],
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

  const sending = (name, text) => ({ name, envelope: { tests: read(text) } })

  it.each([
    ['<skipped type="pytest.skip"/>', '<skipped type="pytest.xfail"/>'],
    ['<skipped type="todo"/>', '<skipped type="todo"/><failure message="1"/>'],
  ])("tells %s from a test that failed as expected", (...outcomes) => {
    const [a, b] = outcomes.map((outcome) => suite(`<testcase name="x"/><testcase name="y">${outcome}</testcase>`))
    expect(judged([sending("a", a), sending("b", b)], junit)).toMatchObject({
      status: "divergent",
      tests: { findings: [{ finding: "has an expected failure on b; none on a" }] },
    })
  })

  it("finds the same tests where only one machine names their files", () => {
    const passing = fixture("node")
      .replace(/<failure[^]*?<\/failure>/g, "")
      .replace(/ failures?="[^"]*"/g, "")
    const report = judged([sending("a", passing), sending("b", passing.replace(/ file="[^"]*"/g, ""))], junit)
    expect(report).toMatchObject({ status: "consistent", tests: { total: 12, findings: [] } })
  })

  it.each([
    suite('<testcase name="a"><flakyFailure message="once"/></testcase>'),
    suite('<testcase name="a"><rerunError message="once"/></testcase>'),
    '<testsuite name="s" failures="1"><testcase name="a"><failure message="once"/></testcase><testcase name="a"/></testsuite>',
  ])("passes a test that passed on a retry, and names it as flaky: %s", (text) => {
    expect(judged([sending("a", suite('<testcase name="a"/>')), sending("b", text)], junit)).toMatchObject({
      status: "consistent",
      tests: { findings: [{ test: "s > a", finding: expect.stringContaining("flaky on b"), message: "once" }] },
    })
  })

  it("finds the same test where Node 20 drops a line break from its name", () => {
    const named = (more) => suite(`<testcase classname="test" ${more}/>`)
    const machines = [sending("a", named('name="a\\bc"')), sending("b", named('name="a\\b&#10;c" file="x.js"'))]
    expect(judged(machines, junit).status).toBe("consistent")
  })

  it("takes no namesake for a retry from a runner that records none so", () => {
    const text = `<testsuites name="vitest tests">${suite('<testcase name="a"><failure/></testcase><testcase name="a"/>')}</testsuites>`
    expect(judged([sending("a", text)], junit).status).toBe("failed")
  })

  it("says whose message is whose", () => {
    const failing = (name, sum) => sending(name, suite(`<testcase name="a"><failure message="got ${sum}"/></testcase>`))
    const messageOf = (sum) => judged([failing("a", 41), failing("b", sum)], junit).tests.findings[0].message
    expect([messageOf(41), messageOf(42)]).toEqual(["got 41", "(a) got 41; (b) got 42"])
  })

  it("judges 150,000 tests, which travel packed", () => {
    const cases = Array.from(
      { length: 150_000 },
      (_, place) => `<testcase classname="c${place % 900}" name="t${place}"/>`,
    )
    const machine = sending("a", suite(cases.join(""), '<testcase name="last"><failure/></testcase>'))
    expect(JSON.stringify(machine).length).toBeLessThan(2 ** 22)
    expect(judged([machine], junit).tests).toMatchObject({ total: 150_001, findings: [{ test: "s > last" }] })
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
