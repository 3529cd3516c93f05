/** All that the Linux driver needs of a machine: its Unix sockets and its `sh`. Nothing is installed there. */
import type { Duplex } from "node:stream"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

/** A socket or a shell could not be opened. `forbidden` means that sshd would not try. */
export class NotOpened extends Data.TaggedError("NotOpened")<{
  readonly message: string
  readonly forbidden?: boolean
}> {}

export interface Machine {
  /** For errors. */
  readonly label: string
  readonly connect: (socketPath: string) => Effect.Effect<Duplex, NotOpened, Scope.Scope>
  /** On this machine itself: a connection that can also hand the X server memory to share. */
  readonly connectToX?: Machine["connect"]
  /** Runs `sh -c script`. The script must hold no single quote, backslash or line break, which login shells read differently. */
  readonly spawn: (script: string) => Effect.Effect<Duplex, NotOpened, Scope.Scope>
}
