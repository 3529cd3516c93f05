import { realpathSync, statSync } from "node:fs"
import { isAbsolute, join, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import { forbiddenArgument, programName } from "../../../domain/fleet/agent/allowList.ts"
import { OfferRefused } from "../../../domain/fleet/agent/errors.ts"
import { normalizeCwd } from "../../../domain/fleet/wire/hashes.ts"
import { withoutSecrets } from "../../../domain/fleet/wording.ts"
import { type Env, findProgram } from "../../findProgram.ts"

export const refuse = (reason: string, problem: string) => Effect.fail(new OfferRefused({ reason, problem }))

/** The path with links resolved, or undefined when there is nothing there. */
export const realPath = (path: string | undefined) => {
  try {
    return path === undefined ? undefined : realpathSync.native(path)
  } catch {
    return undefined
  }
}

/** What `findProgram` found, with links resolved where they can be. */
export const programFile = (program: string | undefined) => realPath(program) ?? program

/** Both must be real paths. */
export const isInside = (root: string, path: string) => {
  const way = relative(root, path)
  return way.split(sep)[0] !== ".." && !isAbsolute(way)
}

/** A folder inside `root`, also once links are followed. */
export const folderInside = (root: string, path: string) => {
  const outside = () => refuse("CWD_OUTSIDE_PROJECT", `${path} leads out of the project. Name a folder inside it.`)
  const normalized = normalizeCwd(path)
  if (normalized === undefined) return outside()
  const folder = realPath(join(root, normalized))
  if (folder === undefined || !statSync(folder).isDirectory()) {
    return refuse("CWD_NOT_FOUND", `The project has no folder ${path} on this machine.`)
  }
  return isInside(root, folder) ? Effect.succeed(folder) : outside()
}

const shown = (words: ReadonlyArray<string>) => JSON.stringify(withoutSecrets(words).join(" ").slice(0, 200))

/**
 * The program to start for `argv`, if an entry admits it. The two must be the same file under the same name: the file
 * keeps out a look-alike, and the name keeps apart the commands that share one binary.
 */
export const admit = (
  allow: ReadonlyArray<ReadonlyArray<string>>,
  [asked = "", ...args]: ReadonlyArray<string>,
  { project, cwd, env }: { readonly project: string; readonly cwd: string; readonly env: Env },
): Effect.Effect<{ readonly program: string; readonly args: ReadonlyArray<string> }, OfferRefused> => {
  const named = allow.filter(
    ([program = "", ...fixed]) =>
      programName(program) === programName(asked) && fixed.every((word, at) => word === args[at]),
  )
  if (named.length === 0) {
    const allowed = allow.length === 0 ? "nothing" : allow.map(shown).join(", ")
    return refuse(
      "COMMAND_NOT_ALLOWED",
      `${shown([
        asked,
        ...args,
      ])} is not on this machine's allow-list, which has ${allowed}. Restart its agent with an --allow for it.`,
    )
  }
  const file = programFile(findProgram(asked, cwd, env))
  if (file === undefined) {
    return refuse("COMMAND_NOT_FOUND", `${asked} was not found. Install it, or put it on the agent's PATH.`)
  }

  const entries = named.flatMap((entry) => {
    const program = findProgram(entry[0]!, project, env)
    return program !== undefined && programFile(program) === file ? [{ entry, program }] : []
  })
  if (entries.length === 0) {
    return refuse(
      "COMMAND_NOT_ALLOWED",
      `${asked} is ${file}, which is not the ${named[0]![0]} on the allow-list. Use the name that the list has.`,
    )
  }
  const objections = entries.map(({ entry }) => forbiddenArgument(entry, args.slice(entry.length - 1)))
  const admitting = entries[objections.indexOf(undefined)]
  if (admitting) return Effect.succeed({ program: admitting.program, args })
  return refuse(
    "COMMAND_NOT_ALLOWED",
    `The entry ${shown(entries[0]!.entry)} does not admit ${shown([
      objections[0]!,
    ])}, which could load other code or reach outside the project. Put it in the entry, or allow the program as a whole.`,
  )
}
