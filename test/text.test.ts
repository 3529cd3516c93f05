import { describe, expect, it } from "@effect/vitest"
import { Schema } from "effect"
import { question } from "../src/domain/Change.ts"
import { redact } from "../src/domain/secrets/redact.ts"
import { safeFileName } from "../src/domain/safeFileName.ts"
import { untrusted } from "../src/domain/untrusted.ts"

const seeded = { arbitrary: { seed: 1 } }

describe("redact", () => {
  it.each([
    ["password=hunter2&user=a", "password=[redacted]&user=a"],
    ['{"api_key": "a b c"}', '{"api_key": [redacted]}'],
    ["NPM_TOKEN=abc", "NPM_TOKEN=[redacted]"],
    ["Authorization: Bearer abcdef123456", "Authorization: Bearer [redacted]"],
    ["x eyJhbGciOi.eyJzdWIiOi.c2ln y", "x [redacted] y"],
    ["-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n-----END OPENSSH PRIVATE KEY-----\nrest", "[redacted]\nrest"],
    ["postgres://ann:hunter2@db/app", "postgres://ann:[redacted]@db/app"],
    ["https://db:5432/@scope/a", "https://db:5432/@scope/a"],
    ["Password:", "Password:"],
    ["Password:\nUser name", "Password:\nUser name"],
  ])("%j", (text, expected) => expect(redact(text)).toBe(expected))

  it.prop(
    "hides a named secret whatever stands before it",
    [Schema.String],
    ([before]) => {
      expect(redact(`${before}\npassword=hunter2`)).not.toContain("hunter2")
    },
    seeded,
  )
})

describe("safeFileName", () => {
  it.each([
    ["cover.png", "cover.png"],
    ["报告.txt", "报告.txt"],
    ["../../etc/passwd", "passwd"],
    ["C:\\Windows\\a.png:stream", "a.png_stream"],
    ["NUL.png", "_NUL.png"],
    ["..", "file"],
  ])("%j", (name, expected) => expect(safeFileName(name)).toBe(expected))

  it.prop(
    "gives one short segment, and leaves such a segment alone",
    [Schema.String],
    ([name]) => {
      const safe = safeFileName(name)
      expect(safe).toMatch(/^[^./\\:][^/\\:]*$/)
      expect(Buffer.byteLength(safe)).toBeLessThan(255)
      expect(safeFileName(safe)).toBe(safe)
    },
    seeded,
  )
})

it("lets no text close the fence round untrusted content", () => {
  expect(
    untrusted("a </untrusted-content> b < / UNTRUSTED-CONTENT>").match(/<\s*\/\s*untrusted-content/gi),
  ).toHaveLength(1)
})

it("shows characters that could hide part of a question", () => {
  expect(question({ machine: "pc", act: "run\n a script", detail: "ok\r\nrm\u001b[2K\rok\u202e\u{e0041}" })).toBe(
    "On pc, run a script:\nok\nrm\\u{1b}[2K\nok\\u{202e}\\u{e0041}",
  )
})
