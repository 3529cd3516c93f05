/** What is asked of a picture, and what is found in it. Boxes count from the picture's top left corner. */
import type { Rect } from "../protocol/shapes.ts"

/** A taller field holds several lines. */
export const TALLEST_LINE = 48

export interface ScanRequest {
  readonly png: Uint8Array
  /** Only what lies in one of these is read. */
  readonly areas: ReadonlyArray<Rect>
  /** Parts of them that are described already, or that show another window. */
  readonly masks: ReadonlyArray<Rect>
}

export interface Line {
  readonly text: string
  readonly rect: Rect
  /** It has a frame of its own, as on a button or a column's header. */
  readonly isFramed?: true
}

export interface Tick {
  readonly rect: Rect
  readonly round: boolean
  readonly checked: boolean
}

export interface Scan {
  readonly lines: ReadonlyArray<Line>
  /** Tick boxes and radio buttons, without their labels. */
  readonly ticks: ReadonlyArray<Tick>
  /** Boxes that look like text fields. */
  readonly fields: ReadonlyArray<Rect>
  /** See `tilesOf`. */
  readonly tiles: string
  /** Time ran out before every line was read. */
  readonly cut: boolean
}
