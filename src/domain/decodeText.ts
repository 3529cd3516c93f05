import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js"

/**
 * The text of a file that a user saved: UTF-8, or the UTF-16 that its byte order mark names, as Windows PowerShell's
 * `>` writes. Undefined for anything else, because a guess would type or run garbage.
 */
export const decodeText = (bytes: Uint8Array): string | undefined => {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes)
  } catch {
    return undefined
  }
}
