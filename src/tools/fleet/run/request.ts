import { hostname } from "node:os"
import { join, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { placeholdersIn } from "../../../domain/fleet/agent/command.ts"
import { InvalidRun } from "../../../domain/fleet/dispatchErrors.ts"
import { setupOf, stepsOf } from "../../../domain/fleet/setup.ts"
import { chainInCommand, operatorInStep, stepsOfChain } from "../../../domain/fleet/shellSyntax.ts"
import { namesOf, variablesProblem } from "../../../domain/fleet/variables.ts"
import { normalizeCwd } from "../../../domain/fleet/wire/hashes.ts"
import type { TaskRequest } from "../../../domain/fleet/wire/task.ts"
import { MAX_SETUP_STEPS } from "../../../domain/fleet/wire/sync.ts"
import { shownArgv } from "../../../domain/fleet/wording.ts"
import { redactArgv } from "../../../domain/secrets/redact.ts"
import { Caller } from "../../../services/Caller.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { Settings } from "../../../services/Settings.ts"
import { failuresOnly } from "./rerun.ts"
import type { RunInput } from "./RunInput.ts"

/** The config's project, else the conversation's workspace, else this process's folder. */
export const projectFolder = Effect.gen(function* () {
  const [{ config }, { workspace }] = [yield* Settings, yield* Caller]
  return resolve(config.fleet.projectDir ?? workspace ?? ".")
})

/** A pass in one checkout says nothing of the edits made in another. */
const otherCheckoutNote = Effect.gen(function* () {
  const [folder, { workspace }] = [yield* projectFolder, yield* Caller]
  const holds = (outer: string, inner: string) => join(resolve(inner), sep).startsWith(join(resolve(outer), sep))
  return workspace === undefined || holds(folder, workspace) || holds(workspace, folder)
    ? undefined
    : `This run is of ${folder}, as fleet.projectDir says, and not of the workspace ${workspace}.`
})

const invalid = (code: InvalidRun["code"], problem: string) => new InvalidRun({ code, problem })

const NO_SHELL = "runs without a shell, so the first program would get"
const USE_A_SCRIPT = "Put the line in a script of the project, and run that."

const setupMistake = (input: RunInput) => {
  const steps = stepsOf(setupOf(input))
  if (input.setup && !(input.sync && steps.length > 0 && steps.every((step) => step.length > 0)))
    return "setup needs sync, and a program to run in each step."
  if (steps.length > MAX_SETUP_STEPS) return `setup takes at most ${MAX_SETUP_STEPS} steps. ${USE_A_SCRIPT}`
  if (input.lock_files && !input.setup) return "lock_files needs setup."
  if ((input.clean || input.include) && !input.sync) return "clean and include need sync."
  const step = steps.find(operatorInStep)
  if (!step) return undefined
  const parts = stepsOfChain(redactArgv(step))
  const flags = parts?.map((part) => `--setup ${JSON.stringify(shownArgv(part))}`).join(" ")
  const next = parts
    ? `Give each step by itself: ${flags}, or in a tool call "setup": ${JSON.stringify(parts)}.`
    : USE_A_SCRIPT
  return `setup ${NO_SHELL} ${operatorInStep(step)} as an argument. ${next}`
}

/** What the relay would accept and the caller cannot have meant. */
const mistakeIn = (input: RunInput, split: boolean) => {
  const queue = input.items !== undefined || input.items_glob !== undefined
  if (!input.command_argv[0])
    return invalid("W2M_INVALID_ARGV", "command_argv must start with a program, unless job or rerun_of gives one.")
  const wantsItems = split ? placeholdersIn(input.command_argv).has("items") : input.command_argv.includes("{items}")
  if (wantsItems && !queue) return invalid("W2M_BAD_MODE", "{items} needs items or items_glob.")
  if (input.items && input.items_glob) return invalid("W2M_BAD_MODE", "give items or items_glob, not both.")
  if (!split && (input.index_total ?? 1) !== 1)
    return invalid("W2M_BAD_INDEX", 'an index_total above 1 needs mode "split".')
  const chain = chainInCommand(input.command_argv)
  if (chain) return invalid("W2M_INVALID_ARGV", `the command ${NO_SHELL} ${chain} as an argument. ${USE_A_SCRIPT}`)
  const inEnv = variablesProblem(input.env)
  if (inEnv) return invalid("W2M_INVALID_ARGV", inEnv)
  const inSetup = setupMistake(input)
  if (inSetup) return invalid("W2M_BAD_MODE", inSetup)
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

/** The task that the input asks for, still without anchors, machines and packs. Items are listed here, once. */
export const requestFor = Effect.fnUntraced(function* (input: RunInput) {
  const mode = input.mode ?? (input.items || input.items_glob || input.assignments ? "split" : "replicate")
  const cwd_rel = normalizeCwd(input.cwd_rel)
  if (cwd_rel === undefined) return yield* invalid("W2M_INVALID_ARGV", "cwd_rel must be a path inside the project.")
  const mistake = mistakeIn(input, mode === "split")
  if (mistake) return yield* mistake
  const items = input.items_glob === undefined ? input.items : yield* itemsMatching(input.items_glob, cwd_rel)
  const { config } = yield* Settings
  const note = yield* otherCheckoutNote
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
    ...(namesOf(input.env).length > 0 && { env: input.env! }),
    ...(input.retry && { retry: input.retry }),
    ...(input.online && { online: true }),
    ...(input.wait_for_machines && { wait_for_machines: true }),
    ...(note && { notes: [note] }),
    ...(items && { items }),
    ...(input.junit && { junit: [input.junit].flat() }),
    ...(input.artifacts && { artifacts: [input.artifacts].flat() }),
  }
  return input.rerun_of === undefined ? request : yield* failuresOnly(request, input.rerun_of)
})
