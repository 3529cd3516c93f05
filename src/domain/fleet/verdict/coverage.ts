import type { Task } from "../wire/task.ts"
import type { Ran } from "./executions.ts"

/** The slices or items of a split that do not have exactly one result. */
export const withoutOneResult = (task: Task, executions: ReadonlyArray<Ran>): Array<string> => {
  if (task.mode !== "split") return []
  const queue = task.split === "queue"
  const wanted = queue ? (task.items ?? []) : Array.from({ length: task.index_total }, (_, index) => `slice ${index}`)
  const done = executions.flatMap(({ lease }) => (queue ? (lease.items ?? []) : [`slice ${lease.index}`]))
  const balance = new Map<string, number>()
  for (const unit of wanted) balance.set(unit, (balance.get(unit) ?? 0) + 1)
  for (const unit of done) balance.set(unit, (balance.get(unit) ?? 0) - 1)
  return [...balance].filter(([, owed]) => owed !== 0).map(([unit]) => unit)
}

/** Whether a runner that takes a path for a glob or a regular expression may miss the file of this name. */
export const readsAsPattern = (item: string): boolean => /[*?[\]{}()|^$+\\]|^[!#-]/.test(item)
