/** Where an agent's work trees are, and when they go. All of them lie in one folder that is marked as Farhand's. */
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { WorkTreeId } from "../../../domain/fleet/wire/sync.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { type Env, onWindows } from "../../findProgram.ts"
import { isOwned, ownedFolder } from "../../ownedFolder.ts"
import { contentOf } from "../git/gitConfig.ts"
import { onDisk, remove } from "./disk.ts"
import { recordFile } from "./record.ts"

const MAX_WORK_TREES = 8
const DAY_MS = 24 * 3_600_000
const MAX_IDLE_MS = 30 * DAY_MS

/** Names the state folder of the agent whose work trees these are. */
const AGENT_FILE = "agent.txt"

const usedAt = (folder: string) => statSync(recordFile(folder), { throwIfNoEntry: false })?.mtimeMs ?? 0

const treesIn = (base: string) =>
  readdirSync(base)
    .filter(Schema.is(WorkTreeId))
    .map((id) => ({ id, folder: join(base, id), usedAt: usedAt(join(base, id)) }))
    .toSorted((a, b) => b.usedAt - a.usedAt)

export const workFolders = (state: string, env: Env) => {
  // Web servers, test runners and globs pass over any path that has a dot folder in it.
  const inHome = /[\\/]\./.test(state)
  const shared = join((onWindows ? env.USERPROFILE : env.HOME) || homedir(), "farhand-work")
  const wanted = inHome ? join(shared, sha256(state).slice(0, 8)) : join(state, "work")

  const list = () => [`${wanted}-farhand`, wanted].filter(isOwned).slice(0, 1).flatMap(treesIn)

  const isAbandoned = (base: string) => {
    const agent = isOwned(base) ? contentOf(join(base, AGENT_FILE), "utf8") : null
    return agent !== null && !existsSync(agent) && treesIn(base).every(({ usedAt }) => usedAt < Date.now() - DAY_MS)
  }

  /** Release 0.1 kept one work tree for all projects, and left this file in its `.git`. */
  const released = join(state, "sync")
  const isReleased = () =>
    lstatSync(released, { throwIfNoEntry: false })?.isDirectory() === true &&
    ["sha1", "sha256"].some((format) => existsSync(join(released, ".git", `farhand-${format}`)))

  return {
    list: Effect.orElseSucceed(onDisk(list), () => []),

    /** The real path of that work tree's folder, made if need be. */
    open: (id: string) =>
      onDisk(() => {
        const base = realpathSync.native(ownedFolder(wanted))
        if (!existsSync(join(base, AGENT_FILE))) {
          // The state folder, or the home folder, may lie inside a checkout.
          writeFileSync(join(base, ".gitignore"), "*\n")
          writeFileSync(join(base, AGENT_FILE), state)
        }
        mkdirSync(join(base, id), { recursive: true, mode: 0o700 })
        return join(base, id)
      }),

    prune: onDisk(() => [
      ...list()
        .filter(({ usedAt }, place) => place >= MAX_WORK_TREES || usedAt < Date.now() - MAX_IDLE_MS)
        .map(({ folder }) => folder),
      ...(inHome && existsSync(shared)
        ? readdirSync(shared)
            .map((name) => join(shared, name))
            .filter(isAbandoned)
        : []),
      ...(isReleased() ? [released] : []),
    ]).pipe(
      // The record goes first, so that a folder which cannot be deleted whole is not taken for a sound one.
      Effect.flatMap(
        Effect.forEach((folder) => Effect.ignore(Effect.andThen(remove(recordFile(folder)), remove(folder)))),
      ),
      Effect.ignore,
    ),
  }
}
