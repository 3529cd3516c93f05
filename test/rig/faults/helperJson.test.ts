// The helper's own JSON and framing, compiled by the real PowerShell, against Node's.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { decodeFrame, encodeFrame } from "../../../src/domain/desktop/protocol/frames.ts"
import { scratchFolder } from "../../support/core.ts"
import { dice } from "../../support/dice.ts"
import { runPowerShell, toWindowsPath, useRig } from "../support/index.ts"
import { damaged } from "./support/damage.ts"

await useRig()

const roll = dice(1)
const text = () => roll.text([...'a"\\/\0\b\n\x1f\x7fé李\u2028', "😀", "\ud800", "\udc00", "\\u"], 8)
const some = (make) => Array.from({ length: roll.below(4) }, make)
// No backslash in a key: Node 24's JSON.parse can take such a key for another that it has seen.
const object = (depth) => Object.fromEntries(some(() => [text().replaceAll("\\", ""), value(depth)]))
const value = (depth) =>
  roll.pick([
    text,
    () => roll.pick([null, true, false, 0, -1, 0.1, 1e21, 5e-324, 2 ** 53, roll.random() * 1e6]),
    ...(depth < 4 ? [() => some(() => value(depth + 1)), () => object(depth + 1)] : []),
  ])()

/** The helper sends half a character as U+FFFD. */
const wellFormed = (part) =>
  typeof part === "string"
    ? part.toWellFormed()
    : Array.isArray(part)
      ? part.map(wellFormed)
      : part instanceof Object
        ? Object.fromEntries(wellFormed(Object.entries(part)))
        : part

const framed = (json) => {
  const body = Buffer.from(json)
  const header = Buffer.from(encodeFrame({}).subarray(0, 12))
  header.writeUInt32LE(body.length, 4)
  return Buffer.concat([header, body])
}

/** For each frame, the frame that the helper writes from what it read, or how it refused. */
const throughHelper = async (frames) => {
  const [input, output] = ["in", "out"].map((name) => join(scratchFolder(), name))
  writeFileSync(input, frames.map((frame) => frame.toString("base64")).join("\n"))
  const sources = [
    "helper/wire/WireMessage.cs",
    "helper/wire/JsonReader.cs",
    "helper/wire/JsonWriter.cs",
    "helper/wire/Map.cs",
    "helper/wire/Fault.cs",
    "test/rig/faults/support/Echo.cs",
  ]
  const paths = sources.map((source) => `'${toWindowsPath(join(projectRoot, source))}'`)
  const { stderr } = await runPowerShell(
    `Add-Type -Path ${paths}; [Farhand.Echo]::Run('${toWindowsPath(input)}', '${toWindowsPath(output)}')`,
  )
  expect(stderr).toBe("")
  return readFileSync(output, "utf8").trim().split(/\r?\n/)
}

it("reads and writes any message as Node does, and refuses damage only as malformed", async () => {
  const messages = Array.from({ length: 2000 }, () => object(0))
  const broken = [
    ...messages.map((message) => framed(damaged(JSON.stringify(message), roll))),
    ...messages.map((message) =>
      Buffer.from(`F${damaged(encodeFrame(message).toString("latin1").slice(1), roll)}`, "latin1"),
    ),
  ]
  const deep = ["[", '{"a":'].map((opening) => framed(`{"a":${opening.repeat(1_000_000)}`))
  const answers = await throughHelper([
    ...messages.map((message) => encodeFrame(message, Buffer.of(0, 255))),
    ...deep,
    ...broken,
  ])

  const echoed = answers.splice(0, messages.length).map((answer) => decodeFrame(Buffer.from(answer, "base64")))
  expect(echoed.map(({ message, bytes }) => [message, [...bytes]])).toEqual(
    messages.map((message) => [wellFormed(message), [0, 255]]),
  )
  expect(answers.splice(0, deep.length)).toEqual(["!FormatException", "!FormatException"])
  expect(new Set(answers.filter((answer) => answer.startsWith("!")))).toEqual(new Set(["!FormatException", "!short"]))
  for (const answer of answers.filter((line) => !line.startsWith("!"))) decodeFrame(Buffer.from(answer, "base64"))
})
