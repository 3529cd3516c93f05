import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FileRef, ImageRef } from "../../domain/attachments.ts"
import { counted } from "../../domain/counted.ts"
import { encodingOf, markedEncodings, textIn } from "../../domain/desktop/fileContent.ts"
import { type Host, hostFields } from "../../domain/desktop/Host.ts"
import { cleanLabel, quoted } from "../../domain/desktop/labels.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { fileNameOf } from "../../domain/desktop/windowRules.ts"
import { redact } from "../../domain/secrets/redact.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Attachments } from "../../services/Attachments.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { changeOn } from "./changeOn.ts"
import { visibleImageLimits } from "./imageLimits.ts"
import { noteText } from "./pulledFiles.ts"
import { request, resolveHost } from "./request.ts"

const MAX_ENTRIES = 1000

const Entry = Schema.Struct({
  name: Schema.String,
  kind: Schema.Literals(["file", "directory"]),
  sizeBytes: Schema.Int,
  modifiedAt: Schema.String,
})

const Output = Schema.Struct({
  ok: Schema.Literal(true),
  remotePath: Schema.String,
  sizeBytes: Schema.Int,
  kind: Schema.Literals(["text", "image", "file", "directory"]),
  content: Schema.optionalKey(Schema.String),
  /** Of a file that starts with a byte order mark. */
  encoding: Schema.optionalKey(Schema.Literals(markedEncodings)),
  /** Secrets in `content` are hidden, so only `file` is exact. */
  redacted: Schema.optionalKey(Schema.Boolean),
  image: Schema.optionalKey(ImageRef),
  /** An exact copy, for every kind but a folder. */
  file: Schema.optionalKey(FileRef),
  entries: Schema.optionalKey(Schema.Array(Entry)),
  truncated: Schema.optionalKey(Schema.Boolean),
})
type Output = typeof Output.Type

const entryLine = ({ name, kind, sizeBytes, modifiedAt }: typeof Entry.Type) =>
  `${kind === "directory" ? `${name}\\\t` : `${name}\t${sizeBytes}`}\t${modifiedAt}`

const render = ({ remotePath, sizeBytes, content, encoding, redacted, file, entries, truncated }: Output) =>
  lines(
    `${remotePath}: ${
      entries
        ? `a folder of ${truncated ? "more than " : ""}${counted(entries.length, "item")}`
        : counted(sizeBytes, "byte")
    }.`,
    file && `An exact copy is at ${file.path}`,
    encoding && `Push an edit with encoding: "${encoding}".`,
    redacted &&
      "Secrets are hidden below. Pushed back to this file, each line that you leave as it is keeps its secret.",
    content !== undefined && untrusted(content),
    entries && untrusted(lines(...entries.map(entryLine))),
  )

const shown = Effect.fnUntraced(function* (name: string, data: Uint8Array) {
  const { imageIn } = yield* Effect.promise(() => import("../../domain/desktop/imageIn.ts"))
  const image = imageIn(data)
  const limits = image && (yield* visibleImageLimits)
  if (image && limits && data.length <= limits.maxBytes && Math.max(image.width, image.height) <= limits.maxSide) {
    return yield* (yield* Attachments).saveImage({ ...image, data, name }).pipe(
      Effect.map((saved) => ({ kind: "image" as const, image: saved })),
      Effect.orElseSucceed(() => ({ kind: "file" as const })),
    )
  }
  const text = data.length <= (yield* Settings).config.maxInlineFilesystemBytes ? textIn(data) : undefined
  if (text === undefined) return { kind: "file" as const }
  const content = redact(text)
  const encoding = encodingOf(data)
  // A UTF-8 mark stays in the text too, so that pushing `content` as it is gives the same bytes.
  return {
    kind: "text" as const,
    content: encoding === "utf-8-bom" ? `\uFEFF${content}` : content,
    redacted: content !== text,
    ...(encoding !== "utf-8" && { encoding }),
  }
})

const pullFile = Effect.fnUntraced(function* (host: Host, path: string) {
  const { result, bytes } = yield* request(host, "fileRead", {
    path,
    maxBytes: (yield* Settings).config.maxFilesystemTransferBytes,
  })
  const file = yield* (yield* Attachments).saveFile(fileNameOf(result.path), bytes)
  const output: Output = {
    ok: true,
    remotePath: cleanLabel(result.path, Infinity),
    sizeBytes: bytes.length,
    file,
    ...(yield* shown(file.name, bytes)),
  }
  if (output.kind === "text") yield* noteText(host, result.path, bytes)
  return output
})

const listFolder = (host: Host, path: string) =>
  Effect.map(request(host, "fileList", { path, maxEntries: MAX_ENTRIES }), ({ result }): Output => ({
    ok: true,
    remotePath: cleanLabel(result.path, Infinity),
    sizeBytes: 0,
    kind: "directory",
    entries: result.entries.map((entry) => ({ ...entry, name: cleanLabel(entry.name, 255) })),
    truncated: result.truncated,
  }))

export const filesystemPull = changingTool({
  name: "filesystem_pull",
  description: "Fetch a file from the desktop's machine, or list a folder. A relative path starts in the user's home.",
  input: Schema.Struct({ ...hostFields, remotePath: Schema.NonEmptyString }),
  output: Output,
  render,
  images: ({ image }) => (image ? [image] : []),
  audit: ({ kind, sizeBytes }) => ({ kind, sizeBytes }),
  plan: ({ remotePath, ...choice }) =>
    Effect.map(resolveHost(choice), (host) => ({
      change: { ...changeOn(host, `read the file or folder ${quoted(remotePath)}`), readsOnly: true },
      run: pullFile(host, remotePath).pipe(
        Effect.catchTag("Unsupported", (notAFile) =>
          Effect.catchTag(listFolder(host, remotePath), "NotFound", () => Effect.fail(notAFile)),
        ),
      ),
    })),
})
