import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js"

/**
 * The text of a file that a user saved: UTF-8, or the UTF-16 that its byte order mark names, as Windows PowerShell's
 * `>` writes. Undefined for anything else, because a guess would type or run garbage. The user may name another `encoding`.
 */
export const decodeText = (bytes: Uint8Array, encoding = "utf-8"): string | undefined => {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: true }).decode(bytes)
  } catch {
    return undefined
  }
}
