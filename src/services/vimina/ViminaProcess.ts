import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { ViminaNotFound, ViminaStartRefused } from "../../domain/vimina/errors.ts"
import type { ViminaReply } from "../../domain/vimina/wire.ts"

export interface ViminaProgram {
  readonly path: string
  /** Differs once the file has been replaced, so that a build which could not serve is given another try. */
  readonly build: string
}

/** One run of `Vimina.exe serve`. Closing its Scope asks it to exit, and returns once it is gone. */
export interface RunningVimina {
  /** Takes one request at a time, and waits without limit: race it with `ended`. */
  readonly request: (method: string, params: object) => Effect.Effect<ViminaReply>
  /** How it ended, such as `exited with code 3`, and the last of its output that was no reply. */
  readonly ended: Effect.Effect<{ readonly how: string; readonly lastOutput: string }>
  readonly isAlive: () => boolean
  /** Returns once it is gone. */
  readonly kill: Effect.Effect<void>
}

/** Finds and starts `Vimina.exe serve`. The handshake, deadlines and restarts are the `process` engine's. */
export class ViminaProcess extends Context.Service<
  ViminaProcess,
  {
    readonly find: Effect.Effect<ViminaProgram, ViminaNotFound>
    /** `folder` is its working directory, and exists. */
    readonly start: (
      program: ViminaProgram,
      folder: string,
    ) => Effect.Effect<RunningVimina, ViminaStartRefused, Scope.Scope>
  }
>()("dsh-farhand/ViminaProcess") {}
