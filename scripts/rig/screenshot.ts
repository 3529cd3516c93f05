import { readFileSync } from "node:fs"
import { crc32, deflateSync } from "node:zlib"
import { inInstance } from "./paths.ts"

const chunk = (type: string, data: Buffer) => {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}

/** The X server's own picture of the screen, as a PNG. Xvfb keeps it in an XWD file. */
export const screenshot = () => {
  const xwd = readFileSync(inInstance("Xvfb_screen0"))
  const [width, height] = [xwd.readUInt32BE(16), xwd.readUInt32BE(20)]
  let from = xwd.length - width * height * 4
  const rows = Buffer.alloc((width * 3 + 1) * height)
  for (let y = 0, to = 1; y < height; y++, to++) {
    for (let x = 0; x < width; x++, from += 4) to = rows.writeUIntBE(xwd.readUIntLE(from, 3), to, 3)
  }
  const header = Buffer.concat([xwd.subarray(16, 24), Buffer.from([8, 2, 0, 0, 0])])
  const signature = Buffer.from("89504e470d0a1a0a", "hex")
  return Buffer.concat([
    signature,
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ])
}
