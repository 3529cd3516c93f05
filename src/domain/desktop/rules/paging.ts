import type { Listing } from "../protocol/looks.ts"
import type { ReadOptions } from "../steps.ts"
import { searchFilter } from "./selectors.ts"
import { guardsOf } from "./staleness.ts"

/** The range of a window's elements that makes one page of a read. */
export const listingOf = (options: ReadOptions): Listing => {
  const {
    offset = 0,
    maxElements = 500,
    maxDepth = 32,
    maxValueLength = 1000,
    root,
    search,
    pixels,
    keepFrame,
  } = options
  return {
    skip: offset,
    take: maxElements,
    maxDepth,
    maxValueLength,
    root: root && guardsOf(root)[0]?.facts,
    filter: search && searchFilter(search),
    pixels,
    keepFrame,
  }
}

/** For another window than the one that the options were made for. */
export const firstPage = ({ root: _root, search: _search, offset: _offset, ...options }: ReadOptions): Listing =>
  listingOf(options)
