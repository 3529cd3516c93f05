import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../domain/config/fields.ts"
import { NotFound } from "../../domain/desktop/errors.ts"
import { type Host, hostFields } from "../../domain/desktop/Host.ts"
import { cleanLabel, quoted } from "../../domain/desktop/labels.ts"
import type { OpParams } from "../../domain/desktop/protocol/ops.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { shownPath } from "../../domain/desktop/results.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"
import { changeOn } from "./changeOn.ts"

const { Array: List, Int, String: Text, Struct, optionalKey } = Schema

const Action = Schema.Literals(["list", "kill"])
const Output = Struct({
  /** False when a process could not be ended. */
  ok: Schema.Boolean,
  action: Action,
  processes: optionalKey(
    List(Struct({ pid: Int, name: Text, executablePath: Schema.NullOr(Text), mainWindowTitle: Text })),
  ),
  killedPids: optionalKey(List(Int)),
  failed: optionalKey(List(Struct({ pid: Int, reason: Text }))),
})
type Output = typeof Output.Type

const list = Effect.fnUntraced(function* (host: Host, pid: number | undefined, name = "") {
  const { maxTextLength } = (yield* Settings).config
  const processes = (yield* request(host, "processes", {})).result.processes
    .filter(
      (found) => (pid ?? found.pid) === found.pid && `${found.name}.exe`.toLowerCase().includes(name.toLowerCase()),
    )
    .map((found) => ({
      pid: found.pid,
      name: cleanLabel(found.name, maxTextLength),
      executablePath: shownPath(found.executablePath),
      mainWindowTitle: cleanLabel(found.mainWindowTitle, maxTextLength),
    }))
  const output: Output = { ok: true, action: "list", processes }
  return output
})

/** A bare number tells the person nothing, and Windows may give it to another program while they decide. */
const pinned = Effect.fnUntraced(function* (host: Host, pid: number) {
  const find = Effect.map(list(host, pid), ({ processes = [] }) => processes[0])
  const seen = yield* find
  if (seen === undefined) return yield* new NotFound({ reason: "process", detail: `pid ${pid}` })
  const confirm = Effect.filterOrFail(
    find,
    (now) => now?.name === seen.name && now.executablePath === seen.executablePath,
    () => new NotFound({ reason: "process", detail: `pid ${pid} (${seen.name}), which has ended` }),
  )
  return { words: `process ${pid} (${seen.name})`, confirm: Effect.asVoid(confirm) }
})

const kill = (host: Host, params: OpParams<"kill">) =>
  Effect.map(request(host, "kill", params), ({ result }): Output => ({
    ok: result.failed.length === 0,
    action: "kill",
    ...result,
  }))

const render = ({ processes, killedPids = [], failed = [] }: Output) => {
  if (processes?.length === 0) return "No process matches."
  if (processes) {
    return untrusted(
      lines(
        ...processes.map(({ pid, name, mainWindowTitle: title }) => `${pid} ${name}${title && ` ${quoted(title)}`}`),
      ),
    )
  }
  return lines(
    killedPids.length > 0 && `Ended: ${killedPids.join(", ")}.`,
    ...failed.map(({ pid, reason }) => `NOT ended: ${pid} (${reason}).`),
  )
}

export const process = changingTool({
  name: "process",
  description: "List processes, or end one by pid or all with a name.",
  input: Struct({
    ...hostFields,
    action: Action,
    pid: optionalKey(intBetween(1, 2_147_483_647)),
    name: optional(Schema.NonEmptyString, "For kill the whole name, with no wildcards; for list any part."),
    force: withDefault(Schema.Boolean, false, "End it at once, losing unsaved work, instead of asking it to close."),
  }),
  output: Output,
  render,
  audit: ({ killedPids, failed }) => ({
    killedPids: killedPids?.join(" "),
    failedPids: failed?.map(({ pid }) => pid).join(" "),
  }),
  plan: Effect.fnUntraced(function* ({ action, host: hostName, ssh, ...params }) {
    const { pid, name, force } = params
    if (action === "kill" && (pid === undefined) === (name === undefined)) {
      return yield* new InvalidInput({ problem: "kill needs exactly one of pid and name." })
    }
    const host = yield* resolveHost({ host: hostName, ssh })
    if (action === "list") return { change: undefined, run: Effect.suspend(() => list(host, pid, name)) }
    const victim =
      pid === undefined
        ? { words: `every process named ${quoted(name ?? "")}`, confirm: Effect.void }
        : yield* pinned(host, pid)
    return {
      change: changeOn(
        host,
        force ? `end ${victim.words} by force, losing unsaved work` : `ask ${victim.words} to close`,
      ),
      run: Effect.andThen(victim.confirm, kill(host, params)),
    }
  }),
})
