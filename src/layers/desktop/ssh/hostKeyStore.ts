import { appendFile, mkdir } from "node:fs/promises"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { InvalidTarget } from "../../../domain/desktop/connectionErrors.ts"
import { decidingRecords, knownHostsLine, pinnedRecord, recordsFor } from "../../../domain/desktop/ssh/knownHosts.ts"
import type { Hop } from "./hops.ts"
import { readIfPresent } from "./userFiles.ts"

const ownFile = (home: string) => join(home, "known_hosts")

/** What is on record for a hop: its pin, else the user's files, else our own. Revocations count from all. */
export const hostKeyRecords = (hop: Hop, home: string) =>
  Effect.try({
    try: () => {
      const files = [...hop.knownHostsFiles, ownFile(home)].map((file, index) => {
        const text = readIfPresent(file)
        if (text === undefined && hop.knownHostsPath && index === 0) throw new Error(`${file} does not exist`)
        return recordsFor(hop.keyName, text ?? "", file)
      })
      return decidingRecords([hop.hostKey ? [pinnedRecord(hop.hostKey)] : [], ...files])
    },
    catch: (cause) =>
      new InvalidTarget({
        problem: `Cannot read the known host keys (${cause}). Correct that file, or knownHostsPath.`,
      }),
  })

/** Appends to our own file; the user's known_hosts is never written. */
export const rememberHostKey = (hop: Hop, blob: Buffer, home: string) =>
  Effect.tryPromise({
    try: async () => {
      await mkdir(home, { recursive: true, mode: 0o700 })
      const lastLineIsOpen = /[^\n]$/.test(readIfPresent(ownFile(home)) ?? "")
      await appendFile(ownFile(home), `${lastLineIsOpen ? "\n" : ""}${knownHostsLine(hop.keyName, blob)}\n`, {
        mode: 0o600,
      })
    },
    catch: (cause) =>
      new InvalidTarget({
        problem: `Cannot remember the host key (${cause}). Point FARHAND_HOME at a writable folder.`,
      }),
  })
