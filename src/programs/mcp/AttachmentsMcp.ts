import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AttachmentsFolder } from "../../layers/AttachmentsFolder.ts"
import { Attachments } from "../../services/Attachments.ts"

/** MCP has no way to ask. A client passes an image on as it is, and model providers refuse a request with a larger one. */
const imageLimits = Effect.succeed({ maxSide: 2000, maxBytes: 3_500_000 })

export const AttachmentsMcp = Layer.effect(
  Attachments,
  Effect.map(Attachments, (folder) => ({ ...folder, imageLimits })),
).pipe(Layer.provide(AttachmentsFolder))
