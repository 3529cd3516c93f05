import { realpathSync, statSync } from "node:fs"
import { isAbsolute, join, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import { type Asked, holdAgainst, ruleFor } from "../../../domain/fleet/agent/allowList.ts"
import { expand } from "../../../domain/fleet/agent/command.ts"
import { OfferRefused } from "../../../domain/fleet/agent/errors.ts"
import { programName } from "../../../domain/fleet/agent/programs.ts"
import { normalizeCwd } from "../../../domain/fleet/wire/hashes.ts"
import { redactArgv } from "../../../domain/secrets/redact.ts"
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

const shown = (words: ReadonlyArray<string>) => JSON.stringify(redactArgv(words).join(" ").slice(0, 200))

const MAX_SHOWN_RULE = 1000

/**
 * The program to start for a command, if an entry admits it. The two must be the same file under the same name: the
 * file keeps out a look-alike, and the name keeps apart the commands that share one binary.
 */
export const admit = (
  allow: ReadonlyArray<ReadonlyArray<string>>,
  asked: Asked,
  { project, cwd, env }: { readonly project: string; readonly cwd: string; readonly env: Env },
): Effect.Effect<string, OfferRefused> => {
  const argv = expand(asked.argv, asked.slice)
  const name = argv[0] ?? ""
  const notAllowed = (why: string) =>
    refuse(
      "COMMAND_NOT_ALLOWED",
      `${why} To admit it, restart the agent with --allow ${ruleFor(asked).slice(0, MAX_SHOWN_RULE)}.`,
    )

  const named = allow.flatMap((entry) => {
    const held = programName(entry[0]!) === programName(name) ? holdAgainst(entry, asked) : undefined
    return held ? [{ entry, ...held }] : []
  })
  if (named.length === 0) {
    const allowed = allow.length === 0 ? "nothing" : allow.map(shown).join(", ")
    return notAllowed(`${shown(argv)} is not on this machine's allow-list, which has ${allowed}.`)
  }
  const file = programFile(findProgram(name, cwd, env))
  if (file === undefined) {
    return refuse("COMMAND_NOT_FOUND", `${name} was not found. Install it, or put it on the agent's PATH.`)
  }

  const sameFile = named.flatMap((held) => {
    const program = findProgram(held.entry[0]!, project, env)
    return program !== undefined && programFile(program) === file ? [{ ...held, program }] : []
  })
  const best = sameFile.find(({ forbidden }) => forbidden === undefined) ?? sameFile[0]
  if (best === undefined) {
    return refuse(
      "COMMAND_NOT_ALLOWED",
      `${name} is ${file}, which is not the ${named[0]!.entry[0]} on the allow-list. Use the name that the list has.`,
    )
  }
  if (best.forbidden === undefined) return Effect.succeed(best.program)
  const forbidden = redactArgv(argv)[argv.lastIndexOf(best.forbidden)] ?? best.forbidden
  return notAllowed(`The entry ${shown(best.entry)} does not foresee the argument ${shown([forbidden])}.`)
}
