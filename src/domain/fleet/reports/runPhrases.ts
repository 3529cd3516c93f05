// What the command line and the relay's page say alike of a run. The page imports it, so it needs nothing of Node.
import { counted } from "../../counted.ts"
import type { Progress } from "../wire/events.ts"
import type { RunSummary } from "../wire/run.ts"

/** "1 new failure", "2 old failures", "1 flaky". */
export const findingsOf = ({ failures, flaky }: Pick<RunSummary, "failures" | "flaky">): Array<string> => [
  ...(failures?.new ? [counted(failures.new, "new failure")] : []),
  ...(failures?.old ? [counted(failures.old, "old failure")] : []),
  ...(flaky ? [`${flaky} flaky`] : []),
]

const roughly = (ms: number) => {
  const seconds = Math.max(1, Math.round(ms / 1000))
  if (seconds < 100) return `${seconds} s`
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`
}

export const progressText = ({ unit, done, total, failed, elapsed_ms, left_ms }: Progress): string =>
  [
    `${done} of ${counted(total, unit)} done after ${roughly(elapsed_ms)}`,
    ...(failed > 0 ? [`${counted(failed, "failure")} so far`] : []),
    ...(left_ms === null ? [] : [`about ${roughly(left_ms)} left`]),
  ].join(", ")
