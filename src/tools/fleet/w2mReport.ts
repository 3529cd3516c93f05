import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withDefault } from "../../domain/config/fields.ts"
import { passes, Report, RunStatus } from "../../domain/fleet/Report.ts"
import { htmlReport } from "../../domain/fleet/reports/html.ts"
import { junitReport } from "../../domain/fleet/reports/junitXml.ts"
import { markdownReport } from "../../domain/fleet/reports/markdown.ts"
import { shortened } from "../../domain/shortened.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Attachments } from "../../services/Attachments.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { readingTool } from "../Tool.ts"
import { FetchedFile, fetchArtifacts, fetchedLine } from "./run/artifacts.ts"
import { TaskId } from "./run/outcome.ts"

const SHOWN_CHARACTERS = 40_000

const Format = Schema.Literals(["md", "json", "junit", "html"])
export type ReportFormat = typeof Format.Type

const formats = {
  md: { extension: "md", write: markdownReport },
  json: { extension: "json", write: (report: Report) => `${JSON.stringify(report, null, 2)}\n` },
  junit: { extension: "xml", write: junitReport },
  html: { extension: "html", write: htmlReport },
}

export const w2mReport = readingTool({
  name: "w2m_report",
  description:
    "A run's full report, also saved as a file: Markdown, JSON, merged JUnit, or an HTML page with a side-by-side diff.",
  input: Schema.Struct({ task_id: TaskId, format: withDefault(Format, "md", "junit and html are only saved.") }),
  output: Schema.Struct({
    /** True only for a verdict that passes. */
    ok: Schema.Boolean,
    task_id: Schema.String,
    state: RunStatus,
    format: Format,
    report: Schema.Union([Schema.String, Report]),
    bytes: Schema.Int,
    path: Schema.String,
    files: Schema.Array(FetchedFile),
  }),
  render: ({ state, format, report, path, files }) => {
    const text =
      format === "md" || format === "json" ? [typeof report === "string" ? report : JSON.stringify(report)] : []
    const body = shortened([...text, ...files.map(fetchedLine)].join("\n"), SHOWN_CHARACTERS)
    return `${state === "pending" ? "No verdict yet" : `Verdict: ${state}`}. The report is at ${path}${body && `\n${untrusted(body)}`}`
  },
  audit: ({ task_id, state }) => ({ task_id, state }),
  read: Effect.fnUntraced(function* ({ task_id, format }) {
    const report = yield* (yield* RelayClient).report(task_id)
    const { extension, write } = formats[format]
    const text = write(report)
    const { path, bytes } = yield* (yield* Attachments).saveFile(
      `${task_id}.${extension}`,
      new TextEncoder().encode(text),
    )
    const files = yield* fetchArtifacts(report)
    return {
      ok: passes(report.status),
      task_id,
      state: report.status,
      format,
      report: format === "json" ? report : text,
      bytes,
      path,
      files,
    }
  }),
})
