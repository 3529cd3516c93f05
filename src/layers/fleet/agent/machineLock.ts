import { closeSync, constants, openSync } from "node:fs"
import { createServer } from "node:net"
import * as Effect from "effect/Effect"
import { sha256 } from "../../../domain/sha256.ts"
import { onWindows } from "../../findProgram.ts"

/** Node passes these flags on, and names neither. */
const EXCLUSIVE_LOCK = onWindows ? 0x1000_0000 : 0x20 | constants.O_NONBLOCK

const lock = async (name: string, file: string): Promise<() => void> => {
  if (process.platform !== "linux") {
    const opened = openSync(file, constants.O_CREAT | constants.O_RDWR | EXCLUSIVE_LOCK)
    return () => closeSync(opened)
  }
  // Linux has no such flag, but has sockets whose names are not files.
  const server = createServer((socket) => socket.destroy())
  const address = `\0farhand-agent-${sha256(name).slice(0, 32)}`
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(address, resolve))
  return () => server.close()
}

/**
 * Holds `name` against this machine's other processes for the scope, and fails when one of them has it. The system
 * drops the lock when the process dies, so a crash leaves none behind. Windows and macOS keep it on `file`.
 */
export const machineLock = (name: string, file: string) =>
  Effect.acquireRelease(
    Effect.tryPromise(() => lock(name, file)),
    (release) => Effect.sync(release),
  )
