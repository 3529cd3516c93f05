import { randomUUID } from "node:crypto"
import { duplexPair } from "node:stream"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { SshError } from "../../domain/desktop/connectionErrors.ts"
import { SshFailure } from "../../domain/desktop/ssh/SshFailure.ts"
import type { SshTarget } from "../../domain/desktop/ssh/SshTarget.ts"
import { type RemoteFiles, type SshConnection, SshTransport } from "../../services/desktop/SshTransport.ts"
import { type FakeHelper, makeFakeHelper } from "./fakeHelper.ts"
import { type MemoryDesktopOptions, memoryDesktop } from "./MemoryDesktop.ts"

const failure = (kind: SshFailure["kind"], message: string) => Effect.fail(new SshFailure({ kind, message }))

/** Holds the helper's uploaded files. It has no mailbox, so `channel: sftp` cannot be used. */
const filesInMemory = (files: Map<string, Uint8Array>): RemoteFiles => {
  const noMailbox = () => failure("forbidden", "the fake machine is reached by a port forward only")
  return {
    read: (path) => {
      const data = files.get(path)
      return data ? Effect.succeed(Buffer.from(data)) : failure("missing", "no such file")
    },
    draft: () => Effect.succeed((data, to) => Effect.sync(() => void files.set(to, data))),
    remove: (path) => Effect.sync(() => void files.delete(path)),
    list: (folder) =>
      Effect.sync(() =>
        [...files.keys()].filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1)),
      ),
    makeFolder: () => Effect.void,
    removeEmptyFolder: () => Effect.void,
    readOnceThere: noMailbox,
    slot: noMailbox,
  }
}

/**
 * An `SshTransport` to Windows machines in memory, under the real upload, handshake and reconnection. A host that is
 * not in `hosts` reaches the default `machine`. `logins` lists the targets, `failNext` fails the next login, and
 * `disconnect` cuts every open connection.
 */
export const fakeSsh = (options: MemoryDesktopOptions = {}) => {
  const { driver, machine } = memoryDesktop(options)
  const logins: Array<SshTarget> = []
  const failures: Array<SshError> = []
  const open = new Set<Deferred.Deferred<string>>()

  const make = Effect.gen(function* () {
    const servers = new Map<string, { readonly files: Map<string, Uint8Array>; readonly helper: FakeHelper }>()
    for (const name of ["default", ...Object.keys(options.hosts ?? {})]) {
      const helper = yield* makeFakeHelper(driver, { id: name, label: name, name })
      servers.set(name, { files: new Map(), helper })
    }

    const connect = Effect.fn("SshTransport.connect")(function* (target: SshTarget) {
      logins.push(target)
      const refusal = failures.shift()
      if (refusal) return yield* Effect.fail(refusal)
      const server = servers.get(target.host) ?? servers.get("default")!
      const ended = yield* Effect.acquireRelease(
        Effect.tap(Deferred.make<string>(), (made) => Effect.sync(() => open.add(made))),
        (made) => Effect.sync(() => open.delete(made)),
      )
      const connection: SshConnection = {
        exec: () => {
          const report = { outcome: "ready", detail: JSON.stringify(server.helper.ready) }
          return Effect.succeed({ stdout: `FARHAND ${JSON.stringify(report)}\r\n`, stderr: "" })
        },
        files: Effect.succeed(filesInMemory(server.files)),
        forward: Effect.fnUntraced(function* () {
          const [near, far] = duplexPair()
          yield* server.helper.serve(far)
          return near
        }),
        ended: Deferred.await(ended),
      }
      return connection
    })

    const fingerprint = `SHA256:${randomUUID()}`
    return SshTransport.of({ connect, trust: () => Effect.succeed(fingerprint) })
  })

  return {
    layer: Layer.effect(SshTransport, make),
    machine,
    logins,
    failNext: (error: SshError) => void failures.push(error),
    disconnect: () => open.forEach((ended) => Deferred.doneUnsafe(ended, Effect.succeed("the connection was cut"))),
  }
}
