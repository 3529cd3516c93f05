import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { Ocr } from "../../../services/desktop/Ocr.ts"
import { Settings } from "../../../services/Settings.ts"

const make = Effect.gen(function* () {
  const settings = yield* Settings
  const scope = yield* Effect.scope
  const scanner = yield* Effect.cached(
    Effect.promise(() => import("./scanner.ts")).pipe(
      Effect.flatMap(({ makeScanner }) => Scope.provide(makeScanner(settings), scope)),
      Effect.uninterruptible,
    ),
  )
  return Ocr.of({ scan: Effect.fn("Ocr.scan")((request) => Effect.flatMap(scanner, (scan) => scan(request))) })
})

/** PaddleOCR on a thread of its own, or the user's `ocrCommand`. It loads at the first picture. With `ocr: false`, nothing. */
export const OcrLive = Layer.unwrap(
  Effect.map(Settings, ({ config }) => (config.ocr ? Layer.effect(Ocr, make) : Layer.empty)),
)
