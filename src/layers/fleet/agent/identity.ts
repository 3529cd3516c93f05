import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import { Identity } from "../../../domain/fleet/agent/stored.ts"
import { runChild } from "../../child.ts"
import { type Env, onWindows, systemProgram } from "../../findProgram.ts"
import { replaceFile } from "../../replaceFile.ts"
import { inState } from "./stateFolder.ts"

export const identityFile = (state: string) => join(state, "device.json")

export const dshHome = (env: Env) => env.DSH_HOME || join(homedir(), ".dsh")

export const w2mIdentityFile = (env: Env) => env.DSH_DEVICE_FILE || join(dshHome(env), "xclient", "device.json")

/** The first of `files` that exists. One that cannot be read is never replaced: it may be all that holds a pairing. */
export const readIdentity = (files: ReadonlyArray<string>) => {
  const file = files.find((path) => existsSync(path))
  return Effect.try({
    try: () =>
      file === undefined
        ? undefined
        : Schema.decodeUnknownSync(Identity)(JSON.parse(new TextDecoder().decode(readFileSync(file)))),
    catch: () =>
      new AgentStopped({
        problem: `${file} is damaged or from a later release. Restore it, or delete it and pair again.`,
      }),
  })
}

const system = (program: string, ...args: Array<string>) =>
  runChild([systemProgram(program), ...args], { timeoutMs: 60_000 }).pipe(
    Effect.map(({ stdout }) => stdout.toString("latin1")),
    Effect.orElseSucceed(() => ""),
  )

/** The user's SID. A name will not do: one that the computer shares resolves to the computer, and a domain's may not resolve. */
export const windowsSid = Effect.suspend(() =>
  onWindows
    ? Effect.map(system("whoami.exe", "/user"), (text) => /S-1(-\d+)+(?=\s*$)/.exec(text)?.[0])
    : Effect.undefined,
)

/** Writes a file that only this user can read. */
export const savePrivately = Effect.fnUntraced(function* (file: string, value: object) {
  yield* inState(file, () => replaceFile(file, `${JSON.stringify(value, null, 2)}\n`))
  // A file mode means nothing on NTFS.
  const sid = yield* windowsSid
  if (sid) yield* system("icacls.exe", file, "/inheritance:r", "/grant:r", `*${sid}:F`)
})

export const saveIdentity = (state: string, identity: Identity) =>
  savePrivately(identityFile(state), { version: 1, ...identity })
