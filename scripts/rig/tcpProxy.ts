import { once } from "node:events"
import { type AddressInfo, connect, createServer, type Socket } from "node:net"

/** A bad network between a client and a port on 127.0.0.1. `latencyMs` is per round trip, and can be changed later. */
export const startProxy = async (targetPort: number, { latencyMs = 0 } = {}) => {
  const sockets = new Set<Socket>()
  const targetOf = new WeakMap<Socket, Socket>()
  const counts = { connections: 0, roundTrips: 0, bytesUp: 0, bytesDown: 0 }
  const stalled = { up: false, down: false }
  let held: Array<() => void> = []

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const target = connect({ port: targetPort, host: "127.0.0.1", noDelay: true, allowHalfOpen: true })
    let awaitingReply = false
    counts.connections++
    targetOf.set(client, target)
    for (const [from, to, direction] of [
      [client, target, "up"],
      [target, client, "down"],
    ] as const) {
      let inOrder: Promise<unknown> = Promise.resolve()
      const deliver = (action: () => void) => {
        const delay = proxy.latencyMs > 0 && new Promise((resolve) => setTimeout(resolve, proxy.latencyMs / 2))
        inOrder = inOrder.then(() => delay).then(() => (stalled[direction] ? held.push(action) : action()))
      }
      sockets.add(from)
      from.on("data", (bytes) => {
        if (direction === "down" && awaitingReply) counts.roundTrips++
        awaitingReply = direction === "up"
        counts[direction === "up" ? "bytesUp" : "bytesDown"] += bytes.length
        deliver(() => to.write(bytes))
      })
      from.on("end", () => deliver(() => to.end()))
      from.on("error", () => to.destroy())
      from.on("close", () => sockets.delete(from))
    }
  })
  await once(server.listen(0, "127.0.0.1"), "listening")

  const close = async () => {
    proxy.drop()
    await once(server.close(), "close")
  }
  const proxy = {
    port: (server.address() as AddressInfo).port,
    latencyMs,
    /** A round trip is counted each time the server speaks after the client has. */
    counts,
    resetCounts: () => Object.assign(counts, { connections: 0, roundTrips: 0, bytesUp: 0, bytesDown: 0 }),
    /** Holds bytes back until `resume`. With "down", requests arrive and their replies do not. */
    stall: (direction: "up" | "down" | "both" = "both") =>
      Object.assign(stalled, { up: direction !== "down", down: direction !== "up" }),
    resume: () => {
      Object.assign(stalled, { up: false, down: false })
      for (const action of held.splice(0)) action()
    },
    /** Cuts the open connections, loses what was held back and ends a stall. */
    drop: () => {
      held = []
      proxy.resume()
      for (const socket of sockets) socket.destroy()
    },
    /** Like `drop`, but the server does not notice. The function that it returns delivers what was held back, late. */
    dropClients: () => {
      const late = held.splice(0)
      proxy.resume()
      const clients = [...sockets].filter((socket) => targetOf.has(socket))
      for (const client of clients) client.destroy()
      return () => {
        for (const action of late) action()
        // A server may discard what arrives together with the end of its connection.
        setTimeout(() => clients.forEach((client) => targetOf.get(client)?.destroy()), 200)
      }
    },
    close,
    [Symbol.asyncDispose]: close,
  }
  return proxy
}
