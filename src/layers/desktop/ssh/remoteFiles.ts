import * as Effect from "effect/Effect"
import type { FileEntryWithStats, SFTPWrapper, Stats } from "ssh2"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { RemoteFiles } from "../../../services/desktop/SshTransport.ts"

type Start<A> = (done: (error: Error | null | undefined, value?: A) => void) => void

/** Runs one callback-style call of ssh2. */
export type Step = <A>(
  start: Start<A>,
  kindOf: (error: Error & { readonly code?: unknown; readonly reason?: unknown }) => SshFailure["kind"],
) => Effect.Effect<A, SshFailure>

/** Fits one SFTP packet on every server. */
const CHUNK_BYTES = 31_000
const CHUNKS_IN_FLIGHT = 64
const kindByStatus = new Map<unknown, SshFailure["kind"]>([
  [2, "missing"],
  [3, "forbidden"],
])

const eachChunk = (from: number, to: number, transfer: (offset: number, length: number) => Effect.Effect<unknown, SshFailure>) =>
  Effect.forEach(
    Array.from({ length: Math.max(0, Math.ceil((to - from) / CHUNK_BYTES)) }, (_, index) => from + index * CHUNK_BYTES),
    (offset) => transfer(offset, Math.min(CHUNK_BYTES, to - offset)),
    { concurrency: CHUNKS_IN_FLIGHT, discard: true },
  )

/** ssh2's own `readFile` and `writeFile` wait for each chunk in turn, which costs a round trip apiece. */
export const remoteFiles = (sftp: SFTPWrapper, step: Step): RemoteFiles => {
  const call = <A = void>(start: Start<A>) => step(start, (error) => kindByStatus.get(error.code) ?? "failed")
  const open = (path: string, mode: "r" | "w") => call<Buffer>((done) => sftp.open(path, mode, done))
  const close = (handle: Buffer) => call((done) => sftp.close(handle, done))
  // The server works in order, so a later request finds the file closed without anyone waiting for this answer.
  const closeUnawaited = (handle: Buffer) => Effect.forkDetach(Effect.ignore(close(handle)), { startImmediately: true })

  const readInto = (handle: Buffer, data: Buffer, offset: number, length: number) =>
    call<number>((done) => sftp.read(handle, data, offset, length, offset, done))

  const fill = (handle: Buffer, data: Buffer, offset: number, length: number): Effect.Effect<void, SshFailure> =>
    Effect.flatMap(readInto(handle, data, offset, length), (count) =>
      count === 0 || count === length ? Effect.void : fill(handle, data, offset + count, length - count),
    )

  const readAll = Effect.fnUntraced(function* (handle: Buffer) {
    const head = Buffer.allocUnsafe(CHUNK_BYTES)
    const [{ size }, count] = yield* Effect.all(
      [call<Stats>((done) => sftp.fstat(handle, done)), readInto(handle, head, 0, CHUNK_BYTES)],
      { concurrency: 2 },
    )
    if (count >= size) return head.subarray(0, count)
    const data = Buffer.concat([head.subarray(0, count)], size)
    yield* eachChunk(count, size, (offset, length) => fill(handle, data, offset, length))
    return data
  })

  const writeAll = (handle: Buffer, bytes: Uint8Array) => {
    const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    return eachChunk(0, data.length, (offset, length) => call((done) => sftp.write(handle, data, offset, length, offset, done)))
  }

  return {
    read: (path) => Effect.flatMap(open(path, "r"), (handle) => Effect.ensuring(readAll(handle), closeUnawaited(handle))),
    write: (path, data) =>
      Effect.flatMap(open(path, "w"), (handle) => Effect.ensuring(writeAll(handle, data), closeUnawaited(handle))),
    rename: (from, to) => call((done) => sftp.rename(from, to, done)),
    remove: (path) => call((done) => sftp.unlink(path, done)),
    makeFolder: (path) => call((done) => sftp.mkdir(path, done)),
    removeEmptyFolder: (path) => call((done) => sftp.rmdir(path, done)),
    list: (folder) =>
      Effect.map(call<Array<FileEntryWithStats>>((done) => sftp.readdir(folder, done)), (entries) =>
        entries.map((entry) => entry.filename),
      ),
  }
}
