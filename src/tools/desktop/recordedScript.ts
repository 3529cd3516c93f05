import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { shownEntry } from "../../domain/desktop/recording/entries.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Recorder } from "../../services/desktop/Recorder.ts"
import { readingTool } from "../Tool.ts"
import { resolveHost } from "./request.ts"

const Names = Schema.Array(Schema.String)

const Output = Schema.Struct({
  ok: Schema.Literal(true),
  machine: Schema.optionalKey(Schema.String),
  /** Empty when nothing was done. */
  script: Schema.String,
  steps: Schema.Int,
  parameters: Names,
  newSecrets: Names,
  unseen: Names,
  notRecorded: Names,
  /** The script ends in a press, and does not check what came of it. */
  unchecked: Schema.optionalKey(Schema.Literal(true)),
})

const render = ({ machine, script, parameters, newSecrets, unseen, notRecorded, unchecked }: typeof Output.Type) =>
  script === ""
    ? "Nothing is recorded yet. Do the job once with the desktop tools, then call this again."
    : lines(
        `What was done on ${machine}. It has not been run; delete any step that was only a try.`,
        untrusted(script.trimEnd()),
        notRecorded.length > 0 &&
          `${counted(notRecorded.length, "step")} could NOT be recorded. The script will not start until each notRecorded line is replaced or deleted. Tell the user.`,
        unchecked &&
          "Nothing checks that the last press worked, so a record that the app refuses would count as done. End the script with expectText or another check.",
        newSecrets.length > 0 &&
          `Passwords were left out. The user must add these under \`secrets\` in the config: ${newSecrets.join(", ")}.`,
        unseen.length > 0 &&
          `The app never showed the text of ${unseen.join(", ")}, so it was left out. If it is a password, put secret("name") in its place; if not, give the param a value.`,
        `Save it as job.vma. The user runs it with: farhand vma job.vma${parameters.length > 0 ? " --csv rows.csv (a column for each param), or --var NAME=TEXT" : ""}`,
      )

/** A web page, or any slow app, answers after the press has returned. A text that repeats the record is that answer. */
const lateAnswer = Effect.fnUntraced(
  function* (
    host: Host,
    { windowId, entered }: { readonly windowId: number; readonly entered: ReadonlyArray<string> },
  ) {
    const { elements } = yield* (yield* Desktop).read(host, { window: { windowId }, search: { controlType: "Text" } })
    // A text that is only the value may be the inside of its field.
    return shownEntry(
      elements,
      ({ name }) => !entered.some((value) => name.includes(value) && !value.includes(name.trim())),
    )
  },
  Effect.orElseSucceed(() => []),
)

export const recordedScript = readingTool({
  name: "recorded_script",
  description: "This conversation's actions as a VMA script, to repeat them without a model.",
  input: Schema.Struct({
    host: optional(Schema.String, "Default: the last one used."),
    clear: optional(Schema.Boolean, "Then record anew."),
  }),
  output: Output,
  render,
  audit: ({ steps, notRecorded }) => ({ steps, notRecorded: notRecorded.length }),
  read: Effect.fnUntraced(function* ({ host: name, clear }) {
    const recorder = yield* Recorder
    const wanted = name ? yield* resolveHost({ host: name }) : undefined
    // The process engine has a host of its own, with the same name.
    const recording = (yield* recorder.recordings).findLast(({ host }) => !wanted || host.name === wanted.name)
    const { scriptOf, unanswered } = yield* Effect.promise(() => import("../../domain/desktop/recording/script.ts"))
    const recorded = recording?.entries ?? []
    const open = unanswered(recorded)
    const answer = recording && open ? yield* lateAnswer(recording.host, open) : []
    if (recording && clear) yield* recorder.forget(recording.host)
    return {
      ok: true as const,
      ...(recording && { machine: recording.host.label }),
      ...scriptOf([...recorded, ...answer]),
      ...(open && answer.length === 0 && { unchecked: true as const }),
    }
  }),
})
