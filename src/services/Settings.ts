import * as Context from "effect/Context"
import type { Config } from "../domain/config/Config.ts"

export class Settings extends Context.Service<
  Settings,
  {
    readonly config: Config
    /** The state folder. It may not exist yet. */
    readonly home: string
    /** The environment to read variables from, so that tests need not change the process's own. */
    readonly env: Readonly<Record<string, string | undefined>>
  }
>()("dsh-farhand/Settings") {}
