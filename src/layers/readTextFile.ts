import { createReadStream } from "node:fs"
import * as Effect from "effect/Effect"
import { decodeText } from "../domain/decodeText.ts"

type Stdin = () => AsyncIterable<Buffer>

/** Stops at the limit, so that a huge file or an endless pipe costs no more than that. */
const readUpTo = async (path: string, maxBytes: number, stdin: Stdin = () => process.stdin) => {
  const chunks: Array<Buffer> = []
  let size = 0
  for await (const chunk of path === "-" ? stdin() : createReadStream(path)) {
    if ((size += chunk.length) > maxBytes) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

const nameOf = (path: string) => (path === "-" ? "Standard input" : path)

/** A file that a user named, or standard input for `-`. The failure is a sentence for that user. */
export const readUsersFile = Effect.fnUntraced(function* (path: string, maxBytes: number, stdin?: Stdin) {
  const name = nameOf(path)
  const bytes = yield* Effect.tryPromise({
    try: () => readUpTo(path, maxBytes, stdin),
    catch: (cause) => `${name} cannot be read (${(cause as NodeJS.ErrnoException).code}). Check the path.`,
  })
  if (bytes === undefined)
    return yield* Effect.fail(`${name} is over ${maxBytes / 1e6} MB, the limit. Check that it is the right file.`)
  return bytes
})

export const readTextFile = Effect.fnUntraced(function* (path: string, maxBytes: number, stdin?: Stdin) {
  const text = decodeText(yield* readUsersFile(path, maxBytes, stdin))
  return text ?? (yield* Effect.fail(`${nameOf(path)} is not UTF-8 text. Save it as UTF-8.`))
})
