import type { Context } from "@deepseek-ai/cordis"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { CredentialStore } from "../../services/NamedSecrets.ts"

interface Sourced {
  readonly value: string
  readonly source: string
}

interface LaunchEnvironment {
  get(name: string): Sourced | undefined
  getFrom(name: string, sources: ReadonlyArray<string>): Sourced | undefined
}

const PROJECT = "project-env"

/**
 * The user's own variables. DSH copies the `.env` of its start folder into the process's, and a cloned project must
 * not choose a program, an address or where a credential goes.
 */
export const usersEnvironment = (ctx: Context): Record<string, string | undefined> => {
  const launch: LaunchEnvironment | undefined = ctx.get("launchEnvironment")
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => {
      const own = launch?.get(name)?.source === PROJECT ? launch.getFrom(name, ["user-env"])?.value : value
      return own === undefined ? [] : [[name, own]]
    }),
  )
}

export const CredentialStoreDsh = (ctx: Context) =>
  Layer.succeed(CredentialStore, (name) =>
    Effect.tryPromise(async () => {
      const found: Sourced | undefined = await ctx.get("credentials")?.resolve(name)
      return found?.source === PROJECT ? undefined : found?.value
    }).pipe(Effect.orElseSucceed(() => undefined)),
  )
