import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withDefault } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { quoted } from "../../domain/desktop/labels.ts"
import { lines, renderReading, windowLine } from "../../domain/desktop/rendering.ts"
import { Reading, shownPath, shownWindow, Window } from "../../domain/desktop/results.ts"
import { launchEntries } from "../../domain/desktop/recording/entries.ts"
import { listingOf } from "../../domain/desktop/rules/paging.ts"
import { isDocumentWithText } from "../../domain/desktop/rules/typing.ts"
import { restoreSecrets } from "../../domain/secrets/restore.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Caller } from "../../services/Caller.ts"
import { record } from "../../services/desktop/Recorder.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"
import { changeOn } from "./changeOn.ts"
import { observe, readOptions } from "./observe.ts"

const WINDOW_WAIT_MS = 6000

const Output = Schema.Struct({
  /** False when the program ended with an error before it showed a window. */
  ok: Schema.Boolean,
  processId: Schema.NullOr(Schema.Int),
  executablePath: Schema.NullOr(Schema.String),
  reused: Schema.Boolean,
  exitCode: Schema.optionalKey(Schema.Int),
  window: Schema.optionalKey(Window),
  observationId: Schema.optionalKey(Schema.String),
  reading: Schema.optionalKey(Reading),
  /** Its window came with a document that has text, as when Notepad reopens its unsaved tabs. */
  hasText: Schema.optionalKey(Schema.Boolean),
})

const render = ({ processId, reused, exitCode, window, reading, hasText }: typeof Output.Type) => {
  if (window) {
    const headline =
      exitCode === undefined
        ? reused && "The app showed a window that it already had, which may hold the user's work."
        : `The program ended with exit code ${exitCode} and showed no new window. This one of the same program was already in front, and may hold the user's work.`
    const warning =
      hasText && "It came with a document that has text, which may be the user's work. Read it before you type."
    return lines(headline, warning, reading ? renderReading(reading) : untrusted(windowLine(window)))
  }
  if (exitCode !== undefined) return `The program ended with exit code ${exitCode} and showed no window.`
  return `Started${
    processId === null ? "" : ` as process ${processId}`
  }, but no window has appeared yet. Use wait_for; do not start it again.`
}

export const appLaunch = changingTool({
  name: "app_launch",
  description: "Start an app and return its window, already read.",
  input: Schema.Struct({
    ...hostFields,
    name: Schema.NonEmptyString.annotate({
      description: "A name in the app menu, a program on the search path, or a full path.",
    }),
    args: withDefault(Schema.Array(Schema.String), [], "Each arrives as one argument; add no quotes."),
  }),
  output: Output,
  render,
  audit: ({ processId, executablePath, window, exitCode }) => ({
    processId,
    executablePath,
    windowId: window?.windowId,
    exitCode,
  }),
  plan: Effect.fnUntraced(function* ({ name, args, ...choice }) {
    const { config } = yield* Settings
    yield* Effect.fromResult(restoreSecrets(args.join("\n"), ""))
    const host = yield* resolveHost(choice)
    const run = Effect.gen(function* () {
      const { conversation } = yield* Caller
      const params = { name, args, conversation, waitMs: WINDOW_WAIT_MS, list: listingOf(readOptions(config)) }
      const { snapshot, window, ...result } = (yield* request(host, "launch", params, { waitsMs: WINDOW_WAIT_MS }))
        .result
      const reading = snapshot && (yield* observe(host, snapshot)).reading
      if (!result.exitCode) yield* record(host, launchEntries(name, args, window))
      return {
        ok: !result.exitCode,
        ...result,
        executablePath: shownPath(result.executablePath),
        ...(window && { window: shownWindow(window, config.maxTextLength) }),
        ...(reading && { observationId: reading.observationId, reading }),
        ...(snapshot?.elements.some(isDocumentWithText) && { hasText: true }),
      }
    })
    const words = `start ${quoted(name)}${args.length > 0 ? ` with ${counted(args.length, "argument")}` : ""}`
    return { change: changeOn(host, words, args.map(quoted).join("\n")), run }
  }),
})
