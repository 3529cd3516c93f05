import type { Duplex } from "node:stream"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SshError } from "../../domain/desktop/connectionErrors.ts"
import type { SshFailure } from "../../domain/desktop/ssh/SshFailure.ts"
import type { SshTarget } from "../../domain/desktop/ssh/SshTarget.ts"

/** Files over one SFTP channel. Relative paths start in the user's profile. */
export interface RemoteFiles {
  readonly read: (path: string) => Effect.Effect<Buffer, SshFailure>
  /** Windows lets nobody read the file meanwhile, so write under another name and then rename. */
  readonly write: (path: string, data: Uint8Array) => Effect.Effect<void, SshFailure>
  /** Fails when `to` exists. */
  readonly rename: (from: string, to: string) => Effect.Effect<void, SshFailure>
  readonly remove: (path: string) => Effect.Effect<void, SshFailure>
  readonly list: (folder: string) => Effect.Effect<ReadonlyArray<string>, SshFailure>
  /** Fails when it exists. */
  readonly makeFolder: (path: string) => Effect.Effect<void, SshFailure>
  readonly removeEmptyFolder: (path: string) => Effect.Effect<void, SshFailure>
}

export interface SshConnection {
  /** Runs a command in the login shell, with stdin closed. */
  readonly exec: (command: string) => Effect.Effect<{ readonly stdout: string; readonly stderr: string }, SshFailure>
  /** Opens the connection's SFTP channel the first time. */
  readonly files: Effect.Effect<RemoteFiles, SshFailure>
  /** A stream to a port of the machine's own 127.0.0.1. */
  readonly forward: (port: number) => Effect.Effect<Duplex, SshFailure, Scope.Scope>
  /** Gives the reason once the connection has closed or gone silent. */
  readonly ended: Effect.Effect<string>
}

/** Logs in to machines. It sends no credential before the host key is trusted, and it pools nothing. */
export class SshTransport extends Context.Service<SshTransport, {
  /** May ask the person about an unknown host key, so call it from the fiber of their call. */
  readonly connect: (target: SshTarget) => Effect.Effect<SshConnection, SshError, Scope.Scope>
  /** Checks and, after a yes, remembers the host key, without logging in to the target. Gives its fingerprint. */
  readonly trust: (target: SshTarget) => Effect.Effect<string, SshError>
}>()("dsh-farhand/SshTransport") {}
