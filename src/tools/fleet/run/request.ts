import { hostname } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { placeholdersIn } from "../../../domain/fleet/agent/command.ts"
import { InvalidRun } from "../../../domain/fleet/dispatchErrors.ts"
import { normalizeCwd } from "../../../domain/fleet/wire/hashes.ts"
import type { Setup } from "../../../domain/fleet/wire/sync.ts"
import type { TaskRequest } from "../../../domain/fleet/wire/task.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { Settings } from "../../../services/Settings.ts"
import type { RunInput } from "./RunInput.ts"

const LOCK_FILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
  "package.json",
  "Cargo.lock",
  "go.sum",
  "uv.lock",
  "poetry.lock",
  "Pipfile.lock",
  "requirements.txt",
  "Gemfile.lock",
  "composer.lock",
  "packages.lock.json",
]

export const projectFolder = Settings.useSync(({ config }) => resolve(config.fleet.projectDir ?? "."))

const invalid = (code: InvalidRun["code"], problem: string) => new InvalidRun({ code, problem })

/** What the relay would accept and the caller cannot have meant. */
const mistakeIn = (input: RunInput, split: boolean) => {
  const queue = input.items !== undefined || input.items_glob !== undefined
  if (!input.command_argv[0]) return invalid("W2M_INVALID_ARGV", "command_argv must start with a program.")
  const wantsItems = split ? placeholdersIn(input.command_argv).has("items") : input.command_argv.includes("{items}")
  if (wantsItems && !queue) return invalid("W2M_BAD_MODE", "{items} needs items or items_glob.")
  if (input.items && input.items_glob) return invalid("W2M_BAD_MODE", "give items or items_glob, not both.")
  if (!split && (input.index_total ?? 1) !== 1)
    return invalid("W2M_BAD_INDEX", 'an index_total above 1 needs mode "split".')
  if (input.setup && !(input.sync && input.setup.length > 0))
    return invalid("W2M_BAD_MODE", "setup needs sync, and a program to run.")
  if (input.lock_files && !input.setup) return invalid("W2M_BAD_MODE", "lock_files needs setup.")
  if (input.write && !input.write_scope?.length)
    return invalid("W2M_WRITE_SCOPE", "write needs a write_scope that names paths.")
  if (input.machines?.length === 0) return invalid("W2M_BAD_MODE", "machines is empty. Leave it out to run on all.")
  return undefined
}

const itemsMatching = Effect.fnUntraced(function* (glob: string, cwd: string) {
  const folder = join(yield* projectFolder, cwd)
  const files = yield* (yield* ProjectSource).listFiles(folder, glob)
  if (files.length === 0)
    return yield* invalid("W2M_BAD_INDEX", `no file in ${folder} that git does not ignore matches ${glob}.`)
  // A file must not pass for a flag.
  return files.map((file) => (file.startsWith("-") ? `./${file}` : file))
})

export const setupOf = ({ setup, lock_files, cwd_rel }: RunInput): Setup | undefined => {
  const cwd = normalizeCwd(cwd_rel)
  const usual = [...LOCK_FILES, ...(cwd === "." ? [] : LOCK_FILES.map((name) => `${cwd}/${name}`))]
  return setup && { argv: setup, lock_files: lock_files ?? usual }
}

/** The task that the input asks for, still without anchors, machines and packs. Items are listed here, once. */
export const requestFor = Effect.fnUntraced(function* (input: RunInput) {
  const mode = input.mode ?? (input.items || input.items_glob || input.assignments ? "split" : "replicate")
  const cwd_rel = normalizeCwd(input.cwd_rel)
  if (cwd_rel === undefined) return yield* invalid("W2M_INVALID_ARGV", "cwd_rel must be a path inside the project.")
  const mistake = mistakeIn(input, mode === "split")
  if (mistake) return yield* mistake
  const items = input.items_glob === undefined ? input.items : yield* itemsMatching(input.items_glob, cwd_rel)
  const { config } = yield* Settings
  const request: TaskRequest = {
    ...Struct.pick(input, [
      "command_argv",
      "index_total",
      "assignments",
      "batch_size",
      "requirements",
      "compare",
      "timeout_ms",
      "write",
      "write_scope",
      "require_exclusive_write",
      "halt",
    ]),
    mode,
    cwd_rel,
    select: Struct.pick(input, ["machines", "os", "labels"]),
    created_by: config.fleet.machineName ?? hostname(),
    ...(items && { items }),
    ...(input.junit && { junit: [input.junit].flat() }),
    ...(input.artifacts && { artifacts: [input.artifacts].flat() }),
  }
  return request
})
