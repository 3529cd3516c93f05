import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FileRef, ImageRef } from "../../domain/attachments.ts"
import type { Config } from "../../domain/config/Config.ts"
import { intBetween, optional, unlisted } from "../../domain/config/fields.ts"
import { type Host, hostFields } from "../../domain/desktop/Host.ts"
import { rectText } from "../../domain/desktop/labels.ts"
import { marksFor } from "../../domain/desktop/marks.ts"
import { newObservationId } from "../../domain/desktop/Observation.ts"
import type { OpParams, OpResult } from "../../domain/desktop/protocol/ops.ts"
import type { Snapshot, WindowRef } from "../../domain/desktop/protocol/shapes.ts"
import { changedLines } from "../../domain/desktop/changeText.ts"
import { citation, lines, popupLine, renderReading, windowLine } from "../../domain/desktop/rendering.ts"
import { Element, Rect, shownWindow, Window } from "../../domain/desktop/results.ts"
import { listingOf } from "../../domain/desktop/rules/paging.ts"
import { chosenWindow, Coordinate, windowChoiceFields } from "../../domain/desktop/targets.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Attachments } from "../../services/Attachments.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Settings } from "../../services/Settings.ts"
import { readingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"
import { visibleImageLimits } from "./imageLimits.ts"
import { changedSinceSeen, observe, observedFacts, readOptions } from "./observe.ts"

const Input = Schema.Struct({
  ...hostFields,
  ...windowChoiceFields,
  wholeScreen: Schema.optionalKey(Schema.Boolean),
  display: optional(intBetween(0, 63), "With wholeScreen: an index from display_list."),
  region: optional(
    Schema.Struct({ left: Coordinate, top: Coordinate, right: Coordinate, bottom: Coordinate }),
    "In screen pixels.",
  ),
  maxSide: optional(unlisted(intBetween(320, 7680)), "Longest side of the image."),
  showIds: optional(Schema.Boolean, "Draw element ids on a window's image."),
})

const subjectOf = (
  { region, wholeScreen, display, showIds }: typeof Input.Type,
  window: WindowRef,
): OpParams<"capture"> | string => {
  if (showIds && (region || wholeScreen)) return "showIds needs a window, not wholeScreen or region."
  if (region) {
    const { left: x, top: y, right, bottom } = region
    return right > x && bottom > y
      ? { region: { x, y, width: right - x, height: bottom - y } }
      : "region needs left < right and top < bottom."
  }
  if (wholeScreen) return display === undefined ? {} : { display }
  return display === undefined ? { window } : "display needs wholeScreen: true."
}

/** Ids must be known before they can be drawn, so this costs a request of its own. */
const marked = Effect.fnUntraced(function* (host: Host, window: WindowRef, config: Config) {
  const snapshot = yield* (yield* Desktop).read(host, { ...readOptions(config), window })
  const { elements } = (yield* observe(host, snapshot)).reading
  return {
    snapshot,
    params: { window: { windowId: snapshot.window.windowId }, marks: marksFor(elements, snapshot.window.rect) },
  }
})

/** An image store may keep a smaller image than it was given, so the size is that of the stored one. */
const scaleNoteOf = (rect: Window["rect"], { width, height }: Pick<ImageRef, "width" | "height">, isSent: boolean) => {
  const times = (screen: number, image: number) => (screen === image ? "" : ` * ${Number((screen / image).toFixed(5))}`)
  const formula = `x = ${rect.x} + imageX${times(rect.width, width)}, y = ${rect.y} + imageY${times(rect.height, height)}`
  // A host may shrink the image again on its way to the model.
  const general = `x = ${rect.x} + imageX * ${rect.width} / W, y = ${rect.y} + imageY * ${rect.height} / H`
  return `The ${width}x${height} image shows the screen ${rectText(rect)}. Actions take screen pixels: ${formula}.${isSent ? ` If the picture that you see is W x H instead, ${general}.` : ""}`
}

const screenAsWindow = (rect: Window["rect"]): Window => ({
  windowId: 0,
  processId: 0,
  title: "screen",
  className: "",
  executablePath: null,
  rect,
  foreground: false,
  kind: "window",
  minimized: false,
  maximized: false,
  enabled: true,
  hung: false,
})

const keep = Effect.fnUntraced(function* (
  data: Uint8Array,
  { width, height, rect }: OpResult<"capture">,
  visible: boolean,
) {
  const attachments = yield* Attachments
  const name = "screenshot.png"
  const asFile = attachments.saveFile(name, data).pipe(
    Effect.map((file) => ({ file })),
    Effect.orElseSucceed(() => ({ imageBase64: Buffer.from(data).toString("base64") })),
  )
  if (!visible) return yield* asFile
  const original = width !== rect.width && { originalDimensions: { width: rect.width, height: rect.height } }
  return yield* attachments.saveImage({ data, mediaType: "image/png", name, width, height }).pipe(
    Effect.map((image) => ({ image: { ...image, ...original } })),
    Effect.catch(() => asFile),
  )
})

const windowsOn = (host: Host) => Effect.map(request(host, "windows", {}), ({ result }) => result.windows)

/** A picture of the screen backs no action. It comes with the windows in it when the caller cannot look at it. */
const describeScreen = (rect: Window["rect"], windows: OpResult<"windows">["windows"], { maxTextLength }: Config) => {
  const description = lines(
    "To act on a window, read it.",
    windows.length > 0 &&
      `Front to back:\n${untrusted(lines(...windows.map((window) => windowLine(shownWindow(window, maxTextLength)))))}`,
  )
  return { observationId: newObservationId(), window: screenAsWindow(rect), elements: [], description }
}

const describeWindow = Effect.fnUntraced(function* (host: Host, snapshot: Snapshot, withTree: boolean) {
  const { observation, reading } = yield* observe(host, snapshot)
  const { observationId, window, elements, popups } = reading
  const changed = yield* changedSinceSeen(observation)
  const brief = lines(
    citation(observationId, window.windowId),
    untrusted(lines(windowLine(window), ...popups.map(popupLine), ...changedLines(changed))),
  )
  return { observationId, window, elements, description: withTree ? renderReading(reading) : brief }
})

export const screenShot = readingTool({
  name: "screen_shot",
  description: "Take a picture of a window (even a covered one), a monitor or a region.",
  input: Input,
  output: Schema.Struct({
    ok: Schema.Literal(true),
    observationId: Schema.String,
    window: Window,
    elements: Schema.Array(Element),
    description: Schema.String,
    /** The part of the screen that the image shows. */
    rect: Rect,
    scaleNote: Schema.String,
    coveredBy: Schema.Array(Window),
    image: Schema.optionalKey(ImageRef),
    file: Schema.optionalKey(FileRef),
    imageBase64: Schema.optionalKey(Schema.String),
  }),
  render: ({ description, rect, scaleNote, coveredBy, image, file }) =>
    lines(
      description,
      coveredBy.length > 0 &&
        `The window could not draw itself, so the image shows what covers it:\n${untrusted(
          lines(...coveredBy.map(windowLine)),
        )}`,
      !image && (file ? `Not shown to you, but saved as ${file.path}` : "The image could be neither shown nor saved."),
      // A saved picture at full size needs no formula.
      image || scaleNote.includes("*") ? scaleNote : `It shows the screen ${rectText(rect)}.`,
    ),
  images: ({ image }) => (image ? [image] : []),
  audit: (result) => ({ ...observedFacts(result), image: (result.image ?? result.file)?.attachmentId }),
  read: Effect.fnUntraced(function* (input) {
    const { config } = yield* Settings
    const subject = subjectOf(input, yield* Effect.fromResult(chosenWindow(input)))
    if (typeof subject === "string") return yield* new InvalidInput({ problem: subject })
    const host = yield* resolveHost(input)
    const limits = yield* visibleImageLimits
    const ids = subject.window && input.showIds ? yield* marked(host, subject.window, config) : undefined
    const capture = request(host, "capture", {
      ...(ids?.params ?? { ...subject, ...(subject.window && { list: listingOf(readOptions(config)) }) }),
      maxSide: Math.min(input.maxSide ?? config.maxScreenshotSide, limits?.maxSide ?? Infinity),
      maxBytes: Math.min(config.maxHelperOutputBytes, limits?.maxBytes ?? Infinity),
    })
    const listing = !subject.window && limits === undefined ? windowsOn(host) : Effect.undefined
    const [{ result, bytes }, listed] = yield* Effect.all([capture, listing], { concurrency: 2 })
    const picture = yield* keep(bytes, result, limits !== undefined)
    const blind = !("image" in picture)
    const { window, frame, rect } = result
    const tree = ids?.snapshot ?? result.snapshot ?? { source: "", elements: [], popups: [] }
    const seen = window
      ? yield* describeWindow(
          host,
          { ...tree, window, ...(frame !== undefined && { frame }) },
          blind || ids !== undefined,
        )
      : describeScreen(rect, blind ? (listed ?? (yield* windowsOn(host))) : [], config)
    const coveredBy = result.coveredBy.map((cover) => shownWindow(cover, config.maxTextLength))
    return {
      ok: true as const,
      ...seen,
      ...picture,
      rect,
      scaleNote: scaleNoteOf(rect, "image" in picture ? picture.image : result, !blind),
      coveredBy,
    }
  }),
})
