import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, optional } from "../../domain/config/fields.ts"
import { rectText } from "../../domain/desktop/labels.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { MAX_COORDINATE } from "../../domain/vimina/Action.ts"
import { Screenshot } from "../../domain/vimina/results.ts"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { readingTool } from "../Tool.ts"
import { coordinate, host } from "./fields.ts"

export const viminaScreenshot = readingTool({
  name: "vimina_screenshot",
  description: "Save a PNG of the primary screen, or of the region x, y, w, h, and return its path.",
  input: Schema.Struct({
    filename: optional(Schema.String, "A name only; the folder is fixed."),
    x: Schema.optionalKey(coordinate("Left edge, screen pixel.")),
    y: Schema.optionalKey(coordinate("Top edge.")),
    w: optional(intBetween(1, MAX_COORDINATE), "Width."),
    h: optional(intBetween(1, MAX_COORDINATE), "Height."),
    host,
  }),
  output: Screenshot,
  render: (shot) =>
    lines(
      `Saved the screen ${rectText(shot)} as ${shot.path}`,
      shot.image &&
        shot.image.width !== shot.width &&
        `The image is scaled to ${shot.image.width}x${shot.image.height}; actions take screen pixels.`,
    ),
  images: ({ image }) => (image ? [image] : []),
  audit: ({ path }) => ({ path }),
  read: Effect.fnUntraced(function* ({ x, y, w, h, ...input }) {
    const region =
      x !== undefined && y !== undefined && w !== undefined && h !== undefined
        ? { x, y, width: w, height: h }
        : undefined
    if (!region && (x ?? y ?? w ?? h) !== undefined)
      return yield* new InvalidInput({ problem: "a region needs all of x, y, w and h." })
    return yield* Vimina.use((vimina) => vimina.screenshot({ ...input, region }))
  }),
})
