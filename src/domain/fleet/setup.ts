/** The steps that prepare a synced work tree, and which changes of the project make each of them out of date. */
import { posix } from "node:path"
import * as Glob from "effect/Glob"
import * as Schema from "effect/Schema"
import { normalizeCwd } from "./wire/hashes.ts"
import type { Setup } from "./wire/sync.ts"

type Argv = ReadonlyArray<string>

/** An agent without work trees watches only the files that a run names. */
const LOCK_FILES =
  `package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock Cargo.lock go.sum
  uv.lock poetry.lock Pipfile.lock requirements.txt Gemfile.lock composer.lock packages.lock.json`.split(/\s+/)

interface SetupInput {
  /** One argv, or one for each step. */
  readonly setup?: Argv | ReadonlyArray<Argv> | undefined
  readonly lock_files?: ReadonlyArray<string> | undefined
}

const isOneStep = (setup: Argv | ReadonlyArray<Argv>): setup is Argv => typeof setup[0] === "string"

export const setupOf = ({ setup = [], lock_files = [] }: SetupInput): Setup | undefined => {
  const [argv, ...next_steps] = isOneStep(setup) ? [setup] : setup
  return argv && { argv, ...(next_steps.length > 0 && { next_steps }), lock_files: [...LOCK_FILES, ...lock_files] }
}

/** The lock files that the caller named. */
export const ownLockFiles = ({ lock_files }: Setup): Array<string> =>
  lock_files.filter((file, place) => file !== LOCK_FILES[place])

export const stepsOf = (setup: Setup | undefined): Array<Argv> =>
  setup ? [setup.argv, ...(setup.next_steps ?? [])] : []

/** Files that say what to install or with which tools. They count in any folder, as a workspace's members do. */
const MANIFESTS = `*.lock *.lockb *.lockfile *-lock.{json,yaml,yml} *.lock.json *.patch .tool-versions {,.}mise.toml
  package.{json,json5,yaml} npm-shrinkwrap.json pnpm-workspace.yaml .pnpmfile.* .npmrc .yarnrc* bunfig.toml deno.json*
  lerna.json rush.json .nvmrc .node-version binding.gyp
  *{requirements,constraints}*.{txt,in,pip} {requirements,constraints}/** pyproject.toml pylock*.toml setup.{py,cfg}
  Pipfile tox.ini {uv,pixi,poetry,pdm}.toml {environment,conda}*.{yml,yaml} .python-version
  Cargo.toml rust-toolchain* .cargo/config* go.{mod,sum,work} go.work.sum
  Gemfile* *.gemspec .ruby-version composer.json mix.exs pubspec.yaml Package.{swift,resolved} Podfile *.cabal stack.yaml
  pom.xml *.{gradle,gradle.kts,sbt} gradle{,-wrapper}.properties *.versions.toml
  *.{csproj,fsproj,vbproj,sln,slnx} Directory.*.{props,targets} global.json nuget.config packages.config
  CMakeLists.txt CMakePresets.json *.cmake conanfile.* vcpkg*.json meson.build configure{,.ac}`.split(/\s+/)

const matcher = (globs: ReadonlyArray<string>) => {
  const compiled = globs.map((glob) => Glob.make(glob, { dot: true }))
  return (path: string) => compiled.some((glob) => Glob.match(glob, path))
}

const matchesManifest = matcher(MANIFESTS.map((name) => `**/${name.toLowerCase()}`))

export const isManifest = (path: string) => matchesManifest(path.toLowerCase())

const BUILD_WORD = /^(--)?(pre|re)?(build|compile|bundle|generate|codegen|gen|package|assemble)([:_.-]|$)/i
const BUILD_PROGRAM = /^(g?make|ninja|tsc|msbuild|cc|gcc|clang|javac|webpack|rollup|esbuild)$/i

/** What such a step makes comes from the sources, so any edit outdates it. So does a copy, as by `pip install .`. */
const builds = (argv: Argv) =>
  argv.some((word, at) => {
    const name = posix.parse(word.replaceAll("\\", "/")).name
    const installsCopy =
      /^\.(\/?\[.*)?$/.test(word) && argv.includes("install") && !/^(-e|--editable)$/.test(argv[at - 1]!)
    return BUILD_WORD.test(word) || BUILD_WORD.test(name) || BUILD_PROGRAM.test(name) || installsCopy
  })

/** A setup that has run in one folder of a work tree. Its paths are from the repository's root. */
export const DoneSetup = Schema.Struct({
  /** A hash of its steps and the toolchain. */
  key: Schema.String,
  folder: Schema.String,
  /** Globs of the files, besides manifests, whose change repeats every step. */
  inputs: Schema.Array(Schema.String),
  /** From this step on, any change repeats them. */
  firstBuild: Schema.Int,
  /** For each step that is up to date, the untracked files and folders that it wrote. */
  made: Schema.Array(Schema.Array(Schema.String)),
  /** When the last step ended, and how many files those of each step then held. */
  endedAt: Schema.Finite,
  fileCounts: Schema.Array(Schema.Int),
})
export type DoneSetup = typeof DoneSetup.Type

interface Place {
  readonly key: string
  readonly folder: string
  readonly project: string
  readonly isFile: (path: string) => boolean
}

/** A setup of which no step has run yet. */
export const plannedSetup = (setup: Setup, { key, folder, project, isFile }: Place): DoneSetup => {
  const steps = stepsOf(setup)
  const firstBuild = steps.some(builds) ? steps.findIndex(builds) : steps.length
  // Such as the script that a step runs, or the file after `-r`.
  const named = steps
    .slice(0, firstBuild)
    .flat()
    .flatMap((word) => normalizeCwd(`${folder}/${word.replace(/^-[^=]*=/, "")}`) ?? [])
    .filter(isFile)
  // As in git's pathspecs, a folder stands for all that is in it, and a leading `*` crosses folders.
  const lockFiles = setup.lock_files
    .flatMap((file) => normalizeCwd(`${project}/${file}`) ?? [])
    .filter((file) => !isManifest(file))
    .flatMap((file) => [Glob.escape(file), file.replace(/(?<=^|\/)\*(?!\*)/, "**/*"), posix.join(file, "**")])
  return {
    key,
    folder,
    inputs: [...new Set([...named.map(Glob.escape), ...lockFiles])],
    firstBuild,
    made: [],
    endedAt: 0,
    fileCounts: [],
  }
}

/** Drops the steps that a change of these paths puts out of date. */
export const stillDone = (setup: DoneSetup, changed: ReadonlyArray<string>): DoneSetup => {
  if (changed.length === 0) return setup
  const isInput = matcher(setup.inputs)
  const upToDate = changed.some((path) => isManifest(path) || isInput(path)) ? 0 : setup.firstBuild
  return { ...setup, made: setup.made.slice(0, upToDate) }
}
