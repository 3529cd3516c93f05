import { randomInt } from "node:crypto"
import { createSocket } from "node:dgram"
import { once } from "node:events"
import { createServer } from "node:net"

/** Below the ports that Linux, macOS and Windows hand out by themselves. */
const [LOWEST, HIGHEST] = [20_000, 32_767]

/**
 * A TCP port that stays free while nothing listens on it: for a server that must be told its port or is restarted,
 * and for a connection that must be refused. Its UDP twin, held until this process ends, keeps other callers off it.
 */
export const freePort = async (): Promise<number> => {
  const port = randomInt(LOWEST, HIGHEST)
  const claim = createSocket("udp4").unref()
  try {
    await once(claim.bind(port, "127.0.0.1"), "listening")
    const server = createServer()
    await once(server.listen(port, "127.0.0.1"), "listening")
    await once(server.close(), "close")
    return port
  } catch (error) {
    claim.close()
    // Windows answers EACCES for a port that it has reserved.
    if (/EADDRINUSE|EACCES/.test(String(error))) return freePort()
    throw error
  }
}
