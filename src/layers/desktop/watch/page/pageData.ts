/** What the watch page is sent. */
import type { Rect } from "../../../../domain/desktop/protocol/shapes.ts"
import type { WatchedAction } from "../../../../domain/desktop/watching.ts"

export interface ShownAction extends WatchedAction {
  readonly conversation: string
  readonly at: number
}

export type PageEvent =
  | { readonly type: "state"; readonly machine: string; readonly stopped: boolean }
  | { readonly type: "action"; readonly action: ShownAction }

export interface Patch {
  readonly x: number
  readonly y: number
  /** A PNG in base64. */
  readonly png: string
}

/** The parts of the picture that have changed since the version that the page has. */
export interface ScreenUpdate {
  readonly version: number
  /** The part of the screen that the picture shows, and the picture's own size. */
  readonly rect: Rect
  readonly width: number
  readonly height: number
  readonly patches: ReadonlyArray<Patch>
}

/** With neither, nothing has changed for a while. */
export interface ScreenReply {
  readonly update?: ScreenUpdate
  readonly problem?: string
}
