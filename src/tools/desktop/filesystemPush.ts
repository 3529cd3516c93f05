import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { copyAt, FileRef, ImageRef } from "../../domain/attachments.ts"
import { optional, unlisted, withDefault } from "../../domain/config/fields.ts"
import { FileTooLarge } from "../../domain/desktop/errors.ts"
import { encodeText, encodingOf, markedEncodings, textIn } from "../../domain/desktop/fileContent.ts"
import { type Host, hostFields } from "../../domain/desktop/Host.ts"
import { cleanLabel, headOf, quoted } from "../../domain/desktop/labels.ts"
import { counted } from "../../domain/counted.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { hasMarker, redact } from "../../domain/secrets/redact.ts"
import { restoreSecrets } from "../../domain/secrets/restore.ts"
import { Attachments } from "../../services/Attachments.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { changeOn } from "./changeOn.ts"
import { noteText, requireUnchanged } from "./pulledFiles.ts"
import { request, resolveHost } from "./request.ts"

const MAX_PREVIEW = 20_000

const Input = Schema.Struct({
  ...hostFields,
  remotePath: Schema.NonEmptyString,
  content: optional(Schema.String, "Or give file."),
  encoding: withDefault(
    Schema.Literals(["text", "base64", ...markedEncodings]),
    "text",
    "Of content. `text` is written as UTF-8.",
  ),
  file: optional(
    Schema.Union([Schema.NonEmptyString, unlisted(FileRef)]),
    "The path of a copy that filesystem_pull made.",
  ),
  image: optional(unlisted(ImageRef), "In place of content: an image that a tool returned."),
  createDirectories: withDefault(unlisted(Schema.Boolean), true, "Make missing folders."),
})

const refuse = (problem: string) => Effect.fail(new InvalidInput({ problem }))

const bytesOf = Effect.fnUntraced(function* ({ content, encoding, file, image }: typeof Input.Type) {
  if ([content, file, image].filter((source) => source !== undefined).length !== 1) {
    return yield* refuse("give exactly one of content, file and image.")
  }
  const attachment = typeof file === "string" ? copyAt(file) : (file ?? image)
  if (attachment) return yield* (yield* Attachments).read(attachment)
  const text = content ?? ""
  if (encoding !== "base64") return encodeText(text, encoding === "text" ? "utf-8" : encoding)
  const bytes = Buffer.from(text, "base64")
  // Node skips what is not base64, which would write a damaged file.
  return bytes.toString("base64url") === text.replace(/[\s=]/g, "").replaceAll("+", "-").replaceAll("/", "_")
    ? bytes
    : yield* refuse("content is not base64.")
})

/** The start of the text. A stored file's secrets stay hidden, since the question may be kept in the conversation. */
const preview = (text: string, stored: boolean) => {
  const whole = stored ? redact(text) : text
  const start = headOf(whole, MAX_PREVIEW)
  return start.length < whole.length ? `${start}\n… and ${whole.length - start.length} more characters` : start
}

/**
 * The text with the secrets of the file that it replaces in the place of their markers. `verbatim` is for bytes that
 * the model did not write as text: there the marker is a word like any other, unless the file has secrets to lose.
 */
const withSecretsOf = Effect.fnUntraced(function* (host: Host, path: string, text: string, verbatim: boolean) {
  const { maxFilesystemTransferBytes: maxBytes } = (yield* Settings).config
  const present = yield* request(host, "fileRead", { path, maxBytes }).pipe(
    Effect.map(({ bytes }) => textIn(bytes) ?? Buffer.from(bytes).toString()),
    Effect.catchTag("NotFound", () => Effect.succeed("")),
  )
  return verbatim && redact(present) === present ? text : yield* Effect.fromResult(restoreSecrets(text, present))
})

export const filesystemPush = changingTool({
  name: "filesystem_push",
  description: "Write a file on the desktop's machine. It replaces an old one whole, or not at all.",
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
    const text = textIn(bytes)
    const isMarked = text !== undefined && hasMarker(text)
    const stored = input.content === undefined
    const keeping = isMarked ? " but keeping its hidden secrets" : ""
    const act = `write ${counted(bytes.length, "byte")} to ${quoted(path)}, replacing any file there${keeping}`
    // The file is read only once the person has agreed.
    const run = Effect.gen(function* () {
      const wasPulled = !stored && (yield* requireUnchanged(host, path))
      const whole = isMarked
        ? encodeText(yield* withSecretsOf(host, path, text, stored || input.encoding === "base64"), encodingOf(bytes))
        : bytes
      const { result } = yield* request(host, "fileWrite", { path, createDirectories }, { bytes: whole })
      if (wasPulled || (stored && text !== undefined)) yield* noteText(host, result.path, whole)
      return { ok: true as const, remotePath: cleanLabel(result.path, Infinity), bytesWritten: result.bytesWritten }
    })
    return { change: changeOn(host, act, text && preview(text, stored)), run }
  }),
})
