import type { Duplex } from "node:stream"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type { Client, ClientChannel, SFTPWrapper } from "ssh2"
import { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import { type Step, remoteFiles } from "./remoteFiles.ts"

/** Keepalives that may pass with no byte from the machine before the connection counts as dead. */
export const SILENT_KEEPALIVES = 4
const MAX_OUTPUT_BYTES = 1 << 20
const OPEN_ADMINISTRATIVELY_PROHIBITED = 1

const textOf = (stream: NodeJS.ReadableStream) => {
  let kept = Buffer.alloc(0)
  stream.on("data", (chunk: Buffer) => (kept = Buffer.concat([kept, chunk]).subarray(-MAX_OUTPUT_BYTES)))
  return () => kept.toString()
}

/** Wraps a client that has logged in. Every step fails once the connection has ended, so none waits for ever. */
export const connectionOf = Effect.fnUntraced(function* (client: Client, socket: Duplex, keepaliveMs: number) {
  const ended = yield* Deferred.make<string>()
  const waiting = new Set<(reason: string) => void>()
  let endedBecause: string | undefined
  const end = (reason: string) => {
    endedBecause ??= reason
    socket.destroy()
    Deferred.doneUnsafe(ended, Effect.succeed(reason))
    for (const fail of waiting) fail(reason)
  }
  let silent = 0
  const watchdog = setInterval(() => ++silent > SILENT_KEEPALIVES && end("the machine stopped answering"), keepaliveMs)
  socket.on("data", () => (silent = 0))
  client.on("error", (error) => end(error.message)).on("close", () => end("the SSH connection closed"))
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      clearInterval(watchdog)
      client.end()
      end("the SSH connection was closed here")
    }),
  )

  const step: Step = (start, kindOf) =>
    Effect.callback((resume) => {
      const fail = (message: string) => {
        waiting.delete(fail)
        resume(Effect.fail(new SshFailure({ kind: "closed", message })))
      }
      if (endedBecause !== undefined) return fail(endedBecause)
      waiting.add(fail)
      try {
        start((error, value) => {
          waiting.delete(fail)
          if (!error) return resume(Effect.succeed(value as never))
          const kind =
            endedBecause !== undefined || /No response from server|Not connected/.test(error.message)
              ? "closed"
              : kindOf(error)
          resume(Effect.fail(new SshFailure({ kind, message: error.message })))
        })
      } catch (error) {
        fail(String(error))
      }
    })

  const closing = (opened: Effect.Effect<ClientChannel, SshFailure>) =>
    Effect.acquireRelease(
      Effect.map(opened, (channel) => channel.on("error", () => channel.destroy())),
      (channel) => Effect.sync(() => channel.resume().close()),
      { interruptible: true },
    )

  const forwarding = (open: (done: (error: Error | undefined, channel: ClientChannel) => void) => void) =>
    closing(
      step<ClientChannel>(open, (error) =>
        error.reason === OPEN_ADMINISTRATIVELY_PROHIBITED ? "forbidden" : "missing",
      ),
    )
  const forwardTo = (host: string, port: number) =>
    forwarding((done) => client.forwardOut("127.0.0.1", 0, host, port, done))

  const start = (command: string) =>
    closing(
      step<ClientChannel>(
        (done) => client.exec(command, done),
        () => "forbidden",
      ),
    )

  const exec = Effect.fnUntraced(function* (command: string) {
    const channel = yield* start(command)
    const stdout = textOf(channel)
    const stderr = textOf(channel.stderr)
    yield* step<void>(
      (done) => channel.on("close", () => done(undefined)).end(),
      () => "failed",
    )
    if (endedBecause !== undefined) return yield* new SshFailure({ kind: "closed", message: endedBecause })
    return { stdout: stdout(), stderr: stderr() }
  }, Effect.scoped)

  let sftp: SFTPWrapper | undefined
  const openFiles = Effect.map(
    step<SFTPWrapper>(
      (done) => client.sftp(done),
      () => "forbidden",
    ),
    (opened) => remoteFiles((sftp = opened.on("error", (error: Error) => end(error.message))), step),
  )
  const [files, forgetFiles] = yield* Effect.cachedInvalidateWithTTL(openFiles, Infinity)
  const closeFiles = Effect.map(forgetFiles, () => void sftp?.end())

  const connection: SshConnection = {
    exec,
    files,
    closeFiles,
    forward: (port) => forwardTo("127.0.0.1", port),
    forwardSocket: (path) => forwarding((done) => client.openssh_forwardOutStreamLocal(path, done)),
    spawn: (command) => Effect.map(start(command), (channel) => (channel.stderr.resume(), channel)),
    ended: Deferred.await(ended),
  }
  return { ...connection, forwardTo }
})
