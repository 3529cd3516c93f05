import * as Schema from "effect/Schema"

const Size = Schema.Struct({ width: Schema.Int, height: Schema.Int })

export const ImageMediaType = Schema.Literals(["image/png", "image/jpeg", "image/webp", "image/gif"])
export type ImageMediaType = typeof ImageMediaType.Type

export const ImageRef = Schema.Struct({
  attachmentId: Schema.String,
  mediaType: ImageMediaType,
  bytes: Schema.Int,
  width: Schema.Int,
  height: Schema.Int,
  name: Schema.optionalKey(Schema.String),
  originalDimensions: Schema.optionalKey(Size),
  path: Schema.optionalKey(Schema.String.annotate({ description: "Where the image is on the caller's machine." })),
})
export type ImageRef = typeof ImageRef.Type

export const FileRef = Schema.Struct({
  attachmentId: Schema.String,
  name: Schema.String,
  bytes: Schema.Int,
  path: Schema.optionalKey(Schema.String),
})
export type FileRef = typeof FileRef.Type

/** A saved file's id is the end of its path, so no path leads to a file that Farhand did not save. */
export const copyAt = (path: string): FileRef => {
  const [name = "", folder] = path.split(/[\\/]/).toReversed()
  return { attachmentId: `${folder}/${name}`, name, bytes: 0 }
}
