import { createReadStream, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import { replaceFile } from "../durableFile.ts"
import type { Env } from "../findProgram.ts"
import { caseClashes } from "./caseClashes.ts"
import { SAFE_SETTINGS } from "./checkout.ts"
import { gitIn, lines, listTree } from "./git.ts"

interface Abilities {
  readonly case_sensitive_fs: boolean
  readonly symlinks: boolean
}

/** What the user's checkout has to lend. */
interface Survey {
  readonly format: string | undefined
  readonly objects: string
  readonly commits: ReadonlyArray<string>
}

/** The setup whose results are in the work tree: a hash of its argv, and its lock files with their `lockState`. */
const DoneSetup = Schema.Struct({
  command: Schema.String,
  prefix: Schema.String,
  lockFiles: Schema.Array(Schema.String),
  locks: Schema.String,
})
type DoneSetup = typeof DoneSetup.Type
const decodeSetup = Schema.decodeUnknownOption(Schema.fromJsonString(DoneSetup))

/** Near commits densely and far ones thinly, so that a dispatcher which is behind still knows one. */
const isSampled = (_: string, distance: number) => distance < 8 || (distance & (distance - 1)) === 0

/** Each sync adds a pack. This is git's own default for `gc.autoPackLimit`. */
const MAX_PACKS = 50

const failed = (error: { readonly message: string; readonly detail?: string }) =>
  new SyncRefused({ reason: "SYNC_FAILED", subjects: [error.detail ?? error.message] })

const onDisk = <A>(work: () => A) => Effect.try({ try: work, catch: (error) => failed(error as Error) })

/**
 * The work tree in which synced runs happen: a repository of the agent's own, kept between runs. It borrows objects
 * from the user's checkout, if there is one, and never writes there. One job at a time may call `layOut`.
 */
export const syncTree = (state: string, project: string, env: Env, abilities: Abilities) => {
  const root = join(state, "sync")
  const inGit = (...names: Array<string>) => join(root, ".git", ...names)
  // People turn these guards off to check out odd names; here they keep a tree from writing into `.git` under an alias.
  const guards = { "core.protectNTFS": "true", "core.protectHFS": "true" }
  // Named outright, so that git never walks up to a repository round the state folder.
  const overrides = { ...SAFE_SETTINGS, ...guards, "gc.autoDetach": "false" }
  const git = gitIn(root, env, overrides, { GIT_DIR: inGit(), GIT_WORK_TREE: root })
  const theirs = gitIn(project, env)
  const heldFile = inGit("farhand-held")
  const distrustFile = inGit("farhand-distrust")
  const setupFile = inGit("farhand-setup")
  const textOf = (file: string) => (existsSync(file) ? readFileSync(file, "utf8") : "")

  const create = Effect.fnUntraced(function* (format: string) {
    const readyFile = inGit(`farhand-${format}`)
    if (existsSync(readyFile)) return
    yield* onDisk(() => {
      rmSync(inGit(), { recursive: true, force: true })
      mkdirSync(root, { recursive: true })
    })
    yield* gitIn(root, env)(["init", "-q", "--template=", `--object-format=${format}`, "."])
    // The user's own settings for line endings and ignoring would make other files of the same tree.
    const settings = {
      autocrlf: false,
      excludesFile: "",
      attributesFile: "",
      symlinks: abilities.symlinks,
      longpaths: true,
      logAllRefUpdates: false,
    }
    for (const [key, value] of Object.entries(settings)) yield* git(["config", `core.${key}`, String(value)])
    yield* onDisk(() => replaceFile(readyFile, ""))
  })

  const listed = (...args: Array<string>) => Effect.orElseSucceed(Effect.map(theirs(args), lines), () => [])
  let lastSurvey: Survey | undefined
  const survey = Effect.all([
    listed("rev-parse", "--show-object-format", "--git-path", "objects"),
    listed("rev-list", "--first-parent", "--max-count=1025", "HEAD", "--"),
    listed(
      "for-each-ref",
      "--sort=-committerdate",
      "--count=32",
      "--format=%(objectname)",
      "refs/heads",
      "refs/remotes",
    ),
  ]).pipe(
    Effect.map(
      ([[format, objects = ""], history, tips]): Survey =>
        (lastSurvey = { format, objects: resolve(project, objects), commits: [...history.filter(isSampled), ...tips] }),
    ),
  )
  const surveyed = Effect.suspend(() => (lastSurvey ? Effect.succeed(lastSurvey) : survey))

  const borrowObjects = Effect.fnUntraced(function* (format: string) {
    const lent = yield* surveyed
    const borrowed = lent.format === format ? `${lent.objects}\n` : ""
    yield* onDisk(() => replaceFile(inGit("objects", "info", "alternates"), borrowed, { flush: false }))
  })

  const refuseWhatCannotLand = Effect.fnUntraced(function* (tree: string) {
    if (abilities.symlinks && abilities.case_sensitive_fs) return
    const entries = yield* listTree(git, tree)
    const links = abilities.symlinks ? [] : entries.filter(({ mode }) => mode === "120000").map(({ path }) => path)
    if (links.length > 0) return yield* new SyncRefused({ reason: "SYNC_SYMLINK", subjects: links })
    const clashes = abilities.case_sensitive_fs ? [] : caseClashes(entries.map(({ path }) => path))
    if (clashes.length > 0) return yield* new SyncRefused({ reason: "SYNC_CASE_CLASH", subjects: clashes })
  })

  /** Makes the files equal `tree`, with HEAD at `commit`. Ignored files stay. With `rewrite`, no file is taken as unchanged. */
  const layOut = Effect.fnUntraced(
    function* (commit: string, tree: string, packs: ReadonlyArray<string>, rewrite: boolean) {
      const format = commit.length === 64 ? "sha256" : "sha1"
      yield* create(format)
      yield* borrowObjects(format)
      // A killed agent leaves its locks behind.
      const leftovers = ["index.lock", "HEAD.lock", "refs/farhand/tree.lock", ...(rewrite ? ["index"] : [])]
      yield* onDisk(() => leftovers.forEach((name) => rmSync(inGit(name), { force: true })))
      for (const pack of packs) yield* git(["index-pack", "--stdin", "--fix-thin"], { input: createReadStream(pack) })
      yield* refuseWhatCannotLand(tree)
      yield* onDisk(() => replaceFile(inGit("shallow"), `${commit}\n`, { flush: false }))
      yield* Effect.all(
        [
          git(["read-tree", "--reset", "-u", tree]),
          git(["update-ref", "--no-deref", "--stdin"], {
            input: `update HEAD ${commit}\nupdate refs/farhand/tree ${tree}\n`,
          }),
        ],
        { concurrency: 2 },
      )
      yield* git(["clean", "-ffdq"])
      yield* onDisk(() => {
        replaceFile(heldFile, `${tree} ${commit}`, { flush: false })
        rmSync(distrustFile, { force: true })
      })
      const stored = yield* onDisk(() => readdirSync(inGit("objects", "pack")).filter((name) => name.endsWith(".pack")))
      if (stored.length > MAX_PACKS) yield* Effect.ignore(git(["gc", "--auto", "--quiet"]))
    },
    // Objects that we announced may be gone, or were never here, as in a partial clone. Next time, ask for them all.
    Effect.catchTag("UnverifiableAnchor", (error) => {
      lastSurvey = undefined
      return Effect.andThen(Effect.ignore(onDisk(() => replaceFile(distrustFile, ""))), Effect.fail(failed(error)))
    }),
  )

  return {
    root,
    layOut,
    /** Looks at the user's checkout again. `haves` and `layOut` go by the last look, so that they need not wait for one. */
    survey: Effect.asVoid(survey),
    /** The ids to announce, likeliest first. */
    haves: Effect.gen(function* () {
      if (existsSync(distrustFile)) return []
      return [...new Set([...(textOf(heldFile).match(/[0-9a-f]{40,64}/g) ?? []), ...(yield* surveyed).commits])]
    }),
    /** The ids of the lock files now laid out under `prefix`. */
    lockState: (prefix: string, lockFiles: ReadonlyArray<string>) =>
      lockFiles.length === 0
        ? Effect.succeed("")
        : Effect.mapBoth(
            git(["ls-files", "-s", "--", ...lockFiles.map((path) => prefix + path.replaceAll("\\", "/"))]),
            { onSuccess: String, onFailure: failed },
          ),
    lastSetup: onDisk(() => Option.getOrUndefined(decodeSetup(textOf(setupFile)))),
    recordSetup: (setup: DoneSetup | null) => onDisk(() => replaceFile(setupFile, JSON.stringify(setup))),
  }
}

export type SyncTree = ReturnType<typeof syncTree>
