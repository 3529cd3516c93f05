/** Waits for a window or an element by looking again and again. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { PICTURE } from "../../../domain/desktop/ocr/keys.ts"
import type { Surface } from "../../../domain/desktop/protocol/looks.ts"
import type { WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { partFilter } from "../../../domain/desktop/rules/selectors.ts"
import type { Condition, ReadOptions, Selector } from "../../../domain/desktop/steps.ts"
import type { Waited } from "../../../services/desktop/Desktop.ts"
import { search } from "./finding.ts"
import { visibleMatches } from "./hiddenText.ts"
import { read } from "./reading.ts"
import { pacing, type Send } from "./requests.ts"

const MAX_MATCHES = 20

/** `isThere` is `undefined` when that could not be told. */
type Presence = Pick<Waited, "window" | "matches" | "inPicture"> & { readonly isThere: boolean | undefined }

const hasMatches = ({ elements }: Surface) => elements.length > 0

const windowPresence = (send: Send, matching: WindowRef, inFront: boolean) =>
  Effect.map(send("windows", { matching }), ({ windows }): Presence => {
    const window = windows.find(({ foreground }) => foreground || !inFront)
    return { isThere: window !== undefined, matches: [], ...(window && { window }) }
  })

const elementPresence = (send: Send, window: WindowRef, selector: Selector) => {
  let lastSource: string | undefined
  const filter = partFilter(selector)
  const visible = (surface: Surface) =>
    Effect.map(visibleMatches(send, surface, filter), (elements) => ({ ...surface, elements }))
  return search(send, { window, filter, take: MAX_MATCHES }, (surfaces) => surfaces.some(hasMatches)).pipe(
    Effect.flatMap((surfaces) => Effect.forEach(surfaces, visible)),
    Effect.map((surfaces): Presence => {
      const found = surfaces.find(hasMatches)
      const shown = found && found.window.kind !== "menu" ? found : surfaces[0]
      lastSource = found?.source ?? lastSource
      // An app that is too busy to list its elements, or a covered browser, has not thereby removed its "Loading".
      const isBlind = surfaces.some(
        ({ cut, note, source }) => cut || (note && (source === "uia" || source !== lastSource)),
      )
      return {
        isThere: found ? true : isBlind ? undefined : false,
        matches: found?.elements ?? [],
        ...((found ? [found] : surfaces).some(({ source }) => source === PICTURE) && { inPicture: true }),
        ...(shown && { window: shown.window }),
      }
    }),
    Effect.catchTag("NotFound", () => Effect.succeed<Presence>({ isThere: false, matches: [] })),
  )
}

export const wait = Effect.fnUntraced(function* (
  send: Send,
  params: { readonly until: Condition; readonly timeoutMs: number; readonly read?: ReadOptions },
) {
  const { until, timeoutMs } = params
  const { window = {}, gone = false } = until
  const look =
    until.kind === "element"
      ? elementPresence(send, window, until.selector)
      : windowPresence(send, window, until.kind === "foreground")
  const end = (yield* Clock.currentTimeMillis) + timeoutMs
  const pause = yield* pacing
  for (;;) {
    // An app that is busy is often just what is being waited for. Any other error is an answer.
    const seen = yield* Effect.catchTag(look, "AppHung", Effect.succeed)
    const met = "isThere" in seen && seen.isThere === !gone
    if (!met && (yield* Clock.currentTimeMillis) < end) {
      yield* pause
      continue
    }
    if (!("isThere" in seen)) return yield* seen
    const { isThere: _isThere, ...found } = seen
    const reading =
      found.window && params.read && read(send, { ...params.read, window: { windowId: found.window.windowId } })
    const snapshot = reading && (yield* Effect.orElseSucceed(reading, () => undefined))
    const waited: Waited = { met, ...found, ...(snapshot && { snapshot }) }
    return waited
  }
})
