import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AuditUnwritable } from "../domain/errors.ts"
import { redact } from "../domain/secrets/redact.ts"
import { Audit, type AuditRecord } from "../services/Audit.ts"
import { Settings } from "../services/Settings.ts"

const FORMAT = 1
const LINE_FEED = 10

/** A full disk can leave half a line, which must not swallow the next record. */
const endsMidLine = (file: number) => {
  const { size } = fstatSync(file)
  const last = Buffer.alloc(1)
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last[0] !== LINE_FEED
}

// Synchronous, because one small append takes less time than a trip to the thread pool.
const appendLine = (path: string, line: string) => {
  const file = openSync(path, "a+", 0o600)
  try {
    writeFileSync(file, `${endsMidLine(file) ? "\n" : ""}${line}\n`)
  } finally {
    closeSync(file)
  }
}

const hideSecrets = (_key: string, value: unknown) => (typeof value === "string" ? redact(value) : value)

/** Appends one JSON line a record to `audit.jsonl` in the state folder. It never trims or rotates the file. */
export const AuditFile = Layer.effect(
  Audit,
  Effect.gen(function* () {
    const { home, config } = yield* Settings
    const path = join(home, "audit.jsonl")
    const record = (record: AuditRecord) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        Effect.try({
          try: () => {
            mkdirSync(home, { recursive: true, mode: 0o700 })
            appendLine(path, JSON.stringify({ format: FORMAT, time: new Date(now), ...record }, hideSecrets))
          },
          catch: (cause) =>
            new AuditUnwritable({ path, reason: (cause as NodeJS.ErrnoException).code ?? String(cause) }),
        }),
      )
    return Audit.of({ record: config.auditSessionEvents ? record : () => Effect.void })
  }),
)
