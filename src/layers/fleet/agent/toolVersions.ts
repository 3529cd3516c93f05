import { lstatSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { runChild } from "../../child.ts"
import { type Env, findProgram } from "../../findProgram.ts"
import { replaceFile } from "../../replaceFile.ts"
import { contentOf } from "../git/gitConfig.ts"
import { programFile, realPath } from "./admit.ts"

export const USUAL_TOOLS = ["node", "npm", "python", "git"]

/** Asking for a version runs the program, so a run may name only these and what the allow-list has. */
const KNOWN_TOOLS = [
  ...USUAL_TOOLS,
  ..."python3 pnpm yarn bun deno go cargo rustc java dotnet ruby php gcc clang cmake make swift docker".split(" "),
]
const VERSION_ARGUMENT = new Map([
  ["go", "version"],
  ["java", "-version"],
])

/** A version manager's shim stays the same file when its version changes. */
const KEPT_MS = 15 * 60_000

const Kept = Schema.Struct({
  since: Schema.Finite,
  versions: Schema.Record(Schema.String, Schema.NullOr(Schema.String)),
})
const decodeKept = Schema.decodeUnknownOption(Schema.fromJsonString(Kept))

const readKept = (file: string | undefined): typeof Kept.Type =>
  decodeKept(file && contentOf(file, "utf8")).pipe(
    Option.filter(({ since }) => Math.abs(Date.now() - since) < KEPT_MS),
    Option.getOrElse(() => ({ since: Date.now(), versions: {} })),
  )

/**
 * A tool's version, or null. It is asked again once the program's file has changed. `cwd` must be no project's. An agent
 * that lives for one run passes its answers on in `keptIn`, since npm takes longer to answer than the agent to start.
 */
export const toolVersions = (env: Env, cwd: string, allow: ReadonlyArray<ReadonlyArray<string>>, keptIn?: string) => {
  const { since, versions } = readKept(keptIn)
  const known = new Map(Object.entries(versions))
  const keep = Effect.ignore(
    Effect.try(
      () =>
        keptIn && replaceFile(keptIn, JSON.stringify({ since, versions: Object.fromEntries(known) }), { flush: false }),
    ),
  )
  const ask = Effect.fnUntraced(function* (tool: string) {
    const program = findProgram(tool, cwd, env)
    const file = programFile(program)
    if (program === undefined || file === undefined) return null
    if (tool === "node" && file === realPath(process.execPath)) return process.version
    const key = `${program} ${file} ${lstatSync(file).ctimeMs}`
    if (!known.has(key)) {
      const asked = runChild([program, VERSION_ARGUMENT.get(tool) ?? "--version"], { cwd, env, timeoutMs: 20_000 })
      const answer = yield* Effect.orElseSucceed(asked, () => undefined)
      const printed = answer?.exitCode === 0 ? `${answer.stdout} ${answer.stderr}` : ""
      known.set(key, (tool === "node" ? /v\d+(\.\d+)+/ : /\d+(\.\d+)+|\d+/).exec(printed)?.[0] ?? null)
      yield* keep
    }
    return known.get(key) ?? null
  })
  const versionOf = (tool: string) => {
    if (tool === "python") {
      return Effect.flatMap(ask("python"), (version) => (version ? Effect.succeed(version) : ask("python3")))
    }
    return KNOWN_TOOLS.includes(tool) || allow.some(([program]) => program === tool) ? ask(tool) : Effect.succeed(null)
  }
  return Effect.fn("AgentMachine.versions")(
    (tools: ReadonlyArray<string>): Effect.Effect<Record<string, string | null>> =>
      Effect.all(Object.fromEntries(tools.map((tool) => [tool, versionOf(tool)])), { concurrency: 4 }),
  )
}
