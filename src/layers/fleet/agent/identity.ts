import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import { Id, NullableString } from "../../../domain/fleet/wire/basics.ts"
import { replaceFile } from "../durableFile.ts"
import { type Env, onWindows, systemProgram } from "../findProgram.ts"
import { inState } from "./stateFolder.ts"

/** W2M's `device.json`, which has no `version`, is version 1 too. */
const Identity = Schema.Struct({
  version: Schema.optionalKey(Schema.Literal(1)),
  machine_id: Id,
  machine_name: Schema.optionalKey(NullableString),
  device_token: Schema.optionalKey(NullableString),
  rabbit_url: Schema.optionalKey(NullableString),
})
export type Identity = typeof Identity.Type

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
  spawnSync(systemProgram(program), args, { encoding: "latin1", windowsHide: true }).stdout ?? ""

/** A name will not do: one that the computer shares resolves to the computer, and a domain's or Entra's may not resolve. */
export const windowsSid = () => /S-1(-\d+)+(?=\s*$)/.exec(system("whoami.exe", "/user"))?.[0]

export const saveIdentity = (state: string, identity: Identity) =>
  inState(state, () => {
    const file = identityFile(state)
    replaceFile(file, `${JSON.stringify({ version: 1, ...identity }, null, 2)}\n`)
    // A file mode means nothing on NTFS.
    const sid = onWindows ? windowsSid() : undefined
    if (sid) system("icacls.exe", file, "/inheritance:r", "/grant:r", `*${sid}:F`)
  })
