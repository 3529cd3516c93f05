import type { Selector } from "./protocol/shapes.ts"

const FIELDS = ["controlType", "name", "automationId", "value"] as const

/** The helper's rule: any case; whole text for a target, and part of all but `controlType` for a search. */
export const selects = (selector: Selector, element: Selector, extent: "whole" | "part"): boolean =>
  FIELDS.every((field) => {
    const wanted = selector[field]?.toLowerCase()
    const actual = element[field]?.toLowerCase() ?? ""
    return wanted === undefined || (extent === "part" && field !== "controlType" ? actual.includes(wanted) : actual === wanted)
  })
