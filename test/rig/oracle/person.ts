// Does steps with the bare mouse and keyboard. The app itself says where things are.
import { createInterface } from "node:readline"
import { windowsProgram } from "../../../scripts/rig/components.ts"
import { spawnWindows } from "../../../scripts/rig/guest.ts"
import { toWindowsPath } from "../../../scripts/rig/paths.ts"

const KEYS = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Ctrl: 17,
  Alt: 18,
  Space: 32,
  End: 35,
  Home: 36,
  Up: 38,
  Right: 39,
  Down: 40,
  F2: 113,
}
const codeOf = (name: string) => KEYS[name] ?? name.charCodeAt(0)

export type Person = Awaited<ReturnType<typeof personAt>>

export const personAt = async (app) => {
  const hands = spawnWindows([toWindowsPath(await windowsProgram("hands", "windows/hands.c", ""))])
  const answers = createInterface({ input: hands.stdout! })[Symbol.asyncIterator]()
  /** Returns when the app has taken it all. */
  const send = async (...lines: Array<string>) => {
    hands.stdin!.write(lines.map((line) => `${line}\n`).join(""))
    for (const line of lines) if ((await answers.next()).done) throw new Error(`hands.exe ended at "${line}".`)
    return app.state()
  }
  const pointOf = async (place: string) => (await app.run(`$script:point = Get-Point (${place})`)).point
  const holding = (keys: Array<string>, lines: Array<string>) => [
    ...keys.map((key) => `key ${codeOf(key)} 1`),
    ...lines,
    ...keys.toReversed().map((key) => `key ${codeOf(key)} 0`),
  ]
  return {
    /** Brings a window to the front, and takes the pointer out of the way. */
    turnTo: ({ windowId }) => send("move 5 5", `raise ${windowId}`),
    click: async (place: string, { button = "left", count = 1, held = [] } = {}) => {
      const { x, y } = await pointOf(place)
      const clicks = Array.from({ length: count }, () => [`${button} 1`, `${button} 0`]).flat()
      await send(`move ${x} ${y}`, ...holding(held, clicks))
    },
    drag: async (from: string, to: string) => {
      const [start, end] = [await pointOf(from), await pointOf(to)]
      await send(`move ${start.x} ${start.y}`, "left 1")
      await send(`move ${(start.x + end.x) >> 1} ${(start.y + end.y) >> 1}`)
      await send(`move ${end.x} ${end.y}`)
      await send("left 0")
    },
    press: (chord: string) => send(...holding(chord.split("+"), [])),
    type: (text: string) => send(...[...text.replaceAll("\n", "\r")].map((char) => `character ${char.charCodeAt(0)}`)),
    [Symbol.asyncDispose]: hands.stop,
  }
}
