import { randomInt } from "node:crypto"
import * as Result from "effect/Result"
import { placeholdersIn } from "../agent/command.ts"
import { variablesProblem } from "../variables.ts"
import { LIMITS, toTime } from "../wire/basics.ts"
import { commandHash, commandHashAsWritten, normalizeCwd } from "../wire/hashes.ts"
import { parseRange } from "../wire/requirements.ts"
import type { Task, TaskRequest } from "../wire/task.ts"

const DEFAULT_TIMEOUT_MS = 300_000
const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

const ulid = (now: number) =>
  Array.from(
    { length: 26 },
    (_, place) => CROCKFORD[place < 10 ? Math.floor(now / 32 ** (9 - place)) % 32 : randomInt(32)],
  ).join("")

const firstRepeat = <A>(values: ReadonlyArray<A>): A | undefined => {
  const seen = new Set<A>()
  return values.find((value) => seen.size === seen.add(value).size)
}

const queueProblem = (items: ReadonlyArray<string>, { command_argv, assignments, pinned_items = {} }: TaskRequest) => {
  if (assignments) return "Give items or assignments, not both."
  if (items.length === 0) return "items is empty, so there is nothing to run."
  if (!placeholdersIn(command_argv).has("items")) return "With items, an argument of the command must hold {items}."
  const [known, pinned] = [new Set(items), Object.values(pinned_items).flat()]
  if (firstRepeat(pinned) !== undefined || !pinned.every((item) => known.has(item)))
    return "pinned_items may name only what is in items, and each item once."
  const repeated = firstRepeat(items)
  return repeated === undefined ? undefined : `items holds ${JSON.stringify(repeated)} twice.`
}

const assignmentProblem = (indexes: ReadonlyArray<number>, total: number, isRerun: boolean) => {
  const repeated = firstRepeat(indexes)
  if (repeated !== undefined) return `assignments gives out index ${repeated} twice.`
  const covered = indexes.length > 0 && (isRerun || indexes.length === total) && indexes.every((index) => index < total)
  return covered ? undefined : `assignments must give out each index from 0 to ${Math.max(total - 1, 0)}, and no other.`
}

const problemOf = (request: TaskRequest, { mode, index_total }: Task) => {
  const { items, assignments } = request
  if (request.command_argv[0] === "") return "The first element of command_argv must name a program."
  if (mode === "replicate" && (items || assignments || index_total !== 1)) {
    return 'items, assignments and an index_total above 1 need mode "split".'
  }
  if ([request.junit, request.artifacts].some((globs = []) => globs.length > LIMITS.globs)) {
    return `junit and artifacts take at most ${LIMITS.globs} globs each. Use wildcards.`
  }
  if (request.online && request.wait_for_machines) return "online and wait_for_machines exclude each other."
  if (request.sync && !(request.base_commit && request.base_tree)) return "sync needs base_commit and base_tree."
  for (const [tool, range] of Object.entries(request.requirements?.toolchain ?? {})) {
    if (Result.isFailure(parseRange(range))) {
      return `${JSON.stringify(range)} is not a version range for ${tool}; try ">=20".`
    }
  }
  if (request.pinned_items && !items) return "pinned_items needs items."
  if (items) return queueProblem(items, request)
  return (
    assignments && assignmentProblem(Object.values(assignments).flat(), index_total, request.rerun_of !== undefined)
  )
}

/** A hash of `./pkg` as written is honest, but agents hash `pkg`. Any other is kept, for them to find wrong. */
const settleHash = ({ command_hash, command_argv, cwd_rel = ".", env }: TaskRequest) =>
  command_hash === undefined || command_hash === commandHashAsWritten(command_argv, cwd_rel, env)
    ? commandHash(command_argv, cwd_rel, env)
    : command_hash

/** Fills in a request's defaults, or says what is wrong with it. */
export const acceptTask = (request: TaskRequest, now: number): Result.Result<Task, string> => {
  const { items, assignments } = request
  const cwd_rel = normalizeCwd(request.cwd_rel ?? ".")
  if (cwd_rel === undefined) return Result.fail("cwd_rel must be a relative path that stays inside the project.")
  const mode = request.mode ?? (items || assignments ? "split" : "replicate")
  const task: Task = {
    timeout_ms: DEFAULT_TIMEOUT_MS,
    write: false,
    base_commit: null,
    base_tree: null,
    halt: "never",
    ...request,
    task_id: request.task_id ?? ulid(now),
    mode,
    split: mode === "replicate" ? null : items ? "queue" : assignments ? "explicit" : "modulo",
    index_total: items?.length ?? request.index_total ?? (assignments ? Object.values(assignments).flat().length : 1),
    cwd_rel,
    command_hash: settleHash(request),
    created_at: toTime(now),
  }
  const problem = variablesProblem(request.env) ?? problemOf(request, task)
  return problem === undefined ? Result.succeed(task) : Result.fail(problem)
}
