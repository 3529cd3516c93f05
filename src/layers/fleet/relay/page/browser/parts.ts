import { counted } from "../../../../../domain/counted.ts"
import type { RunSummary } from "../../../../../domain/fleet/wire/run.ts"
import { type Child, el } from "./dom.ts"

const TONES = {
  good: ["consistent", "divergent-platform", "ok", "online"],
  bad: ["failed", "divergent"],
  warn: ["partial", "unverifiable", "refused", "lost"],
  busy: ["running", "waiting"],
}
const WORDS: Readonly<Record<string, string>> = { pending: "running", offered: "waiting", expired: "lost" }

export const badge = (state: string, reason?: string | null) => {
  const word = WORDS[state] ?? state
  const [tone = ""] = Object.entries(TONES).find(([, words]) => words.includes(word)) ?? []
  return el("span", `badge ${tone}`, reason ? `${word}: ${reason}` : word)
}

export const facts = (...parts: ReadonlyArray<string | false | null | undefined>) =>
  el("div", "soft", parts.filter(Boolean).join(" \u00b7 "))

export const message = (...text: ReadonlyArray<Child>) => el("p", "pad soft", ...text)

export const when = (time: string) =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" })

export const shapeOf = ({ split, index_total }: RunSummary) =>
  split === "queue" ? `queue of ${counted(index_total, "item")}` : split && counted(index_total, "slice")
