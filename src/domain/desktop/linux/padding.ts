/** Where a GTK 4 widget really is. Its place leaves out the padding of all that hold it, which only their sizes hint at. */
import type { Point, Rect } from "../protocol/shapes.ts"

export interface Holder {
  readonly rect: Rect
  readonly children: ReadonlyArray<Rect>
  readonly isList: boolean
}

/** More than this on each side is unused space. */
const MAX_PADDING = 50
/** Themes pad a list by no more. The room after its last row says nothing. */
const MAX_LIST_PADDING = 9
/** How much of a holder's spare room lies before its children. */
export const ON_ONE_SIDE = { atWorst: 1, likely: 0.75 }

const AXES = [
  ["x", "width"],
  ["y", "height"],
] as const

/** For each axis, the least and the most padding that a holder may have before its children. */
const paddingOf = ({ rect, children, isList }: Holder, scale: number, onOneSide: number) => {
  const placed = children.filter(({ width }) => width > 0)
  const [across = 0, down = 0] = AXES.map(([start, size]) => {
    // The children's margins are in their places, and are taken to be the same on both sides.
    const before = Math.max(0, Math.min(...placed.map((child) => child[start])) - rect[start])
    const after = rect[start] + rect[size] - Math.max(...placed.map((child) => child[start] + child[size]))
    const half = (after - before) / 2
    return half > 0 && half <= MAX_PADDING * scale ? half : 0
  })
  // Space that is merely unused would hardly be the same both ways.
  const isEven = across > 0 && across === down
  return [across, down].map((half, axis) =>
    isEven
      ? { least: half, most: half }
      : { least: 0, most: isList && axis === 1 ? MAX_LIST_PADDING * scale : onOneSide * 2 * half },
  )
}

/** How far right of and below its told place a widget may be. */
export const doubtOf = (holders: ReadonlyArray<Holder>, scale: number, onOneSide: number) => {
  const paddings = holders.map((holder) => paddingOf(holder, scale, onOneSide))
  const total = (bound: "least" | "most"): Point => {
    const [x = 0, y = 0] = AXES.map((_, axis) => paddings.reduce((sum, each) => sum + each[axis]![bound], 0))
    return { x, y }
  }
  return { least: total("least"), most: total("most") }
}

/** A point that is inside `told` however far off that is. Undefined if it is too small for that. */
export const surePointIn = (told: Rect, { least, most }: ReturnType<typeof doubtOf>): Point | undefined => {
  const [x, y] = AXES.map(([start, size]) => {
    const [from, to] = [told[start] + most[start], told[start] + told[size] + least[start]]
    return to - from >= 2 ? Math.floor((from + to) / 2) : undefined
  })
  return x === undefined || y === undefined ? undefined : { x, y }
}
