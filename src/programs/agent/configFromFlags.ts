import { homedir } from "node:os"
import { dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { InvalidConfig } from "../../domain/errors.ts"
import { type AgentConfig, AllowEntry } from "../../domain/fleet/agent/config.ts"
import { parseJoinLine } from "../../domain/fleet/relayUrl.ts"
import { readDataFile } from "../../layers/configFile.ts"
import type { AgentFlags } from "../cli/commands/agent.ts"
import { decodeAgentConfig } from "./AgentLive.ts"

const PATH_KEYS = new Set(["project", "state", "logFile"])

/** Paths in a file are relative to that file, so it means the same wherever the agent is started. */
const fromFile = Effect.fnUntraced(function* (file: string) {
  const written = (yield* readDataFile(file)) ?? {}
  if (!Predicate.isObject(written)) {
    return yield* new InvalidConfig({ problem: `${file} must hold keys and values, such as "allow: [npm test]".` })
  }
  const anchored = (path: string) =>
    resolve(
      dirname(file),
      path.replace(/^~(?=$|[\\/])/, () => homedir()),
    )
  return Object.fromEntries(
    Object.entries(written)
      .filter(([, value]) => value !== null && value !== "")
      .map(([key, value]) => [key, PATH_KEYS.has(key) && typeof value === "string" ? anchored(value) : value]),
  )
})

const parseAllowed = (json: string) =>
  Effect.mapError(
    Schema.decodeUnknownEffect(Schema.fromJsonString(Schema.Array(AllowEntry)))(json),
    () =>
      new InvalidConfig({
        problem: `--allowed-commands takes a JSON array such as ["npm test"], and got ${json}. Shells strip its quotes; --allow "npm test" is easier.`,
      }),
  )

export const configFromFlags = Effect.fnUntraced(function* (flags: AgentFlags) {
  const {
    config: file,
    join,
    allowedCommands,
    allow = [],
    labels = [],
    passEnv = [],
    acceptEnv = [],
    ...single
  } = flags
  const given = Object.fromEntries(Object.entries(single).filter(([, value]) => value !== undefined && value !== false))
  const joining =
    join === undefined
      ? {}
      : yield* Effect.mapError(Effect.fromResult(parseJoinLine(join)), (problem) => new InvalidConfig({ problem }))
  const base = yield* decodeAgentConfig({ ...(file !== undefined && (yield* fromFile(file))), ...given, ...joining })
  const entries = [...allow, ...(allowedCommands === undefined ? [] : yield* parseAllowed(allowedCommands))]
  const added = yield* decodeAgentConfig({ allow: entries, labels, passEnv, acceptEnv })
  return {
    ...base,
    allow: [...base.allow, ...added.allow],
    labels: [...base.labels, ...added.labels],
    passEnv: [...base.passEnv, ...added.passEnv],
    acceptEnv: [...base.acceptEnv, ...added.acceptEnv],
  } satisfies AgentConfig
})
