import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FileRef, ImageRef } from "../../domain/attachments.ts"
import { optional, withDefault } from "../../domain/config/fields.ts"
import { FileTooLarge } from "../../domain/desktop/errors.ts"
import { textIn } from "../../domain/desktop/fileContent.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { cleanLabel, headOf, quoted, REDACTED } from "../../domain/desktop/labels.ts"
import { counted } from "../../domain/counted.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { redact } from "../../domain/secrets/redact.ts"
import { Attachments } from "../../services/Attachments.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { ask, resolveHost } from "./ask.ts"
import { changeOn } from "./changeOn.ts"

const MAX_PREVIEW = 20_000

const Input = Schema.Struct({
  ...hostFields,
  remotePath: Schema.NonEmptyString,
  content: optional(Schema.String, "Give exactly one of content, file and image."),
  encoding: withDefault(Schema.Literals(["text", "base64"]), "text", "Of content. Text is written as UTF-8."),
  file: Schema.optionalKey(FileRef),
  image: Schema.optionalKey(ImageRef),
  createDirectories: withDefault(Schema.Boolean, true, "Make missing folders."),
})

const refuse = (problem: string) => Effect.fail(new InvalidInput({ problem }))

const bytesOf = Effect.fnUntraced(function* ({ content, encoding, file, image }: typeof Input.Type) {
  if ([content, file, image].filter((source) => source !== undefined).length !== 1) {
    return yield* refuse("give exactly one of content, file and image.")
  }
  const attachment = file ?? image
  if (attachment) return yield* (yield* Attachments).read(attachment)
  const text = content ?? ""
  if (encoding === "text") {
    if (!text.includes(REDACTED)) return Buffer.from(text)
    return yield* refuse(
      `content has ${REDACTED}, which would overwrite a secret that was hidden from you. Push the pulled file instead, or use encoding base64 if you mean that word.`,
    )
  }
  const bytes = Buffer.from(text, "base64")
  // Node skips what is not base64, which would write a damaged file.
  return bytes.toString("base64url") === text.replace(/[\s=]/g, "").replaceAll("+", "-").replaceAll("/", "_")
    ? bytes
    : yield* refuse("content is not base64.")
})

/** The start of the text. A stored file's secrets stay hidden, since the question may be kept in the conversation. */
const preview = (bytes: Uint8Array, stored: boolean) => {
  const text = textIn(bytes)
  if (text === undefined) return undefined
  const start = headOf(text, MAX_PREVIEW)
  return `${stored ? redact(start) : start}${
    start.length < text.length ? `\n… and ${text.length - start.length} more characters` : ""
  }`
}

export const filesystemPush = changingTool({
  name: "filesystem_push",
  description: "Write a file on the Windows machine. It replaces an old one whole, or not at all.",
  input: Input,
  output: Schema.Struct({ ok: Schema.Literal(true), remotePath: Schema.String, bytesWritten: Schema.Int }),
  render: ({ remotePath, bytesWritten }) => `Wrote ${counted(bytesWritten, "byte")} to ${remotePath}.`,
  audit: ({ bytesWritten }) => ({ bytesWritten }),
  plan: Effect.fnUntraced(function* (input) {
    const { remotePath: path, createDirectories } = input
    const { maxFilesystemTransferBytes: maxBytes } = (yield* Settings).config
    const bytes = yield* bytesOf(input)
    if (bytes.length > maxBytes)
      return yield* new FileTooLarge({ path: "The content", sizeBytes: bytes.length, maxBytes })
    const host = yield* resolveHost(input)
    return {
      change: changeOn(
        host,
        `write ${counted(bytes.length, "byte")} to ${quoted(path)}, replacing any file there`,
        preview(bytes, input.content === undefined),
      ),
      run: Effect.map(ask(host, "fileWrite", { path, createDirectories }, { bytes }), ({ result }) => ({
        ok: true as const,
        remotePath: cleanLabel(result.path, Infinity),
        bytesWritten: result.bytesWritten,
      })),
    }
  }),
})
