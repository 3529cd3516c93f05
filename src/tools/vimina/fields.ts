import * as Schema from "effect/Schema"
import { optional, withDefault } from "../../domain/config/fields.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { MAX_COORDINATE } from "../../domain/vimina/Action.ts"

export const host = hostFields.host

export const onHost = Schema.Struct({ host })

export const coordinate = (description: string) =>
  Schema.Int.annotate({ description }).check(
    // A filter, so that every coordinate does not repeat its bounds in the prompt.
    Schema.makeFilter(
      (value: number) => Math.abs(value) <= MAX_COORDINATE || `Expected a screen position within ±${MAX_COORDINATE}`,
    ),
  )

export const point = { x: coordinate("Screen pixel."), y: coordinate("Screen pixel.") }

/** A blank title would match any window. */
export const title = Schema.String.annotate({ description: 'Part of the window\'s title, or "hwnd:NUMBER".' }).check(
  Schema.makeFilter((text: string) => text.trim() !== "" || "Expected part of a window's title"),
)

export const windowToRaise = optional(Schema.String, "Title of a window to bring to the front first.")
export const windowToRead = optional(Schema.String, "Part of the window's title.")

export const clickStyle = {
  right: withDefault(Schema.Boolean, false, "Right button."),
  dbl: withDefault(Schema.Boolean, false, "Double click."),
}

export const button = withDefault(Schema.Literals(["left", "right", "middle"]), "left", "Mouse button.")

export const oneKey = Schema.String.annotate({ description: "One key, such as Shift." })

export const scanFields = {
  all: withDefault(Schema.Boolean, false, "Also list text and containers."),
  full: optional(Schema.Boolean, "Also list what is as in the last scan."),
  offset: withDefault(Schema.Natural, 0, "nextOffset of a scan that was cut."),
  host,
}
