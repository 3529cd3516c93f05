import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"
import type { FileEntryWithStats, SFTPWrapper, Stats } from "ssh2"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { RemoteFiles, Slot } from "../../../services/desktop/SshTransport.ts"

type Start<A> = (done: (error: Error | null | undefined, value?: A) => void) => void

/** Runs one callback-style call of ssh2. */
export type Step = <A>(
  start: Start<A>,
  kindOf: (error: Error & { readonly code?: unknown; readonly reason?: unknown }) => SshFailure["kind"],
) => Effect.Effect<A, SshFailure>

/** Fits one SFTP packet on every server. */
const CHUNK_BYTES = 31_000
const CHUNKS_IN_FLIGHT = 64
/** SSH_FXF_READ and SSH_FXF_CREAT. Windows lets another process write only to a file that is open for reading alone. */
const CREATE_FOR_READING = 0x01 | 0x08
const kindByStatus = new Map<unknown, SshFailure["kind"]>([
  [2, "missing"],
  [3, "forbidden"],
])

/** Windows reports a file that the helper or an antivirus has open as a bare failure, which soon passes. */
const despiteLocks = <A>(step: Effect.Effect<A, SshFailure>) =>
  Effect.retry(step, {
    while: (failure) => failure.kind === "failed",
    times: 7,
    schedule: Schedule.exponential("10 millis"),
  })

const eachChunk = (
  from: number,
  to: number,
  transfer: (offset: number, length: number) => Effect.Effect<unknown, SshFailure>,
) =>
  Effect.forEach(
    Array.from({ length: Math.max(0, Math.ceil((to - from) / CHUNK_BYTES)) }, (_, index) => from + index * CHUNK_BYTES),
    (offset) => transfer(offset, Math.min(CHUNK_BYTES, to - offset)),
    { concurrency: CHUNKS_IN_FLIGHT, discard: true },
  )

/** Starts a `look` after each pause, without waiting for the last one's answer. What later looks find goes to `drop`. */
const firstFound = Effect.fnUntraced(function* <A>(
  look: Effect.Effect<A | undefined, SshFailure>,
  pauseMs: () => number,
  drop: (found: A) => Effect.Effect<unknown, SshFailure> = () => Effect.void,
) {
  const first = yield* Deferred.make<A, SshFailure>()
  const lookOnce = look.pipe(
    Effect.flatMap((found) =>
      found === undefined || Deferred.doneUnsafe(first, Effect.succeed(found)) ? Effect.void : drop(found),
    ),
    Effect.catch((failure) =>
      failure.kind === "missing" || failure.kind === "failed" ? Effect.void : Deferred.fail(first, failure),
    ),
  )
  const keepLooking = Effect.forever(
    Effect.flatMap(Effect.forkDetach(lookOnce, { startImmediately: true }), () => Effect.sleep(pauseMs())),
  )
  return yield* Effect.ensuring(Effect.raceFirst(Deferred.await(first), keepLooking), Deferred.interrupt(first))
})

/** ssh2's own `readFile` and `writeFile` wait for each chunk in turn, which costs a round trip apiece. */
export const remoteFiles = (sftp: SFTPWrapper, step: Step): RemoteFiles => {
  const call = <A = void>(start: Start<A>) => step(start, (error) => kindByStatus.get(error.code) ?? "failed")
  const open = (path: string, mode: "r" | "w" | typeof CREATE_FOR_READING) =>
    call<Buffer>((done) => sftp.open(path, mode, done))
  const close = (handle: Buffer) => call((done) => sftp.close(handle, done))
  const remove = (path: string) => despiteLocks(call((done) => sftp.unlink(path, done)))
  // The server works in order, so a later request finds the file closed without anyone waiting for this answer.
  const closeUnawaited = (handle: Buffer) => Effect.forkDetach(Effect.ignore(close(handle)), { startImmediately: true })

  const readInto = (handle: Buffer, data: Buffer, offset: number, length: number) =>
    call<number>((done) => sftp.read(handle, data, offset, length, offset, done))

  const fill = (handle: Buffer, data: Buffer, offset: number, length: number): Effect.Effect<void, SshFailure> =>
    Effect.flatMap(readInto(handle, data, offset, length), (count) =>
      count === 0 || count === length ? Effect.void : fill(handle, data, offset + count, length - count),
    )

  const readStart = (handle: Buffer) =>
    Effect.suspend(() => {
      const start = Buffer.allocUnsafe(CHUNK_BYTES)
      return Effect.map(readInto(handle, start, 0, CHUNK_BYTES), (count) => start.subarray(0, count))
    })

  const readRest = (handle: Buffer, start: Buffer, size: number) => {
    if (start.length >= size) return Effect.succeed(start)
    const data = Buffer.concat([start], size)
    return Effect.as(
      eachChunk(start.length, size, (offset, length) => fill(handle, data, offset, length)),
      data,
    )
  }

  const readAndClose = (handle: Buffer) =>
    Effect.all([call<Stats>((done) => sftp.fstat(handle, done)), readStart(handle)], { concurrency: 2 }).pipe(
      Effect.flatMap(([{ size }, start]) => readRest(handle, start, size)),
      Effect.ensuring(closeUnawaited(handle)),
    )

  const slot = (path: string, handle: Buffer): Slot => ({
    readOnceFull: Effect.fnUntraced(function* (lengthOf, pauseMs) {
      const look = Effect.map(readStart(handle), (start) => {
        const size = lengthOf(start)
        return size === undefined ? undefined : { start, size }
      })
      const { start, size } = yield* firstFound(look, pauseMs)
      return yield* readRest(handle, start, size)
    }),
    discard: Effect.andThen(closeUnawaited(handle), Effect.ignore(remove(path))),
  })

  const publish = (path: string, handle: Buffer) => (bytes: Uint8Array, to: string) => {
    const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    const write = (offset: number, length: number) =>
      call((done) => sftp.write(handle, data, offset, length, offset, done))
    const rename = despiteLocks(call((done) => sftp.rename(path, to, done)))
    if (data.length > CHUNK_BYTES)
      return Effect.andThen(Effect.ensuring(eachChunk(0, data.length, write), closeUnawaited(handle)), rename)
    const inOneFlight = Effect.all([write(0, data.length), close(handle), rename], { concurrency: 3, mode: "result" })
    return Effect.flatMap(inOneFlight, ([written, closed, renamed]) => {
      const stored = Effect.fromResult(Result.andThen(written, closed))
      // The rename did not wait to hear of a full disk.
      const undo = Result.isSuccess(renamed) ? Effect.ignore(remove(to)) : Effect.void
      return Effect.andThen(
        Effect.tapError(stored, () => undo),
        Effect.fromResult(renamed),
      )
    })
  }

  return {
    read: (path) => Effect.flatMap(despiteLocks(open(path, "r")), readAndClose),
    readOnceThere: (path, pauseMs) => Effect.flatMap(firstFound(open(path, "r"), pauseMs, close), readAndClose),
    slot: (path) => Effect.map(open(path, CREATE_FOR_READING), (handle) => slot(path, handle)),
    draft: (path) => Effect.map(open(path, "w"), (handle) => publish(path, handle)),
    remove,
    home: call<string>((done) => sftp.realpath(".", done)),
    makeFolder: (path) => call((done) => sftp.mkdir(path, done)),
    removeEmptyFolder: (path) => call((done) => sftp.rmdir(path, done)),
    list: (folder) =>
      Effect.map(
        call<Array<FileEntryWithStats>>((done) => sftp.readdir(folder, done)),
        (entries) => entries.map((entry) => entry.filename),
      ),
  }
}
