import type { Selector } from "./protocol/shapes.ts"

const FIELDS = ["controlType", "name", "automationId", "value"] as const

/** A label's colon and a command's ellipsis are not part of what people call it. */
const bare = (name: string) => name.trim().replace(/(?<![:.…： ])[:.…： ]+$/, "") || name

/** The helper's rule: any case; whole text for a target, and part of all but `controlType` for a search. */
export const selects = (selector: Selector, element: Selector, extent: "whole" | "part"): boolean =>
  FIELDS.every((field) => {
    const wanted = selector[field]?.toLowerCase()
    const actual = element[field]?.toLowerCase() ?? ""
    if (wanted === undefined) return true
    if (extent === "part" && field !== "controlType") return actual.includes(wanted)
    return field === "name" ? bare(actual) === bare(wanted) : actual === wanted
  })
