import { counted } from "../../../../../domain/counted.ts"
import { findingsOf } from "../../../../../domain/fleet/reports/runPhrases.ts"
import type { RunSummary } from "../../../../../domain/fleet/wire/run.ts"
import { shownCommand } from "../../../../../domain/fleet/wording.ts"
import { byId, el, updateRows } from "./dom.ts"
import { badge, facts, message, shapeOf, when } from "./parts.ts"
import { call } from "./session.ts"

const PAGE = 50
/** The most that the relay lists at once. Older runs are found by searching. */
const MOST_RUNS = 999

const search = byId<HTMLInputElement>("search")
let wanted = PAGE

export const wantOlderRuns = () => void (wanted = Math.min(wanted + PAGE, MOST_RUNS))

/** One more than is shown, which tells that there are older ones. */
export const fetchRuns = async () => {
  const query = new URLSearchParams({ limit: String(wanted + 1), search: search.value })
  return (await call<{ tasks: ReadonlyArray<RunSummary> }>(`v1/tasks?${query}`)).tasks
}

const runRow = (run: RunSummary, current: string | undefined) => {
  const details = facts(
    run.project?.name,
    when(run.created_at),
    counted(run.leases.length, "machine"),
    shapeOf(run),
    ...findingsOf(run),
    run.cancelled && "cancelled",
  )
  const row = el("a", "row", el("code", "", shownCommand(run)), badge(run.status, run.reason), details)
  return Object.assign(row, { href: `#${run.task_id}`, ariaCurrent: run.task_id === current ? "true" : null })
}

export const showRuns = (runs: ReadonlyArray<RunSummary>, current: string | undefined) => {
  const rows = new Map<string, HTMLElement>(runs.slice(0, wanted).map((run) => [run.task_id, runRow(run, current)]))
  if (runs.length === 0 && search.value) rows.set(" none found", message("No run matches."))
  else if (runs.length === 0) rows.set(" none", message("No run yet. Start one with: farhand run -- npm test"))
  else if (runs.length > MOST_RUNS) rows.set(" more", message("Search to find older runs."))
  updateRows(byId("runs"), rows)
  byId("older").hidden = runs.length <= wanted || wanted === MOST_RUNS
}
