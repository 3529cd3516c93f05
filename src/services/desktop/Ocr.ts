import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unsupported } from "../../domain/desktop/errors.ts"
import type { Scan, ScanRequest } from "../../domain/desktop/ocr/scan.ts"

/** Reads the text of a picture. What it gives may be misread, and is not yet redacted. */
export class Ocr extends Context.Service<
  Ocr,
  { readonly scan: (request: ScanRequest) => Effect.Effect<Scan, Unsupported> }
>()("dsh-farhand/Ocr") {}
