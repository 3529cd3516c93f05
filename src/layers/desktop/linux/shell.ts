/** Scripts for a machine's `sh`, whatever the user's login shell is. */
import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { type Machine, NotOpened } from "./Machine.ts"
import { pending } from "./Pending.ts"

/** Makes any text one word of a script. */
export const word = (text: string | number) => `'${String(text).replaceAll("'", `'\\''`)}'`

/** `read` takes exactly one line, so the rest of stdin is the script's. */
const RUN_FIRST_LINE = 'IFS= read -r s && eval "$(printf %b "$s")"'

/** Starts a script in the user's home. What the login shell's own files print is left out of `onOutput`. */
export const startScript = Effect.fnUntraced(function* (
  machine: Machine,
  script: string,
  onOutput: (chunk: Buffer) => void,
) {
  const stream = yield* machine.spawn(RUN_FIRST_LINE)
  const mark = randomUUID()
  const ended = pending<void>()
  let banner: Buffer | undefined = Buffer.alloc(0)
  stream.on("data", (chunk: Buffer) => {
    if (banner === undefined) return onOutput(chunk)
    const seen = Buffer.concat([banner, chunk])
    const at = seen.indexOf(mark)
    banner = at < 0 ? seen.subarray(-mark.length) : undefined
    if (at >= 0) onOutput(seen.subarray(at + mark.length))
  })
  for (const event of ["end", "close", "error"]) stream.on(event, () => ended.settle(Effect.void))
  stream.write(`printf ${mark}; cd; ${script.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}\n`)
  return { stream, ended: ended.answer }
})

/** Runs a script of its own to its end, and gives its stdout. */
export const runScript = Effect.fnUntraced(function* (machine: Machine, script: string, input?: Uint8Array) {
  const chunks: Array<Buffer> = []
  const { stream, ended } = yield* startScript(machine, script, (chunk) => chunks.push(chunk))
  stream.end(input)
  yield* ended
  return Buffer.concat(chunks)
}, Effect.scoped)

export type Shell = (script: string) => Effect.Effect<string>

/** One `sh` that stays, for quick scripts: each costs one round trip, and waits for those before it. */
export const openShell = Effect.fnUntraced(function* (machine: Machine, onEnd: (reason: string) => void) {
  const mark = randomUUID()
  const waiting: Array<(output: string) => void> = []
  let rest = Buffer.alloc(0)
  const { stream, ended } = yield* startScript(machine, "exec sh", (chunk) => {
    rest = Buffer.concat([rest, chunk])
    for (let at; (at = rest.indexOf(mark)) >= 0; rest = rest.subarray(at + mark.length)) {
      waiting.shift()?.(rest.toString("utf8", 0, at))
    }
  })
  yield* Effect.forkScoped(Effect.map(ended, () => onEnd("its shell ended")))
  const shell: Shell = (script) => {
    const { answer, settle } = pending<string>()
    waiting.push((output) => settle(Effect.succeed(output)))
    stream.write(`(${script}\n) </dev/null 2>/dev/null; printf ${mark}\n`)
    return answer
  }
  const refused = Effect.andThen(ended, Effect.fail(new NotOpened({ message: "sh did not start" })))
  yield* Effect.raceFirst(shell(":"), refused)
  return shell
})
