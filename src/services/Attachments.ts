import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { FileRef, ImageMediaType, ImageRef } from "../domain/attachments.ts"
import type { AttachmentFailed } from "../domain/errors.ts"

export interface ImageLimits {
  readonly maxSide: number
  readonly maxBytes: number
}

export interface NewImage {
  readonly data: Uint8Array
  readonly mediaType: ImageMediaType
  readonly name: string
  readonly width: number
  readonly height: number
}

/** Bytes that pass between a tool and its caller. It never scales or converts an image. */
export class Attachments extends Context.Service<
  Attachments,
  {
    /** What the current caller can look at; `undefined` for a text-only model. */
    readonly imageLimits: Effect.Effect<ImageLimits | undefined>
    /** Call it only for an image within `imageLimits`. */
    readonly saveImage: (image: NewImage) => Effect.Effect<ImageRef, AttachmentFailed>
    /** Keeps the bytes in the state folder, under a safe form of `name`. */
    readonly saveFile: (
      name: string,
      data: Uint8Array,
    ) => Effect.Effect<FileRef & { readonly path: string }, AttachmentFailed>
    /** Exactly the bytes that were saved. */
    readonly read: (ref: ImageRef | FileRef) => Effect.Effect<Uint8Array, AttachmentFailed>
  }
>()("dsh-farhand/Attachments") {}
