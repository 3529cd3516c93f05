/** Node's pools speak to HTTP proxies only, so for a SOCKS proxy their sockets are made here. */
import { lookup } from "node:dns/promises"
import { once } from "node:events"
import type { Agent, ClientRequestArgs } from "node:http"
import { Agent as TlsAgent } from "node:https"
import { connect, type Socket } from "node:net"
import { unescape } from "node:querystring"
import * as Effect from "effect/Effect"
import type { Proxy } from "../../../domain/fleet/proxy.ts"
import { proxyDown, proxyLoginRefused, proxyNotThrough } from "./proxyFaults.ts"

const USUAL_PORT = 1080
/** For the proxy to answer, and again for it to reach the relay. */
const STEP_MS = 10_000
/** SOCKS 5 gives each length in one byte, and the library throws where nothing can catch it. */
const LONGEST_FIELD = 255

/** As with curl, `socks5h` and `socks4a` leave the name to the proxy. The others do when it is unknown here. */
const destinationOf = async (name: string, { protocol }: URL) => {
  if (/[ah]:$/.test(protocol)) return name
  const found = await lookup(name, { family: protocol === "socks4:" ? 4 : 0, order: "ipv4first" }).catch(() => {})
  return found?.address ?? name
}

const tunnel = async (proxy: Proxy, { host, port }: ClientRequestArgs, dialling: Set<Socket>): Promise<Socket> => {
  const { url } = proxy
  const address = { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || USUAL_PORT) }
  const [{ SocksClient }, destination] = await Promise.all([import("socks"), destinationOf(host!, url)])
  const login = url.username && { userId: unescape(url.username), password: unescape(url.password) }
  if ([destination, ...Object.values(login)].some((field) => Buffer.byteLength(field) > LONGEST_FIELD)) {
    throw proxyNotThrough(proxy, `SOCKS takes no host, user or password of over ${LONGEST_FIELD} bytes`)
  }
  const socket = connect({ ...address, noDelay: true, keepAlive: true }).on("error", () => {})
  dialling.add(socket)
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(STEP_MS) }).catch(({ name, code }) => {
      throw proxyDown(proxy, name === "AbortError" ? "timed out" : code)
    })
    await SocksClient.createConnection({
      command: "connect",
      existing_socket: socket,
      timeout: STEP_MS,
      destination: { host: destination, port: Number(port) },
      proxy: { ...address, type: url.protocol.startsWith("socks4") ? 4 : 5, ...login },
    }).catch(({ message }) => {
      // Only the message is used: the library's error holds the password.
      throw /authentication/i.test(message) ? proxyLoginRefused(proxy) : proxyNotThrough(proxy, message)
    })
    return socket
  } catch (failure) {
    socket.destroy()
    throw failure
  } finally {
    dialling.delete(socket)
  }
}

/** The pool still does its own TLS, inside the tunnel, so the relay's certificate is checked as without a proxy. */
export const dialThroughSocks = Effect.fnUntraced(function* (pool: Agent, proxy: Proxy) {
  const dialling = new Set<Socket>()
  yield* Effect.addFinalizer(() => Effect.sync(() => dialling.forEach((socket) => socket.destroy())))
  const secure = pool instanceof TlsAgent ? pool.createConnection.bind(pool) : undefined
  pool.createConnection = (options, done) => {
    tunnel(proxy, options, dialling)
      .then((socket) => secure?.({ ...options, socket } as ClientRequestArgs) ?? socket)
      .then(
        (socket) => done?.(null, socket),
        (failure) => done?.(failure, undefined as never),
      )
    return undefined
  }
})
