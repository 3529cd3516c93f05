import { imageMeta } from "image-meta"
import type { ImageMediaType } from "../attachments.ts"
import { decodeText } from "../decodeText.ts"

const signatures: ReadonlyArray<readonly [ImageMediaType, RegExp]> = [
  ["image/png", /^89504e47/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
]

/** The type and size of an image that models can look at, going by its content. */
export const imageIn = (data: Uint8Array) => {
  const start = Buffer.from(data.subarray(0, 12)).toString("hex")
  const mediaType = signatures.find(([, signature]) => signature.test(start))?.[0]
  if (mediaType === undefined) return undefined
  try {
    const { width, height } = imageMeta(data)
    return width > 0 && height > 0 ? { mediaType, width, height } : undefined
  } catch {
    return undefined
  }
}

const BOM = "\uFEFF"

/** The file as text, without a byte order mark. */
export const textIn = (data: Uint8Array): string | undefined => {
  const text = decodeText(data)
  return text?.includes("\0") ? undefined : text
}

const encoders = {
  "utf-8": (text: string) => Buffer.from(text),
  "utf-8-bom": (text: string) => Buffer.from(BOM + text),
  "utf-16le": (text: string) => Buffer.from(BOM + text, "utf16le"),
  "utf-16be": (text: string) => Buffer.from(BOM + text, "utf16le").swap16(),
}
export type TextEncoding = keyof typeof encoders

/** The encodings that a byte order mark names. */
export const markedEncodings = ["utf-8-bom", "utf-16le", "utf-16be"] as const

export const encodeText = (text: string, encoding: TextEncoding): Buffer =>
  encoders[encoding](encoding === "utf-8" ? text : text.replace(/^\uFEFF/, ""))

export const encodingOf = (data: Uint8Array): TextEncoding =>
  markedEncodings.find((encoding) => encoders[encoding]("").every((byte, index) => data[index] === byte)) ?? "utf-8"
