import type { WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"
import type { Node } from "./apps.ts"

export interface Window {
  readonly info: WindowInfo
  /** Its pixels are on the screen, unless another window covers them. */
  readonly viewable: boolean
  /** An app's own window, and no panel, desktop or the like. Known only under X11. */
  readonly isOrdinary?: boolean
  readonly answersPings: boolean
  /** The shadow that the app draws round itself: left, right, top, bottom. */
  readonly shadow: ReadonlyArray<number>
  /** Under Wayland, the object that it was made from. */
  readonly node?: Node
}

/** A window before its process and its dialogs have been looked up. */
export type Found = Omit<Window, "info"> & {
  readonly info: Omit<WindowInfo, "startedAt" | "executablePath" | "enabled" | "hung">
  readonly modal: boolean
}
