import { decodeText } from "../decodeText.ts"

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
