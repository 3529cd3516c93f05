import { Readable } from "node:stream"
import { expect, it } from "vitest"
import { replyText } from "../src/layers/replyText.ts"

const reply = (chunks) => Readable.from(chunks, { objectMode: false })

it("reads a reply whose characters are split, and gives up on a huge one", async () => {
  expect(await replyText(reply([...Buffer.from("é李")].map((byte) => Buffer.of(byte))))).toBe("é李")
  await expect(replyText(reply(Array(1000).fill(Buffer.alloc(2 ** 20))))).rejects.toThrow("too long")
})
