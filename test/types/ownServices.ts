// An app's own transport and Vimina process, written against the published types alone.
import type { Duplex } from "node:stream"
import {
  appList,
  FarhandLive,
  LoginRefused,
  type RemoteFiles,
  type RunningVimina,
  type Slot,
  type SshConnection,
  type SshError,
  SshFailure,
  type SshTarget,
  SshTransport,
  viminaGetMousePos,
  ViminaProcess,
  type ViminaProgram,
  type ViminaReply,
} from "dsh-farhand/effect"
import { scriptedApproval } from "dsh-farhand/testing"
import { Console, Deferred, Effect, Layer } from "effect"

const missing = Effect.fail(new SshFailure({ kind: "missing", message: "there is none" }))
const uploaded: Array<string> = []

const slot: Slot = { readOnceFull: () => missing, discard: Effect.void }
const files: RemoteFiles = {
  read: () => missing,
  readOnceThere: () => missing,
  draft: () => Effect.succeed((_data, to) => Effect.sync(() => void uploaded.push(to))),
  slot: () => Effect.succeed(slot),
  remove: () => missing,
  list: () => Effect.succeed([]),
  makeFolder: () => Effect.void,
  removeEmptyFolder: () => Effect.void,
}
const connection: SshConnection = {
  exec: () => Effect.succeed({ stdout: 'FARHAND {"outcome":"nobody-logged-on","detail":""}', stderr: "" }),
  files: Effect.succeed(files),
  forward: (): Effect.Effect<Duplex, SshFailure> => missing,
  ended: Effect.never,
}
const connect = ({ host, user }: SshTarget): Effect.Effect<SshConnection, SshError> =>
  user === "ann" ? Effect.succeed(connection) : Effect.fail(new LoginRefused({ host, tried: [] }))
const Transport = Layer.succeed(SshTransport, { connect, trust: () => Effect.succeed("SHA256:mine") })

const program: ViminaProgram = { path: "mine", build: "1" }
const reply: ViminaReply = { ok: true, result: { x: 12, y: 34 } }
const start = Effect.map(Deferred.make<Effect.Success<RunningVimina["ended"]>>(), (ended): RunningVimina => ({
  request: () => Effect.succeed(reply),
  ended: Deferred.await(ended),
  isAlive: () => !Deferred.isDoneUnsafe(ended),
  kill: Effect.asVoid(Deferred.succeed(ended, { how: "was ended", lastOutput: "" })),
}))
const Process = Layer.succeed(ViminaProcess, { find: Effect.succeed(program), start: () => start })

const Farhand = FarhandLive({ ssh: { host: "office", user: "ann" } }).pipe(
  Layer.provide([Transport, Process]),
  Layer.provideMerge(scriptedApproval(true).layer),
)

await Effect.gen(function* () {
  const { _tag } = yield* Effect.flip(appList.run({}))
  yield* Console.log(`${_tag} after ${uploaded.some((path) => path.endsWith("/setup.ps1")) ? "an" : "no"} upload`)
  const { x, y } = yield* viminaGetMousePos.run({})
  yield* Console.log(`${x},${y}`)
}).pipe(Effect.provide(Farhand), Effect.runPromise)
