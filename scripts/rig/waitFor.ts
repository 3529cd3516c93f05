import { setTimeout } from "node:timers/promises"

/** Polls until `probe` gives something truthy, and returns that. */
export const waitFor = async <A>(what: string, probe: () => A | Promise<A>, timeoutMs = 90_000) => {
  const deadline = Date.now() + timeoutMs
  for (;;) {
    const found = await probe()
    if (found) return found
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${timeoutMs} ms.`)
    await setTimeout(25)
  }
}
