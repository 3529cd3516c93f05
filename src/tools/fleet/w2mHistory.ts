import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../domain/config/fields.ts"
import { RunStatus } from "../../domain/fleet/Report.ts"
import { verdictName } from "../../domain/fleet/reports/phrases.ts"
import { findingsOf } from "../../domain/fleet/reports/runPhrases.ts"
import { Id } from "../../domain/fleet/wire/basics.ts"
import { RunSummary } from "../../domain/fleet/wire/run.ts"
import { listed, shownCommand } from "../../domain/fleet/wording.ts"
import { redactArgv } from "../../domain/secrets/redact.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { readingTool } from "../Tool.ts"

const runLine = (run: RunSummary, project: string | undefined) =>
  `${run.task_id} ${run.created_at.slice(0, 19)}Z ${[verdictName(run), ...findingsOf(run)].join(", ")} on ${listed(run.machine_names, 4)}${project ? `, in ${project}` : ""}: ` +
  shownCommand(run).slice(0, 120).toWellFormed()

/** Projects are named only when there are several. */
export const runLines = (runs: ReadonlyArray<RunSummary>) => {
  const several = new Set(runs.flatMap(({ project }) => project?.name ?? [])).size > 1
  return runs.map((run) => runLine(run, several ? run.project?.name : undefined)).join("\n")
}

export const w2mHistory = readingTool({
  name: "w2m_history",
  description: "List earlier and running fleet runs with their verdicts, newest first.",
  input: Schema.Struct({
    limit: withDefault(intBetween(1, 200), 20, "How many."),
    status: optional(RunStatus, "Only runs with this verdict."),
    before: optional(Id, "Only runs older than this task_id."),
  }),
  output: Schema.Struct({ ok: Schema.Boolean, count: Schema.Int, tasks: Schema.Array(RunSummary) }),
  render: ({ tasks }) => (tasks.length === 0 ? "No runs." : untrusted(runLines(tasks))),
  read: Effect.fnUntraced(function* (query) {
    const runs = yield* (yield* RelayClient).history(query)
    return {
      ok: true,
      count: runs.length,
      tasks: runs.map((run) => ({ ...run, command_argv: redactArgv(run.command_argv) })),
    }
  }),
})
