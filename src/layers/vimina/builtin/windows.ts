import * as Effect from "effect/Effect"
import { NotFound } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { cleanLabel, quoted } from "../../../domain/desktop/labels.ts"
import type { ExpectedWindow, WindowInfo, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { fileNameOf } from "../../../domain/desktop/windowRules.ts"
import type { Desktop } from "../../../services/desktop/Desktop.ts"

/** Part of a title, `hwnd:NUMBER`, or nothing for the window in front. */
export const windowRef = (title: string | undefined): WindowRef => {
  const text = title?.trim() ?? ""
  const handle = /^hwnd:\s*(\d+)$/i.exec(text)?.[1]
  if (handle !== undefined) return { windowId: Number(handle) }
  return text === "" ? {} : { title: text }
}

/** The window wherever it now is and whatever its size. */
export const anywhere = ({ rect: _rect, ...window }: WindowInfo): ExpectedWindow => window

/** Wayland tells of no pointer, but there the windows themselves say which is active. */
export const foregroundOf = ({ request }: Desktop["Service"], host: Host) =>
  request(host, "pointer", {}).pipe(
    Effect.map(({ result }) => result.foreground),
    Effect.catchTag("Unsupported", () => Effect.map(request(host, "window", { window: {} }), ({ result }) => result)),
    Effect.catchTag(["NotFound", "Ambiguous"], () => Effect.undefined),
  )

export const noFocus = Effect.suspend(() => new NotFound({ reason: "window", detail: "the keyboard focus" }))

export const isChromium = ({ className }: WindowInfo): boolean => className.startsWith("Chrome_")

export const exeOf = ({ executablePath }: WindowInfo): string =>
  cleanLabel(fileNameOf(executablePath ?? "an unknown program"), 80)

export const windowWords = (window: WindowInfo | undefined): string =>
  window ? `${quoted(cleanLabel(window.title, 80))} (${exeOf(window)})` : "no window"
