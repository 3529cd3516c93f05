import type { Context } from "@deepseek-ai/cordis"
import type { ImageAttachmentRef } from "@deepseek-ai/dsh-attachment"
import type {} from "@deepseek-ai/dsh-llm"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AttachmentFailed } from "../../domain/errors.ts"
import { AttachmentsFolder } from "../../layers/AttachmentsFolder.ts"
import { Attachments } from "../../services/Attachments.ts"
import { DshCall } from "./DshCall.ts"

/** In doubt the answer is no: one image sent to a text-only model fails every later turn of the conversation. */
const modelSeesImages = (ctx: Context) =>
  Effect.flatMap(DshCall, (call) =>
    Effect.tryPromise(async (signal) => {
      const { provider, model } = call?.agent?.session.requestHeader()?.config ?? call?.agent?.options ?? {}
      const info = provider && model ? await ctx.get("llm")?.resolveModelInfo(provider, model, signal) : undefined
      return info?.inputModalities?.includes("image") ?? false
    }),
  ).pipe(Effect.orElseSucceed(() => false))

/** Images go to DSH's attachment store. DSH has none for other files, so those stay in our folder. */
export const AttachmentsDsh = (ctx: Context) =>
  Layer.effect(
    Attachments,
    Effect.gen(function* () {
      const folder = yield* Attachments
      const withStore = <A>(what: string, use: (store: Context["attachments"]) => Promise<A>) =>
        Effect.tryPromise({
          try: () => {
            const store = ctx.get("attachments")
            return store ? use(store) : Promise.reject(new Error("it is not mounted"))
          },
          catch: (cause) =>
            new AttachmentFailed({ problem: `DSH's attachment store could not ${what} the image: ${cause}` }),
        })

      return Attachments.of({
        saveFile: folder.saveFile,
        imageLimits: Effect.gen(function* () {
          const limits = ctx.get("attachments")?.imageLimits
          if (!limits || !(yield* modelSeesImages(ctx))) return undefined
          const maxSide = Math.min(limits.maxImageDimension, Math.floor(Math.sqrt(limits.maxImagePixels)))
          return { maxSide, maxBytes: limits.maxImageBytes }
        }),
        saveImage: ({ data, mediaType, name }) =>
          withStore("save", async (store) => {
            const {
              attachmentId,
              mediaType: storedType,
              bytes,
              width,
              height,
            } = await store.saveImage({ data, mediaType, name })
            return { attachmentId, mediaType: storedType, bytes, width, height, name }
          }),
        read: (ref) =>
          "mediaType" in ref
            ? withStore("read", async (store) => (await store.readImage(ref as ImageAttachmentRef)).data)
            : folder.read(ref),
      })
    }),
  ).pipe(Layer.provide(AttachmentsFolder))
