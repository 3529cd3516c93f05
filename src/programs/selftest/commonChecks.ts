/** The checks that are the same on Windows and on Linux. */
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { imageIn } from "../../domain/desktop/imageIn.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import type { FarhandError } from "../../domain/errors.ts"
import { Attachments } from "../../services/Attachments.ts"
import type { Desktop } from "../../services/desktop/Desktop.ts"
import type { Observations } from "../../services/desktop/Observations.ts"
import * as T from "../../tools/desktop/index.ts"
import { request } from "../../tools/desktop/request.ts"
import type { GateServices } from "../../tools/pipeline.ts"

/** A check may end with a remark for the table. */
export type Check = Effect.Effect<string | void, FarhandError, Desktop | Observations | Attachments | GateServices>

export const TEXT = "Zoë 你好"

class CheckFailed extends Data.TaggedError("CheckFailed")<{ readonly message: string }> {
  readonly code = "WRONG_RESULT"
}

export const confirm = (holds: boolean | undefined, otherwise: string) =>
  holds ? Effect.void : Effect.fail(new CheckFailed({ message: otherwise }))

export const displayCheck = (on: { readonly host?: string }): Check =>
  Effect.map(T.displayList.run(on), ({ displays }) =>
    displays.map(({ rect, scale }) => `${rect.width}x${rect.height} at ${Math.round(scale * 100)}%`).join(", "),
  )

export const pictureCheck = (input: Parameters<typeof T.screenShot.run>[0]): Check =>
  Effect.gen(function* () {
    const { image, file } = yield* T.screenShot.run(input)
    const saved = image ?? file
    yield* confirm(saved && imageIn(yield* (yield* Attachments).read(saved)) !== undefined, "no image came back")
    return saved?.path
  })

/** `remotePath` is free for a file of its own. */
export const machineChecks = (
  host: Host,
  on: { readonly host?: string },
  remotePath: string,
): Record<string, Check> => ({
  "filesystem_push, filesystem_pull": Effect.gen(function* () {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
    yield* T.filesystemPush.run({ ...on, remotePath, content: bytes.toString("base64"), encoding: "base64" })
    const { file } = yield* Effect.ensuring(
      T.filesystemPull.run({ ...on, remotePath }),
      Effect.ignore(request(host, "fileDelete", { path: remotePath })),
    )
    yield* confirm(file && bytes.equals(yield* (yield* Attachments).read(file)), "other bytes came back")
  }),
  notify: Effect.as(
    T.notify.run({ ...on, title: "Farhand", message: "The self-test is running." }),
    "sent; look for it on the desktop",
  ),
})
