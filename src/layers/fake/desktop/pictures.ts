/** The fake's pixels: each control is a rectangle of one colour. */
import { crc32, deflateSync } from "node:zlib"
import { smallestAt } from "../../../domain/desktop/geometry.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { Point, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import type { FakeControl, FakeWindow } from "./FakeMachine.ts"
import { placedIn } from "./elements.ts"

const GREY = [225, 225, 225] as const
const FRAMES_KEPT = 32

export const colorOf = (control: FakeControl | undefined) => `rgb(${(control?.color ?? GREY).join(", ")})`

const patchesOf = (window: FakeWindow) =>
  placedIn(window).map(({ rect, control, name }) => ({
    rect: { ...rect, x: rect.x - window.rect.x, y: rect.y - window.rect.y },
    look: `${colorOf(control)} ${name}`,
  }))

const frames = new Map<string, ReturnType<typeof patchesOf>>()

export const keepFrame = (window: FakeWindow) => {
  const frame = crypto.randomUUID()
  frames.set(frame, patchesOf(window))
  for (const old of [...frames.keys()].slice(0, -FRAMES_KEPT)) frames.delete(old)
  return frame
}

export const requireSamePixels = (window: FakeWindow, frame: string, at: Point) => {
  const inWindow = { x: at.x - window.rect.x, y: at.y - window.rect.y }
  if (smallestAt(frames.get(frame) ?? [], inWindow)?.look !== smallestAt(patchesOf(window), inWindow)?.look) {
    throw new GuardFailed({ reason: "pixels" })
  }
}

const uint32 = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex")

const chunk = (type: string, data: Uint8Array) => {
  const body = Buffer.concat([Buffer.from(type), data])
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))])
}

/** A PNG of the part `shown` of the screen. `windows` come front to back. */
export const paint = (windows: ReadonlyArray<FakeWindow>, shown: Rect, width: number, height: number): Uint8Array => {
  const stride = 1 + width * 3
  const rows = Buffer.alloc(stride * height)
  const column = (x: number) => Math.max(0, Math.min(width, Math.round(((x - shown.x) * width) / shown.width)))
  const row = (y: number) => Math.max(0, Math.min(height, Math.round(((y - shown.y) * height) / shown.height)))
  const fill = (rect: Rect, color: ReadonlyArray<number>) => {
    for (let y = row(rect.y); y < row(rect.y + rect.height); y++) {
      rows.fill(
        Uint8Array.from(color),
        y * stride + 1 + column(rect.x) * 3,
        y * stride + 1 + column(rect.x + rect.width) * 3,
      )
    }
  }
  for (const window of windows.toReversed()) {
    fill(window.rect, [255, 255, 255])
    for (const { rect, control } of placedIn(window)) fill(rect, control.color ?? GREY)
  }
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([uint32(width), uint32(height), Uint8Array.of(8, 2, 0, 0, 0)])),
    chunk("IDAT", deflateSync(rows, { level: 1 })),
    chunk("IEND", new Uint8Array()),
  ])
}
