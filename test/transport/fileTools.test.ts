import { generateKeyPairSync } from "node:crypto"
import { writeFileSync } from "node:fs"
import { expect, it } from "vitest"
import { onFake } from "../vimina/support/harness.ts"

const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" })
const settings = `port=80\r\nDB_PASSWORD=Zk8pq2Lw7xT\r\n${key.replaceAll("\n", "\r\n")}name=张三\r\n`
const remotePath = "C:\\app\\settings.env"
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le")

const withFile = (bytes, options) => {
  const client = onFake(options)
  client.machine.files.set(remotePath, bytes)
  return { ...client, onDisk: (path = remotePath) => client.machine.files.get(path) }
}

it.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a BOM", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16", utf16],
  ["big-endian UTF-16", (text) => utf16(text).swap16()],
])("changes one line of a file in %s, whose secrets stay in it and out of the conversation", async (_, encode) => {
  const { call, asked, records, onDisk } = withFile(encode(settings))
  const { content, encoding } = await call("filesystem_pull", { remotePath })
  const edit = { remotePath, content: content.replace("port=80", "port=81"), ...(encoding && { encoding }) }
  const pushed = await call("filesystem_push", edit)
  expect(Buffer.from(onDisk())).toEqual(encode(settings.replace("port=80", "port=81")))
  expect(asked.at(-1).detail).toContain("port=81")
  expect(JSON.stringify([content, pushed, asked, records])).not.toMatch(new RegExp(`Zk8pq|${key.slice(30, 44)}`))
})

it("writes no marker over a secret or into another file, however it is encoded", async () => {
  const { call, failure, onDisk } = withFile(Buffer.from(settings))
  const { content } = await call("filesystem_pull", { remotePath })
  const renamed = content.replace("DB_PASSWORD", "shown")
  for (const input of [
    { remotePath: "C:\\app\\copy.env", content },
    { remotePath, content: renamed },
    { remotePath, content: utf16(renamed).toString("base64"), encoding: "base64" },
  ])
    expect((await failure("filesystem_push", input)).code).toBe("SECRET_WOULD_BE_LOST")
  expect([`${onDisk()}`, onDisk("C:\\app\\copy.env")]).toEqual([settings, undefined])
})

it("copies a file exactly that merely has the word of the marker", async () => {
  const source = Buffer.from('const MARKER = "[redacted]"\n')
  const { call, onDisk } = withFile(source)
  const { file } = await call("filesystem_pull", { remotePath })
  await call("filesystem_push", { remotePath: "C:\\copy.js", file })
  expect(Buffer.from(onDisk("C:\\copy.js"))).toEqual(source)
})

it("reads nothing of the file before the person has agreed", async () => {
  const { failure, requests } = withFile(Buffer.from(settings), { answer: false })
  await failure("filesystem_push", { remotePath, content: "DB_PASSWORD=[redacted]" })
  expect(requests).toEqual([])
})

it("refuses a stored copy that has been emptied since", async () => {
  const { call, failure, onDisk } = withFile(Buffer.from(settings))
  const { file } = await call("filesystem_pull", { remotePath })
  writeFileSync(file.path, "")
  expect((await failure("filesystem_push", { remotePath, file })).message).toContain("has changed")
  expect(`${onDisk()}`).toBe(settings)
})

it("shows a pushed script in its question, in UTF-16 too, and past a mention of a key", async () => {
  const script = "# strips -----BEGIN PRIVATE KEY----- lines\r\nRemove-Item C:\\data -Recurse\r\n"
  const { call, asked } = withFile(utf16(script))
  const { file } = await call("filesystem_pull", { remotePath })
  await call("filesystem_push", { remotePath: "C:\\run.ps1", file })
  expect(asked.at(-1).detail).toBe(script)
})
