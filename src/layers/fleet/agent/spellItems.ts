import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import { expand, type Slice } from "../../../domain/fleet/agent/command.ts"
import type { Findings } from "../../../domain/fleet/agent/envelope.ts"
import { asGlob, asPath, notAsFlag, SPELLINGS } from "../../../domain/fleet/agent/itemSpelling.ts"
import { behindScripts, programName, runnerIn } from "../../../domain/fleet/agent/programs.ts"
import { runChild } from "../../child.ts"
import { type Env, findProgram } from "../../findProgram.ts"
import { nearest } from "./paths.ts"

const FIRST_NODE_WITH_GLOBS = 21
const JEST_TAKES_PATHS = /^--(runTestsByPath|run-tests-by-path|findRelatedTests|find-related-tests)$/

const scriptsFor = (cwd: string) =>
  Effect.try((): Record<string, unknown> => {
    const manifest = resolve(nearest("package.json", cwd) ?? cwd, "package.json")
    return JSON.parse(new TextDecoder().decode(readFileSync(manifest))).scripts ?? {}
  }).pipe(Effect.orElseSucceed(() => ({})))

/** Asked in the command's folder, since a version manager may choose another Node there. */
const nodeReadsGlobs = Effect.fnUntraced(function* (word: string, inScript: boolean, cwd: string, env: Env) {
  const name = programName(word) === "tsx" ? "node" : word
  // A script finds the project's own programs first.
  const own = inScript ? nearest(join("node_modules", ".bin", name), cwd) : undefined
  const node = findProgram(own ? join(own, "node_modules", ".bin", name) : name, cwd, env) ?? name
  const ran = yield* Effect.orElseSucceed(
    runChild([node, "--version"], { cwd, env, timeoutMs: 20_000 }),
    () => undefined,
  )
  // When in doubt it does: an older Node fails on a glob, where a newer one would skip the file.
  return !(Number(/^v(\d+)/.exec(String(ran?.stdout))?.[1]) < FIRST_NODE_WITH_GLOBS)
})

/** The batch, with each item that names a file whose name looks like a flag made a plain path. */
export const withPlainPaths = (argv: ReadonlyArray<string>, slice: Slice, exists: (path: string) => boolean): Slice =>
  slice.items && argv.includes("{items}")
    ? {
        ...slice,
        items: slice.items.map((item) => (notAsFlag(item) !== item && exists(item) ? notAsFlag(item) : item)),
      }
    : slice

/** The command of a batch, with each item that names a file written so that the test runner runs that file. */
export const spellItems = Effect.fnUntraced(function* (
  template: ReadonlyArray<string>,
  slice: Slice,
  cwd: string,
  env: Env,
): Effect.fn.Return<{ readonly argv: ReadonlyArray<string>; readonly findings: Partial<Findings> }> {
  const { items } = slice
  const unchanged = { argv: expand(template, slice), findings: {} }
  if (items === undefined || !template.includes("{items}")) return unchanged
  const words = behindScripts(template, yield* scriptsFor(cwd))
  const found = runnerIn(words)
  if (found === undefined) return unchanged

  const { runner, at } = found
  const missing = new Set(items.filter((item) => !existsSync(resolve(cwd, item))))
  const around = {
    cwd: cwd.replaceAll(sep, "/"),
    items,
    inScript: words !== template,
    namesIn: (folder: string) => readdirSync(resolve(cwd, folder)),
    isFolder: (path: string) => statSync(resolve(cwd, path)).isDirectory(),
  }
  const takesPaths =
    runner === "node"
      ? items.every((item) => asGlob(item) === item && !item.startsWith("./-")) ||
        !(yield* nodeReadsGlobs(words[at]!, around.inScript, cwd, env))
      : words.some((word) => JEST_TAKES_PATHS.test(word))
  const spell = takesPaths ? asPath : SPELLINGS[runner]
  const spelled = items.flatMap((item) => (missing.has(item) ? item : spell(item.replaceAll(sep, "/"), around)))
  // pytest's settings decide what it collects in a folder, and a launcher may start a newer Node than the one asked.
  const isInDoubt =
    runner === "pytest"
      ? spelled.join() !== items.join()
      : runner === "node" && takesPaths && (at > 0 || around.inScript) && items.some((item) => asGlob(item) !== item)
  const certain = missing.size === 0 && !isInDoubt
  // Node passes over a missing file as long as it finds another.
  const absent = runner === "node" ? [...missing].filter((item) => asGlob(item) === item && !item.startsWith("-")) : []
  return {
    argv: template.flatMap((word) => (word === "{items}" ? spelled : expand([word], slice))),
    findings: { ...(certain && { items_quoted: true }), ...(absent.length > 0 && { items_not_run: absent }) },
  }
})
