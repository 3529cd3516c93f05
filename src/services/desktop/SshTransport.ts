import type { Duplex, Readable } from "node:stream"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SshError } from "../../domain/desktop/connectionErrors.ts"
import type { SshFailure } from "../../domain/desktop/ssh/SshFailure.ts"
import type { SshTarget } from "../../domain/desktop/ssh/SshTarget.ts"

/** An empty file that is held open until the other side fills it. Reading a small one then takes no round trip to open it. */
export interface Slot {
  /** Reads the file's start after each `pauseMs` until `lengthOf` knows its length, and gives that many bytes. */
  readonly readOnceFull: (
    lengthOf: (start: Buffer) => number | undefined,
    pauseMs: () => number,
  ) => Effect.Effect<Buffer, SshFailure>
  /** Closes and removes it. */
  readonly discard: Effect.Effect<void>
}

/** Files over one SFTP channel. Relative paths start in the user's profile. It waits out brief locks. */
export interface RemoteFiles {
  readonly read: (path: string) => Effect.Effect<Buffer, SshFailure>
  /** Looks for the file after each `pauseMs`, without waiting for the last look's answer, and reads it once. */
  readonly readOnceThere: (path: string, pauseMs: () => number) => Effect.Effect<Buffer, SshFailure>
  /**
   * Opens an empty file. The function fills it and then gives it its real name, which must be free, because Windows
   * lets nobody read a file that is being written. That takes one round trip for a small file.
   */
  readonly draft: (
    path: string,
  ) => Effect.Effect<(data: Uint8Array, to: string) => Effect.Effect<void, SshFailure>, SshFailure>
  readonly slot: (path: string) => Effect.Effect<Slot, SshFailure>
  readonly remove: (path: string) => Effect.Effect<void, SshFailure>
  readonly list: (folder: string) => Effect.Effect<ReadonlyArray<string>, SshFailure>
  /** Fails when it exists. */
  readonly makeFolder: (path: string) => Effect.Effect<void, SshFailure>
  readonly removeEmptyFolder: (path: string) => Effect.Effect<void, SshFailure>
  /** The full path of the folder that relative paths start in. */
  readonly home?: Effect.Effect<string, SshFailure>
}

export interface SshConnection {
  /** Runs a command in the login shell, with stdin closed. */
  readonly exec: (command: string) => Effect.Effect<{ readonly stdout: string; readonly stderr: string }, SshFailure>
  /** Opens the connection's SFTP channel the first time. */
  readonly files: Effect.Effect<RemoteFiles, SshFailure>
  /** Closes that channel, and with it every file that is open. `files` then opens another. */
  readonly closeFiles?: Effect.Effect<void>
  /** A stream to a port of the machine's own 127.0.0.1. */
  readonly forward: (port: number) => Effect.Effect<Duplex, SshFailure, Scope.Scope>
  /** A stream to a Unix socket of the machine. A transport without this and `spawn` reaches only Windows. */
  readonly forwardSocket?: (path: string) => Effect.Effect<Duplex, SshFailure, Scope.Scope>
  /** Starts a command in the login shell. The stream is its stdin and stdout. */
  readonly spawn?: (command: string) => Effect.Effect<Duplex & { readonly stderr?: Readable }, SshFailure, Scope.Scope>
  /** Gives the reason once the connection has closed or gone silent. */
  readonly ended: Effect.Effect<string>
}

/** Logs in to machines. It sends no credential before the host key is trusted, and it pools nothing. */
export class SshTransport extends Context.Service<
  SshTransport,
  {
    /** May ask the person about an unknown host key, so call it from the fiber of their call. */
    readonly connect: (target: SshTarget) => Effect.Effect<SshConnection, SshError, Scope.Scope>
    /** Checks and, after a yes, remembers the host key, without logging in to the target. Gives its fingerprint. */
    readonly trust: (target: SshTarget) => Effect.Effect<string, SshError>
  }
>()("dsh-farhand/SshTransport") {}
