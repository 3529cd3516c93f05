import { describe, expect, it } from "vitest"
import { redact } from "../../src/domain/secrets/redact.ts"
import { sha256 } from "../../src/domain/sha256.ts"
import { judged, KEY } from "./support/records.ts"

const [ONE, OTHER] = ["made-up-Zq92-vK7xx1", "made-up-Zq92-vK7xx2"]

/** An agent of the first release sends the text as it is, and plain hashes. */
const released = (name, stdout) => ({
  name,
  envelope: {
    stdout: { head: stdout, tail: "", omitted_bytes: 0, normalized_sha256: sha256(stdout) },
    stdout_sha256: sha256(stdout),
  },
})
const AGENTS = {
  "hides it": (name, stdout, secret) => ({ name, stdout, held: [secret] }),
  "does not hold it": (name, stdout) => ({ name, stdout }),
  "is of the first release": released,
}

const expectNoTrace = (report) => expect(JSON.stringify(report)).not.toMatch(new RegExp(`Zq92|redacted:|${KEY}`))

describe.each(Object.entries(AGENTS))("beside an agent that %s", (_, agent) => {
  // The clock keeps the two hashes apart, so that the texts must be compared.
  it.each(["at # using @ now", "at #\n@\nend", 'at # {"password": "@"}', "at # \x1b[1m@\x1b[0m, @"])(
    "equal secrets are equal and others are not, in %j",
    (form) => {
      const text = (second, secret) => form.replace("#", `08:00:0${second}`).replaceAll("@", secret)
      const holder = { name: "a", stdout: text(0, ONE), held: [ONE] }
      const same = judged([holder, agent("b", text(1, ONE), ONE)])
      expect(same.status).toBe("consistent")
      expectNoTrace(same)
      expect(judged([holder, agent("b", text(1, OTHER), OTHER)]).status).toBe("divergent")
    },
  )

  it("output that is too long to keep is still equal by its hash", () => {
    const stdout = `${"line\n".repeat(500_000)}${ONE}`
    const other = agent("b", stdout, ONE)
    expect(judged([{ name: "a", stdout, held: [ONE] }, other]).status).toBe("consistent")
  })
})

it("says that two secrets differ, and shows neither", () => {
  const report = judged([released("a", `password=${ONE}`), { name: "b", stdout: `password=${OTHER}` }])
  expect(report).toMatchObject({
    status: "divergent",
    differences: [{ diffs: [{ unified: expect.stringContaining("-password=[redacted]\n+password=[redacted]\n") }] }],
    notes: [expect.stringContaining("different secrets")],
  })
  expectNoTrace(report)
})

it("finds the same test when only one agent hides a value in its name", () => {
  const reporting = (name, held) => {
    const test = {
      file: "a.js",
      name: redact(`logs in with ${ONE} once`, { key: KEY, held }),
      status: "passed",
      duration_ms: 1,
    }
    return { name, envelope: { tests: { cases: [test], unreadable: [] } } }
  }
  const report = judged([reporting("a", [ONE]), reporting("b", [])], { junit: ["junit.xml"] })
  expect(report.status).toBe("consistent")
  expectNoTrace(report)
})

it("cuts no marker in two, in a long line or a long output", () => {
  for (let padding = 215; padding < 245; padding++) {
    const stdout = (value) => `${"x".repeat(padding)} ${ONE} ${value}\n`
    const report = judged([41, 42].map((value) => ({ name: `m${value}`, stdout: stdout(value), held: [ONE] })))
    expect(JSON.stringify(report)).not.toMatch(/\[redacted(?!\])/)
  }
})

it("lets text that only speaks of secrets arrive whole", () => {
  const stdout = [
    "expected a line with -----BEGIN PRIVATE KEY----- in it",
    "Unexpected token: '}'",
    "const token = lexer.next()",
    "if (password == null)",
    "items.map(token => token.id)",
    "login(user: string, password: string)",
    "The Bearer authentication scheme",
    "next token: IDENT",
    "running 1 test",
    "test auth::token::expires ... FAILED",
    "failures:",
    "    auth::token::expires",
    "test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured",
  ].join("\n")
  expect(judged([{ name: "a", stdout, exit: 101 }])).toMatchObject({
    outputs: [{ stdout }],
    tests: { findings: [{ test: "auth::token::expires" }] },
  })
})
