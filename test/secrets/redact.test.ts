import { describe, expect, it } from "@effect/vitest"
import { Schema } from "effect"
import { holdSecrets } from "../../src/domain/secrets/held.ts"
import { redact, redactArgv, redactLabelled, secretsInArgv, withoutDigests } from "../../src/domain/secrets/redact.ts"
import { redactStream } from "../../src/domain/secrets/redactStream.ts"
import { plantedSecrets } from "./planted.ts"

const seeded = { arbitrary: { seed: 1 } }
const planted = plantedSecrets()
const everything = planted.map(({ text }, place) => `${text}\nline ${place} goes on\n`).join("")

it("hides each of over 100 secrets in the shapes that real tools print, and nothing after it", () => {
  expect(planted.length).toBeGreaterThan(100)
  for (let seed = 1; seed <= 20; seed++) {
    const shown = plantedSecrets(seed).map(({ text, secret }) => ({ secret, text: redact(`${text}\nnext line`) }))
    expect(
      shown
        .filter(({ text, secret }) => text.includes(secret.slice(-8)) || !text.endsWith("\nnext line"))
        .map(({ text }) => text),
    ).toEqual([])
  }
})

it.each([
  ["password=hunter2&user=a", "password=[redacted]&user=a"],
  ['{"api_key": "a b c1d2e3"}', '{"api_key": "[redacted]"}'],
  ["PIN: 482913.", "PIN: [redacted]."],
  ["SIM_PIN=0417", "SIM_PIN=[redacted]"],
  ['{"pinCode": "7731"}', '{"pinCode": "[redacted]"}'],
  ["PIN码：482913", "PIN码：[redacted]"],
  ["NPM_TOKEN=abc", "NPM_TOKEN=[redacted]"],
  ["Authorization: Bearer abcdef123456", "Authorization: Bearer [redacted]"],
  ["x eyJhbGciOi.eyJzdWIiOi.c2ln y", "x [redacted] y"],
  ["-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n-----END OPENSSH PRIVATE KEY-----\nrest", "[redacted]\nrest"],
  ["postgres://ann:hunter2@db/app", "postgres://ann:[redacted]@db/app"],
  ["eyJhbGciOi.eyJzdWIiOi…", "[redacted]…"],
  ["{User:ann Password:hunter2 Host:x}", "{User:ann Password:[redacted] Host:x}"],
  ["Pwd=hunter2;Uid=sa", "Pwd=[redacted];Uid=sa"],
  ["\x1b[1mpassword\x1b[0m: \x1b[32mhunter2\x1b[0m", "\x1b[1mpassword\x1b[0m: \x1b[32m[redacted]\x1b[0m"],
  [`${"ghp_".padEnd(40, "a1")} // secretlint-disable-line`, "[redacted] // secretlint-disable-line"],
])("hides only the secret of %j", (text, expected) => expect(redact(text)).toBe(expected))

it.each([
  "Unexpected token: '}'",
  "const token = lexer.next()",
  "if (password == null)",
  "items.map(token => token.id)",
  "login(user: string, password: string)",
  "test auth::token::expires ... FAILED",
  "The Bearer authentication scheme",
  "next token: IDENT",
  "LED_PIN = 13",
  "pin: 2024.10.1",
  "spin: 12000",
  "Password:",
  "Password:\nUser name",
  "https://db:5432/@scope/a",
  "git@example.com:a/b.git",
  "ssh://git@example.com/a",
  "--- PASS: TestParseV2Headers (0.00s)",
  "PASS src/token.test.ts",
  "# pass 12",
  "pass=12 fail=0",
  "ok  \texample.com/secret\t0.012s",
  "tests/test_password.py::test_reset_password PASSED  [ 50%]",
  "test_password (tests.Auth.test_password) ... ok",
  "  ✓ checks the password 120ms",
  "FAILED tests/a.py::test_secret - AssertionError: no",
  "Invalid password: must be at least 8 characters",
  "cat: /run/secret: No such file",
  "    self.password = password",
  "connect(user=user, password=password)",
  "        password=settings.DB_PASSWORD,",
  "password = getpass()",
  "  password: Redacted<string>",
  "  password: Schema.String,",
  "  secret: process.env.SECRET",
  "  password: newPassword",
  "  password?: string",
  'log("password: " + password)',
  'label: { password: "Password" }',
  'password: "Enter your password"',
  "password: ${{ secrets.DB }}",
  "PASSWORD=$DB_PASSWORD",
  "password: ********",
  "PWD=/home/ann2/work",
  "PASSWORD_FILE=/run/secrets/db1",
  "max_tokens=4096",
  "✔ password: rejects short ones",
  "passwd: password updated successfully",
  "PASSWORD_MIN_LENGTH=12",
  "primary key: id",
  "password=<your password>",
  "AUTH_MODE=test",
  "--password string   the password",
  "use --password to set it",
  "--password-stdin < file1.txt",
  '["password", "token"]',
  "key: 'user12345abc'",
  "commit 5d29b81c0ffee5d29b81c0ffee5d29b81c0ffee1",
  "docker run -u 1000:1000 app",
  "mkdir -p build/x86_64",
  "task-runner-for-continuous-integration-v2",
  "expected a line -----BEGIN PRIVATE KEY-----\nFAIL test/keys.test.js\n3 failed",
  "# -----BEGIN PRIVATE KEY-----\nRemove-Item C:\\Users -Recurse\n# -----END PRIVATE KEY-----",
])("leaves %j whole", (text) => expect(redact(text)).toBe(text))

it.prop(
  "hides a named secret whatever stands before it",
  [Schema.String],
  ([before]) => {
    expect(redact(`${before}\npassword=hunter2`)).not.toContain("hunter2")
  },
  seeded,
)

it("hides secrets in UTF-16 that was read as UTF-8, also in chunks", () => {
  const stream = redactStream()
  const chunks = Buffer.from(everything, "utf16le")
    .toString("latin1")
    .match(/[^]{1,99}/g)
  const shown = (chunks.map(stream.push).join("") + stream.end()).replaceAll("\0", "")
  const inAscii = planted.filter(({ text }) => !/[^ -~\s]/.test(text))
  expect(inAscii.length).toBeGreaterThan(100)
  expect(inAscii.filter(({ secret }) => shown.includes(secret)).map(({ text }) => text)).toEqual([])
})

it.each([
  ["API key:", "c91Kd02mZx7Qa55T", "[redacted]"],
  ["SMTP_PASSWORD", "REG_SZ | Hq83nVx02Lp7", "REG_SZ | [redacted]"],
  ["Notes", "a\npassword=hunter2", "a\npassword=[redacted]"],
  ["password=hunter2", "Ann", "Ann"],
  ["Token", "IDENT", "IDENT"],
])("takes the label %j for its value's name", (label, value, expected) =>
  expect(redactLabelled(label, value)).toBe(expected),
)

describe("held values", () => {
  it("are hidden bare, in JSON, in a URL and in base64", () => {
    const value = 'tr0ub"ador &3'
    holdSecrets([value, undefined])
    const spellings = [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value),
      btoa(`${value}\n`).slice(0, 17),
    ]
    expect(redact(spellings.join(" , "))).toBe(spellings.map(() => "[redacted]").join(" , "))
  })

  it.each(["test", "production", "12345", "/tmp/ssh-a1/agent.1", "https://login.example.com/v2"])(
    "pass over %j",
    (value) => expect(redact(`it is ${value}`, { held: [value] })).toBe(`it is ${value}`),
  )
})

describe("with a key", () => {
  const hide = (text, key = "one") => redact(text, { key })

  it("tells equal secrets from different ones, under that key alone", () => {
    expect(hide("password=\x1b[1mhunter2")).toContain(hide("password=hunter2").slice(9))
    expect(new Set([hide("password=hunter2"), hide("password=hunter3"), hide("password=hunter2", "two")]).size).toBe(3)
  })

  it("changes nothing the second time", () => {
    expect(hide(hide(everything), "two")).toBe(hide(everything))
    expect(withoutDigests(hide(everything))).toBe(redact(everything))
    expect(redact(redact(everything))).toBe(redact(everything))
  })
})

describe("a stream", () => {
  const inChunks = (text, size) => {
    const stream = redactStream({ key: "one" })
    let result = ""
    for (let at = 0; at < text.length; at += size) result += stream.push(text.slice(at, at + size))
    return result + stream.end()
  }

  it.each([1, 7, 64, 1000])("hides the same in chunks of %i", (size) =>
    expect(inChunks(everything, size)).toBe(redact(everything, { key: "one" })),
  )

  it("lets a line that never ends out in parts, and cuts no secret", () => {
    const text = Array.from({ length: 30_000 }, (_, place) => `😀 password="hunter${place}"`).join(" ")
    expect(redactStream().push(text)).not.toBe("")
    expect(inChunks(text, 50_001) === redact(text, { key: "one" })).toBe(true)
  })

  it("holds nothing back after a line that only mentions a key", () => {
    const text = "no -----BEGIN PRIVATE KEY-----\nFAIL one of the tests\n"
    expect(redactStream().push(text)).toBe(text)
  })
})

it("hides the secrets of a command line, word by word", () => {
  const argv = [
    "tool",
    "--password",
    "open the door",
    "--token=abc",
    "-u",
    "ann:hunter2",
    "--key",
    "name",
    "--secret",
    "--fast",
  ]
  expect(redactArgv(argv).join(" ")).toBe(
    "tool --password [redacted] --token=[redacted] -u ann:[redacted] --key name --secret --fast",
  )
  expect(secretsInArgv(argv)).toEqual(["open the door", "abc", "hunter2"])
})
