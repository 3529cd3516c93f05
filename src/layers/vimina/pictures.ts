import * as Effect from "effect/Effect"
import { safeFileName } from "../../domain/safeFileName.ts"
import type { Screenshot } from "../../domain/vimina/results.ts"
import { Attachments, type ImageLimits } from "../../services/Attachments.ts"
import { Settings } from "../../services/Settings.ts"
import type { Picture } from "./Engine.ts"

/** Saves a picture in the state folder, whatever `filename` tries, and attaches it for a caller that can see it. */
export const makePictures = Effect.gen(function* () {
  const attachments = yield* Attachments
  const { imageMode } = (yield* Settings).config

  const save = (picture: Picture, filename: string | undefined) =>
    attachments.saveFile(
      `${safeFileName(filename || "screenshot").replace(/\.(?:png|jpe?g|bmp|gif)$/i, "")}.png`,
      picture.png,
    )

  /** `shrink` takes the same picture again within limits, where the engine can. */
  const saveAndAttach = Effect.fnUntraced(function* (
    picture: Picture,
    filename: string | undefined,
    shrink: (limits: ImageLimits) => Effect.Effect<Picture | undefined>,
  ) {
    const { path, name } = yield* save(picture, filename)
    const saved: Screenshot = { ok: true, path, ...picture.rect }
    const limits = imageMode === "text" ? undefined : yield* attachments.imageLimits
    if (limits === undefined) return saved
    const fits = Math.max(picture.width, picture.height) <= limits.maxSide && picture.png.byteLength <= limits.maxBytes
    const shown = fits ? picture : yield* shrink(limits)
    if (shown === undefined) return saved
    const { png: data, width, height } = shown
    return { ...saved, image: yield* attachments.saveImage({ data, name, width, height, mediaType: "image/png" }) }
  })

  return { save, saveAndAttach }
})
