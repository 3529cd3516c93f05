/**
 * The part of a repository's history that travels: the commits from HEAD back to its nearest tags and to where it left
 * its base branches. Their folders' listings come along, but files only for the tips of those branches and the forks.
 */
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Anchors } from "../../../domain/fleet/anchors.ts"
import { History, RefName } from "../../../domain/fleet/wire/sync.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { replaceFile } from "../../replaceFile.ts"
import { inCache } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import { lines } from "./git.ts"
import { contentOf } from "./gitConfig.ts"

const MAX_COMMITS = 5000
const MAX_TAGS = 200
const MAX_WIDENINGS = 8

const BASES = ["heads", "remotes/origin", "remotes/upstream"].flatMap((place) =>
  ["HEAD", "main", "master", "trunk", "develop"].map((name) => `refs/${place}/${name}`),
)
/** How release tools ask. */
const DESCRIPTIONS = [[], ["--tags"], ["--tags", "--first-parent"], ["--tags", "--match=v[0-9]*"]]

const Chosen = Schema.Struct({
  ...History.fields,
  /** The commits that travel are those from `tips` back to `cut`, or to the start. */
  tips: Schema.Array(Schema.String),
  cut: Schema.NullOr(Schema.String),
  /** The commits that bring their files. */
  whole: Schema.Array(Schema.String),
  /** What was out of reach. */
  lacks: Schema.Array(Schema.String),
})
export type ChosenHistory = typeof Chosen.Type
const decodeKept = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ key: Schema.String, chosen: Chosen })),
)

/** A partial clone is not sent to fetch what it lacks. */
const env = { GIT_NO_REPLACE_OBJECTS: "1", GIT_NO_LAZY_FETCH: "1" }
const ask = ({ git }: Checkout, ...args: Array<string>) => Effect.map(git(args, { env }), lines)
/** For a question that git answers with an error when there is no such thing. */
const askIfAny = (checkout: Checkout, ...args: Array<string>) => Effect.orElseSucceed(ask(checkout, ...args), () => [])
const unique = (ids: ReadonlyArray<string>) => [...new Set(ids)]
const isRefName = Schema.is(RefName)

/**
 * The commits from `tips` back to one that every line of them passes through, and that is behind all of `needed`.
 * `git describe` counts right only with such a cut. Undefined when they are too many.
 */
const rangeOf = Effect.fnUntraced(function* (checkout: Checkout, tips: Array<string>, needed: Array<string>) {
  let ends = unique([...tips, ...needed])
  for (let round = 0; round < MAX_WIDENINGS; round++) {
    const [cut = null] = ends.length === 1 ? ends : yield* askIfAny(checkout, "merge-base", "--octopus", ...ends)
    const range = [...tips, ...(cut ? [`^${cut}`] : []), "--"]
    const listed = yield* ask(checkout, "rev-list", "--boundary", `--max-count=${MAX_COMMITS + 1}`, ...range)
    const commits = listed.filter((line) => !line.startsWith("-"))
    if (commits.length > MAX_COMMITS) return undefined
    ends = unique([...listed.flatMap((line) => (line.startsWith("-") ? line.slice(1) : [])), ...(cut ? [cut] : [])])
    if (ends.length <= 1) return { cut, commits: new Set([...commits, ...ends]) }
  }
  return undefined
})

interface Ref {
  readonly name: string
  readonly id: string
  /** The name that it stands for, as `origin/HEAD` does. */
  readonly link: string
  readonly upstream: string
}

/** Every ref that a copy can have. */
export const listRefs = Effect.fnUntraced(function* (checkout: Checkout) {
  const format = "--format=%(refname) %(objectname) %(symref) %(upstream)"
  return (yield* askIfAny(checkout, "for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags")).map(
    (line): Ref => {
      const [name = "", id = "", link = "", upstream = ""] = line.split(" ")
      return { name, id, link, upstream }
    },
  )
})

const choose = Effect.fnUntraced(function* (checkout: Checkout, head: string, refs: ReadonlyArray<Ref>) {
  const branches = refs.filter(({ name }) => !name.startsWith("refs/tags/"))
  const tagIds = new Map(refs.map(({ name, id }) => [name, id]))
  const hasTags = branches.length < refs.length
  const described = yield* Effect.forEach(
    hasTags ? DESCRIPTIONS : [],
    (flags) => askIfAny(checkout, "describe", "--abbrev=0", ...flags, head),
    { concurrency: 2 },
  )
  const nearest = unique(described.flat().flatMap((name) => tagIds.get(`refs/tags/${name}`) ?? []))
  const tagged = nearest.length > 0 ? yield* ask(checkout, "rev-parse", ...nearest.map((id) => `${id}^{commit}`)) : []
  const forks = new Map<string, Array<string>>()
  for (const id of unique(branches.map(({ id }) => id)))
    forks.set(id, id === head ? [head] : yield* askIfAny(checkout, "merge-base", "--all", head, id))

  // Each is added if it is within reach, so that a branch that was left behind long ago costs no other its place.
  let taken = { tips: [head], needed: [] as Array<string>, cut: head as string | null, commits: new Set([head]) }
  const lacks: Array<string> = []
  const wishes = [
    ...tagged.map((commit) => ({ what: "a tag", tip: head, needed: [commit] })),
    ...branches.map(({ name, id }) => ({ what: name.replace(/^refs\/\w+\//, ""), tip: id, needed: forks.get(id)! })),
  ]
  for (const { what, tip, needed } of wishes.filter(({ needed }) => needed.length > 0)) {
    const wider = { tips: unique([...taken.tips, tip]), needed: [...taken.needed, ...needed] }
    const isThere = [tip, ...needed].every((commit) => taken.commits.has(commit))
    const range = isThere ? taken : yield* rangeOf(checkout, wider.tips, wider.needed)
    if (range) taken = { ...range, ...wider }
    else lacks.push(what)
  }

  const { tips, cut, commits } = taken
  const format = "--format=%(refname) %(objectname) %(type) %(object)"
  const tags = (hasTags ? yield* ask(checkout, "for-each-ref", "--sort=-creatordate", format, "refs/tags") : [])
    .map((line) => line.split(" "))
    .filter(([name, id, type, object]) => isRefName(name) && commits.has(type === "commit" ? object! : id!))
    .filter(([, id], place) => place < MAX_TAGS || nearest.includes(id!))
  const carried = branches.filter(({ id }) => tips.includes(id))
  const alreadyShallow = contentOf(join(checkout.commonDir, "shallow"))?.split("\n") ?? []
  return {
    refs: Object.fromEntries([...carried.flatMap(({ name, id, link }) => (link ? [] : [[name, id]])), ...tags]),
    links: Object.fromEntries(
      carried.flatMap(({ name, link }) => (name.endsWith("/HEAD") && isRefName(link) ? [[name, link]] : [])),
    ),
    shallow: unique([...(cut ? [cut] : []), ...alreadyShallow.filter((id) => commits.has(id))]),
    abbrev: (yield* ask(checkout, "rev-parse", "--short", head))[0]!.length,
    tips,
    cut,
    whole: unique(tips.flatMap((tip) => [tip, ...(forks.get(tip) ?? [])])).filter((commit) => commits.has(commit)),
    lacks: unique(lacks),
  } satisfies ChosenHistory
})

const onlyHead = (head: string): ChosenHistory => ({
  refs: {},
  links: {},
  shallow: [head],
  abbrev: 7,
  tips: [head],
  cut: head,
  whole: [],
  lacks: ["its tags and base branches"],
})

/** Chosen anew only when HEAD or one of the refs has moved. A submodule is pinned, and so has no base branch. */
export const historyOf = Effect.fn("Snapshot.history")(function* (
  checkout: Checkout,
  { commit, branch }: Pick<Anchors, "commit" | "branch">,
  all: ReadonlyArray<Ref>,
  isSubmodule: boolean,
) {
  const own = all.find(({ name }) => branch !== null && name === `refs/heads/${branch}`)
  const defaults = all.flatMap(({ name, link }) => (link && BASES.includes(name) ? link : []))
  const local = defaults.map((name) => name.replace(/^refs\/remotes\/\w+/, "refs/heads"))
  const wanted = new Set([own?.name, ...(isSubmodule ? [] : [own?.upstream, ...defaults, ...local, ...BASES])])
  const refs = all.filter(({ name }) => wanted.has(name) || name.startsWith("refs/tags/"))

  const file = join(checkout.cache, "history-1.json")
  const key = sha256(JSON.stringify([commit, refs, contentOf(join(checkout.commonDir, "shallow"))]))
  const kept = Option.getOrUndefined(decodeKept(contentOf(file, "utf8")))
  if (kept?.key === key) return kept.chosen
  const usable = refs.filter(({ name }) => isRefName(name))
  const chosen = yield* Effect.orElseSucceed(choose(checkout, commit, usable), () => undefined)
  // A ref that names a lost object must not cost the run.
  if (!chosen) return onlyHead(commit)
  yield* inCache(checkout.directory, () => replaceFile(file, JSON.stringify({ key, chosen }), { flush: false }))
  return chosen
})

/** Lines for `pack-objects`, less what HEAD's own tree holds. */
export const historyObjects = Effect.fnUntraced(function* (checkout: Checkout, head: string, history: ChosenHistory) {
  const { tips, cut, whole, refs } = history
  const commits = [
    ...(yield* ask(checkout, "rev-list", ...tips, ...(cut ? [`^${cut}`] : []), "--")),
    ...(cut ? [cut] : []),
  ]
  const reachedFrom = (from: ReadonlyArray<string>, ...flags: Array<string>) => {
    const input = [...from.map((commit) => `${commit}^{tree}\n`), `^${head}^{tree}\n`].join("")
    return Effect.map(
      checkout.git(["rev-list", "--objects", "--missing=allow-any", ...flags, "--stdin"], { env, input }),
      lines,
    )
  }
  return [
    ...commits,
    ...Object.values(refs),
    ...(yield* reachedFrom(whole)),
    ...(yield* reachedFrom(commits, "--filter=blob:none")),
  ]
})
