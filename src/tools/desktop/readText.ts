import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cleanText, selectionIn } from "../../domain/desktop/labels.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { elementFields } from "../../domain/desktop/targets.ts"
import { endOf } from "../../domain/desktop/terminal.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { readingTool } from "../Tool.ts"
import { withIds } from "./request.ts"
import { REDACTION_MARGIN } from "./observe.ts"
import { onElement } from "./onElement.ts"

export const readText = readingTool({
  name: "read_text",
  description: "Read the whole text of an element, such as a document, and what is selected in it.",
  input: Schema.Struct({ basedOn: BasedOn, ...elementFields }),
  output: Schema.Struct({
    ok: Schema.Literal(true),
    text: Schema.String,
    truncated: Schema.Boolean,
    /** The text was read from the picture. */
    inPicture: Schema.optionalKey(Schema.Boolean),
    /** It is a terminal's, and what was cut off is its start. */
    fromEnd: Schema.optionalKey(Schema.Boolean),
    selectionText: Schema.optionalKey(Schema.String),
  }),
  render: ({ text, truncated, fromEnd, inPicture, selectionText }) =>
    lines(
      untrusted(text),
      inPicture && "This was read from the picture: only what is in sight, and it may be misread.",
      truncated && `${fromEnd ? "Only the last" : "Cut after"} ${text.length} characters (maxReadTextLength).`,
      selectionText && `Selected:\n${untrusted(selectionText)}`,
    ),
  read: Effect.fnUntraced(function* (input) {
    const { config, basis, host, label, params } = yield* onElement(input)
    const { maxReadTextLength } = config
    const reading = (yield* Desktop).readText(host, {
      ...params,
      label,
      maxLength: maxReadTextLength + REDACTION_MARGIN,
    })
    const result = yield* Effect.mapError(reading, withIds(basis))
    const { text, truncated } = cleanText(result.text, maxReadTextLength)
    const selection = result.selectionText && selectionIn(result.text, result.selectionText)
    return {
      ok: true as const,
      text,
      truncated: truncated || result.truncated,
      ...(result.fromEnd && { text: endOf(result.text, maxReadTextLength), fromEnd: true }),
      ...(result.inPicture && { inPicture: true }),
      ...(selection && { selectionText: cleanText(selection, maxReadTextLength).text }),
    }
  }),
})
