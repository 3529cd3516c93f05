import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"

/** For servers that cannot be told to pick a port themselves. */
export const freePort = async () => {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address() as AddressInfo
  await once(server.close(), "close")
  return port
}
