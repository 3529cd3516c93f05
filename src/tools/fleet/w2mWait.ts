import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../domain/config/fields.ts"
import { readingTool } from "../Tool.ts"
import { auditOutcome, renderOutcome, RunOutcome, TaskId } from "./run/outcome.ts"
import { waitForVerdict } from "./run/waiting.ts"

export const w2mWait = readingTool({
  name: "w2m_wait",
  description:
    "Wait for a run's verdict: consistent or divergent-platform (both pass), divergent, partial, failed or unverifiable. " +
    "Shows the output, diffs and failing tests.",
  input: Schema.Struct({
    task_id: TaskId,
    wait_ms: withDefault(intBetween(0, 600_000), 120_000, "The run goes on when this is over."),
    poll_ms: optional(intBetween(25, 30_000), "Unused: the verdict is pushed."),
  }),
  output: RunOutcome,
  render: renderOutcome,
  audit: auditOutcome,
  read: ({ task_id, wait_ms }) => waitForVerdict(task_id, { waitMs: wait_ms }),
})
