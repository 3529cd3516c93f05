// Screens with other pixels than the rig's own, each on an X server of its own.
import { once } from "node:events"
import { connect } from "node:net"
import { Effect } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { linuxPath, spawnLinux } from "../../../scripts/rig/linux/instance.ts"
import { pictureOfScreen } from "../../../src/layers/desktop/linux/capture.ts"
import { openX11 } from "../../../src/layers/desktop/linux/x11.ts"
import { sh } from "./support.ts"

it.for([16, 30])("gives the colours of a screen with %i bits, and of each change to it", async (depth) => {
  const options = `-displayfd 1 -screen 0 64x40x${depth} -nolisten local -nolisten tcp -noreset`
  const server = spawnLinux(["Xvfb", ...options.split(" ")])
  onTestFinished(server.stop)
  const number = Number(await once(server.stdout, "data"))
  const socket = connect(linuxPath(`/tmp/.X11-unix/X${number}`))
  onTestFinished(() => void socket.destroy())
  await once(socket, "connect")
  const x = await Effect.runPromise(openX11(socket, undefined, () => {}))
  const session = {}
  // An odd width, so that the rows of 16 bits are padded.
  const rect = { x: 0, y: 0, width: 33, height: 40 }
  for (const color of ["ff/00/00", "00/ff/00", "00/ff/ff"]) {
    sh(`xsetroot -display :${number} -solid rgb:${color}`)
    const { rows } = await Effect.runPromise(Effect.scoped(pictureOfScreen(session, x, rect, depth)))
    expect([...new Set(rows.flatMap((row) => [...row]))]).toEqual([parseInt(color.replaceAll("/", ""), 16)])
  }
})
