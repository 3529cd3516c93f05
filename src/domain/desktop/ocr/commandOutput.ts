/** What an `ocrCommand` prints: a JSON list of lines, each with its box in the picture's pixels. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Line } from "./scan.ts"

const Pixels = Schema.Finite.check(Schema.isBetween({ minimum: -100_000, maximum: 100_000 }))
const Printed = Schema.Array(
  Schema.Struct({ text: Schema.String, x: Pixels, y: Pixels, width: Pixels, height: Pixels }),
)
const decode = Schema.decodeUnknownResult(Schema.fromJsonString(Printed))

const [MAX_LINES, MAX_LENGTH] = [5000, 1000]

/** Undefined when the output has another form. */
export const parseCommandOutput = (output: string): Array<Line> | undefined =>
  Result.getOrUndefined(decode(output.trim()))
    ?.slice(0, MAX_LINES)
    .map(({ text, x, y, width, height }) => ({
      text: text.trim().slice(0, MAX_LENGTH),
      rect: { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) },
    }))
    .filter(({ text, rect }) => text !== "" && rect.width > 0 && rect.height > 0)
