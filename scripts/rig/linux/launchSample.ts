import { createInterface } from "node:readline"
import { waitFor } from "../waitFor.ts"
import { spawnLinux } from "./instance.ts"

/** Opens sample.py, with the means of the Win32 sample to ask what it received. */
export const launchGtkSample = async (options: { buttons?: number; x?: number; scale?: number } = {}) => {
  const title = `Farhand sample ${crypto.randomUUID().slice(0, 8)}.`
  const command = [
    "env",
    `GDK_SCALE=${options.scale ?? 1}`,
    "python3",
    "/host/project/scripts/rig/linux/sample.py",
    JSON.stringify({ title, ...options }),
  ]
  const app = spawnLinux(command, { stdio: ["pipe", "pipe", "inherit"] })
  app.stdin!.on("error", () => {})
  const log: Array<Record<string, unknown>> = []
  createInterface(app.stdout!).on("line", (line) => log.push(JSON.parse(line)))
  const events = (kind?: string) => log.filter(({ event }) => event === (kind ?? event))
  const close = async () => void (app.stdin!.end(), await app.exited)
  const state = () => {
    const count = events("state").length
    app.stdin!.write("\n")
    return waitFor("the sample's state", () => events("state")[count]!)
  }
  await waitFor("the sample to open", () => events("focused").length > 0)
  const { pid, windowId, rects } = await state()
  return {
    title,
    pid,
    windowId,
    rects,
    events,
    state,
    clicks: () => events("click").map(({ control }) => control),
    close,
    [Symbol.asyncDispose]: close,
  }
}
