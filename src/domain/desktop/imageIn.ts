import { imageMeta } from "image-meta"
import type { ImageMediaType } from "../attachments.ts"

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
