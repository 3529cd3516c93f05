/**
 * A login by the user's own `ssh`, for what ssh2 lacks, such as certificates and security keys. The host key has been
 * judged before, and `ssh` is held to that one key whatever its config says.
 */
import { once } from "node:events"
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { type AddressInfo, type Socket, connect, createServer } from "node:net"
import { tmpdir, userInfo } from "node:os"
import { join } from "node:path"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Semaphore from "effect/Semaphore"
import { knownHostsLine } from "../../../domain/desktop/ssh/knownHosts.ts"
import { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import { Settings } from "../../../services/Settings.ts"
import { startChild } from "../../child.ts"
import { onWindows } from "../../findProgram.ts"
import { SILENT_KEEPALIVES, connectionOf } from "./connection.ts"
import { type JumpHost, lastWords, stdioOf } from "./dial.ts"
import type { Hop } from "./hops.ts"
import { sessionBridge } from "./sessionBridge.ts"
import { type Env, expandHome, userHome } from "./userFiles.ts"

export const OFFERED_CERTIFICATE = "after it offered a certificate"

/** Windows' OpenSSH cannot share a connection, so there each channel is a login of its own. */
const SHARES_CONNECTION = !onWindows
const KEY_NAME = "farhand"
/** Before OpenSSH 9.4, `-W` with a socket's path opens a shell, which would run what is meant for the socket. */
const FORWARDS_TO_SOCKETS = /OpenSSH_(?:for_Windows_)?(?:9\.[4-9]|\d\d)/
const SOCKET_OPENED = /channel (\d+): new \[?direct-streamlocal[^]*channel \1: open confirm/

const options = (settings: Record<string, string | number>) =>
  Object.entries(settings).flatMap(([name, value]) => ["-o", `${name}=${value}`])

/** The command line's options win over the config's. */
const commonArguments = (hop: Hop, folder: string, keepaliveMs: number, env: Env) => {
  const inFolder = (name: string) => `"${join(folder, name).replaceAll("\\", "/").replaceAll("%", "%%")}"`
  const config = join(userHome(env), ".ssh", "config")
  // ssh goes by the account's home folder, not by the variable.
  const isHomeElsewhere = userHome(env) !== Result.getOrUndefined(Result.try(() => userInfo().homedir))
  const keys = hop.privateKeyPath ? [expandHome(hop.privateKeyPath, env)] : hop.identityFiles
  return [
    ...(isHomeElsewhere ? ["-F", existsSync(config) ? config : "none"] : []),
    ...keys.filter((path) => existsSync(path)).flatMap((path) => ["-i", path]),
    ...["-T", "-a", "-x", "-l", hop.user],
    ...options({
      IgnoreUnknown: "*",
      StrictHostKeyChecking: "yes",
      HostKeyAlias: KEY_NAME,
      UserKnownHostsFile: inFolder("known_hosts"),
      GlobalKnownHostsFile: inFolder("known_hosts"),
      KnownHostsCommand: "none",
      VerifyHostKeyDNS: "no",
      NoHostAuthenticationForLocalhost: "no",
      GSSAPIKeyExchange: "no",
      UpdateHostKeys: "no",
      CheckHostIP: "no",
      BatchMode: "yes",
      ControlPath: SHARES_CONNECTION ? inFolder("socket") : "none",
      ControlPersist: "no",
      ForkAfterAuthentication: "no",
      ClearAllForwardings: "yes",
      PermitLocalCommand: "no",
      RemoteCommand: "none",
      ServerAliveInterval: Math.ceil(keepaliveMs / 1000),
      ServerAliveCountMax: SILENT_KEEPALIVES - 1,
      ...(hop.privateKeyPath && { IdentitiesOnly: "yes" }),
    }),
  ]
}

/** A local port that leads to the hop for one connection, so that `ssh` goes by the jump host whose key we checked. */
const portThrough = Effect.fnUntraced(function* (via: JumpHost, { host, port }: Hop) {
  const far = yield* via.forwardTo(host, port)
  const server = createServer({ noDelay: true }, (near: Socket) => {
    server.close()
    near.on("error", () => {}).pipe(far)
    far.on("close", () => near.destroy()).pipe(near)
  })
  yield* Effect.addFinalizer(() => Effect.sync(() => server.close()))
  yield* Effect.promise(() => once(server.listen(0, "127.0.0.1"), "listening"))
  return (server.address() as AddressInfo).port
})

const kindOf = (log: string) => (/administratively prohibited/.test(log) ? "forbidden" : "missing")

/** Fails with what `ssh` said. */
export const logInWithOwnSsh = Effect.fnUntraced(function* (
  ssh: string,
  hop: Hop,
  via: JumpHost | undefined,
  hostKey: Buffer,
  keepaliveMs: number,
) {
  const { env } = yield* Settings
  const folder = yield* Effect.acquireRelease(
    Effect.sync(() => mkdtempSync(join(tmpdir(), "farhand-"))),
    (made) => Effect.sync(() => rmSync(made, { recursive: true, force: true })),
  )
  writeFileSync(join(folder, "known_hosts"), `${knownHostsLine(KEY_NAME, hostKey)}\n`)
  const common = commonArguments(hop, folder, keepaliveMs, env)

  const routeOf = Effect.fnUntraced(function* (isLogin: boolean) {
    if (!isLogin && SHARES_CONNECTION) return options({ ControlMaster: "no", ProxyCommand: "false" })
    return options({
      ControlMaster: SHARES_CONNECTION ? "yes" : "no",
      ...(via
        ? { ProxyCommand: "none", HostName: "127.0.0.1", Port: yield* portThrough(via, hop) }
        : { Port: hop.port }),
    })
  })

  const start = Effect.fnUntraced(function* (
    flags: Array<string>,
    words: Array<string>,
    onStderr?: (chunk: Buffer) => void,
  ) {
    const route = yield* routeOf(flags.includes("-N"))
    return yield* startChild([ssh, ...common, ...route, ...flags, "--", hop.alias, ...words], {
      cwd: userHome(env),
      env,
      ...(onStderr && { onStderr }),
    }).pipe(Effect.mapError(({ message }) => new SshFailure({ kind: "failed", message })))
  })

  /** Only its log says that a login or a forward has succeeded. `log()` gives the lines that are no debugging. */
  const startUntil = Effect.fnUntraced(function* (flags: Array<string>, success: RegExp) {
    let said = ""
    let awaited = { pattern: success, seen: Deferred.makeUnsafe<true>() }
    const child = yield* start(flags, [], (chunk) => {
      said += chunk
      if (!Deferred.isDoneUnsafe(awaited.seen) && awaited.pattern.test(said))
        Deferred.doneUnsafe(awaited.seen, Effect.succeed(true))
      said = said.slice(-8000)
    })
    const isUp = yield* Effect.raceFirst(Deferred.await(awaited.seen), Effect.as(child.closed, false))
    const forget = () => void (said = "")
    const next = (pattern: RegExp) => {
      forget()
      awaited = { pattern, seen: Deferred.makeUnsafe<true>() }
      return Deferred.await(awaited.seen)
    }
    const hasSaid = (pattern: RegExp) => pattern.test(said)
    return { child, isUp, hasSaid, log: () => said.replace(/^(?:debug\d|OpenSSH_).*\s*/gm, ""), forget, next }
  })

  /** Runs `ssh` with these arguments alone. */
  const runAlone = Effect.fnUntraced(
    function* (words: Array<string>) {
      let said = ""
      const child = yield* startChild([ssh, ...words], { env, onStderr: (chunk) => (said += chunk) }).pipe(
        Effect.mapError(({ message }) => new SshFailure({ kind: "failed", message })),
      )
      child.process.stdout.resume()
      yield* child.closed
      return { isOk: child.process.exitCode === 0, said }
    },
    (running) => Effect.scoped(running),
  )

  const login = yield* startUntil(["-N", "-vv"], /^debug1: Entering interactive session/m)
  if (!login.isUp) {
    const isRefusal = login.log().includes("Permission denied") && login.hasSaid(/^debug1: Offering .*-CERT /m)
    const message = `${lastWords(login.log())}${isRefusal ? ` ${OFFERED_CERTIFICATE}` : ""}`
    return yield* new SshFailure({ kind: "forbidden", message })
  }

  const forwardOf = Effect.fnUntraced(function* (address: string) {
    login.forget()
    const { child, isUp, log } = yield* startUntil(["-vv", "-W", address], /master session id|open confirm/)
    if (isUp) return stdioOf(child)
    // On a shared connection, the reason is in the log of the login.
    return yield* new SshFailure({ kind: kindOf(log() + login.log()), message: lastWords(log()) })
  })
  const forwardTo = (host: string, port: number) => forwardOf(`[${host}]:${port}`)

  /** The login listens on a socket in our folder for each far one. */
  const nearSockets = new Map<string, string>()
  const oneOpening = Semaphore.makeUnsafe(1)
  const forwardSharedSocket = Effect.fnUntraced(
    function* (path: string) {
      const near = nearSockets.get(path) ?? join(folder, `${nearSockets.size}`)
      if (!nearSockets.has(path)) {
        const control = ["-F", "/dev/null", "-S", join(folder, "socket").replaceAll("%", "%%"), "-O", "forward"]
        const { isOk, said } = yield* runAlone([...control, "-L", `[${near}]:[${path}]`, KEY_NAME])
        if (!isOk) return yield* new SshFailure({ kind: "failed", message: lastWords(said) })
        nearSockets.set(path, near)
      }
      const outcome = login.next(new RegExp(`${SOCKET_OPENED.source}|open failed.*\\s`))
      const socket = yield* Effect.acquireRelease(
        Effect.sync(() => connect(near).on("error", () => {})),
        (opened) => Effect.sync(() => opened.destroy()),
      )
      const isAnswered = yield* Effect.raceFirst(outcome, Effect.as(login.child.exited, false))
      if (isAnswered && !login.log().includes("open failed")) return socket
      return yield* new SshFailure({ kind: kindOf(login.log()), message: lastWords(login.log()) })
    },
    (opening) => oneOpening.withPermit(opening),
  )

  const forwardOwnSocket = Effect.fnUntraced(function* (path: string) {
    if (FORWARDS_TO_SOCKETS.test((yield* runAlone(["-V"])).said)) return yield* forwardOf(path)
    return yield* new SshFailure({ kind: "failed", message: `${ssh} needs to be OpenSSH 9.4 or later for this` })
  })
  const forwardSocket = SHARES_CONNECTION ? forwardSharedSocket : forwardOwnSocket

  const { client, socket } = yield* sessionBridge(
    (session) => ("command" in session ? start([], [session.command]) : start(["-s"], [session.subsystem])),
    keepaliveMs,
  )
  yield* Effect.forkScoped(Effect.map(login.child.exited, () => socket.destroy()))
  const connection = yield* connectionOf(client, socket, keepaliveMs)
  return { ...connection, forwardTo, forward: (port: number) => forwardTo("127.0.0.1", port), forwardSocket }
})
