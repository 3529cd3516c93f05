import { expect, it } from "vitest"
import { redact } from "../../src/domain/secrets/redact.ts"
import { restoreSecrets } from "../../src/domain/secrets/restore.ts"
import { plantedSecrets } from "./planted.ts"

const edit = (original, change) => {
  const result = restoreSecrets(change(redact(original)), original)
  return result.failure?.reason ?? result.success
}

it("keeps every kind of secret through an edit of another line", () => {
  for (const { text } of plantedSecrets())
    expect(edit(`port: 80\n${text}\nend`, (shown) => shown.replace("port: 80", "port: 81\nnew"))).toBe(
      `port: 81\nnew\n${text}\nend`,
    )
})

it("takes the edit's line endings", () =>
  expect(edit("a\r\npassword=hunter2\r\n", (shown) => shown.replaceAll("\r", ""))).toBe("a\npassword=hunter2\n"))

const two = "[a]\npassword=hunter2\n[b]\npassword=hunter3\nport=1"

it("keeps lines that read the same apart", () =>
  expect(edit(two, (shown) => shown.replace("port=1", "port=2"))).toBe(two.replace("port=1", "port=2")))

it.each([
  ["changed", "url=pg://ann:hunter2@db", (shown) => shown.replace("@db", "@other")],
  ["changed", "password=hunter2", (shown) => `${shown}\nit is [redacted] now`],
  ["ambiguous", two, (shown) => shown.replace("[a]\npassword=[redacted]\n", "")],
  ["ambiguous", two, () => "[b]\npassword=[redacted]\n[a]\npassword=[redacted]\nport=1"],
  ["exposed", "- name: DB_PASSWORD\n  value: hunter2", (shown) => shown.replace("DB_PASSWORD", "COLOUR")],
  ["elsewhere", "", () => "password=[redacted]"],
  ["elsewhere", "notes", () => "notes\n[redacted]"],
  ["elsewhere", "", () => "run it with --password [redacted] and wait"],
])("refuses as %s an edit of %j", (reason, original, change) => expect(edit(original, change)).toBe(reason))

it("lets a sentence use the word, and a line with a secret be removed", () => {
  expect(edit("", () => "The witness, [redacted], said so.")).toBe("The witness, [redacted], said so.")
  expect(edit("a\npassword=hunter2", () => "a")).toBe("a")
})
