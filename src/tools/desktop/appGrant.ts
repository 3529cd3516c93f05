import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Change } from "../../domain/Change.ts"
import { intBetween, withDefault } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { Unsupported } from "../../domain/desktop/errors.ts"
import { type App, appOf, MAX_GRANT_MINUTES, type Terms } from "../../domain/desktop/grants.ts"
import { cleanLabel, cleanPath, quotedLabel } from "../../domain/desktop/labels.ts"
import { BasedOn, type Observation } from "../../domain/desktop/Observation.ts"
import { fileNameOf } from "../../domain/desktop/windowRules.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { Caller } from "../../services/Caller.ts"
import { Grants } from "../../services/desktop/Grants.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"

const MAX_SHOWN_PATH = 500

const Output = Schema.Struct({
  ok: Schema.Literal(true),
  minutes: Schema.Int,
  realInput: Schema.Boolean,
  /** The grant that was given or, for 0 minutes, those that were ended. */
  grants: Schema.Array(Schema.String),
})
type Output = typeof Output.Type

const render = ({ minutes, realInput, grants }: Output) =>
  minutes === 0
    ? `Ended ${counted(grants.length, "grant")}.`
    : `Granted for ${counted(minutes, "minute")}, ${realInput ? "with" : "without"} real input. When the task is done, end it with minutes: 0.`

const changeOf = Effect.fnUntraced(function* ({ host, window }: Observation, app: App, { minutes, realInput }: Terms) {
  const { spansChats } = yield* Caller
  // That setting has already said yes to real input, and the question must not promise otherwise.
  const fallsBack = (yield* Settings).config.focusFallback === "allow"
  const name = cleanLabel(fileNameOf(app.program), 80)
  const manner = realInput
    ? "also with the real mouse and keyboard"
    : fallsBack
      ? "taking the focus if need be"
      : "but not with the real mouse and keyboard"
  return {
    machine: host.label,
    act: `work in ${name} for ${counted(minutes, "minute")} without asking again, ${manner}`,
    detail: [
      `Program: ${cleanPath(app.program, MAX_SHOWN_PATH)}${app.processId === undefined ? "" : `, process ${app.processId} only`}`,
      `This covers ${quotedLabel(window.title)} and its other windows, with all that they can open, save or send.`,
      spansChats
        ? "It holds for every chat that shares this connection to Farhand, and ends with the connection."
        : "It holds for this conversation only, and ends with it.",
    ].join("\n"),
    alwaysAsk: true,
  } satisfies Change
})

const unsupported = (why: string) => new Unsupported({ detail: `No grant can be given: ${why}` })

export const appGrant = changingTool({
  name: "app_grant",
  description:
    "Ask the user once for a task of several actions in one app, in place of a question for each. minutes 0 ends it.",
  input: Schema.Struct({
    basedOn: Schema.optionalKey(BasedOn),
    minutes: withDefault(intBetween(0, MAX_GRANT_MINUTES), 15, "How long."),
    realInput: withDefault(Schema.Boolean, false, "Also the real mouse and keyboard, which most apps need."),
  }),
  output: Output,
  render,
  audit: ({ grants, minutes, realInput }) => (minutes === 0 ? { ended: grants.join(" ") } : { minutes, realInput }),
  plan: Effect.fnUntraced(function* ({ basedOn, ...terms }) {
    const grants = yield* Grants
    const { recall } = yield* Observations
    const result = (ids: ReadonlyArray<string>): Output => ({ ok: true, ...terms, grants: ids })
    if (terms.minutes === 0) {
      // An observation that has grown old must not keep a grant alive: where the app cannot be told, all grants end.
      const cited = basedOn && (yield* Effect.orElseSucceed(recall(basedOn), () => undefined))?.cited
      return {
        change: undefined,
        run: Effect.map(grants.end(cited ? appOf(cited.host, cited.window) : undefined), result),
      }
    }

    if (!grants.lasting)
      return yield* unsupported("it would end with this command. Set autoApproveWindows in the config instead.")
    if ((yield* Caller).anonymous)
      return yield* unsupported("these calls name no conversation, so every user would share it. Provide a Caller.")
    if (!basedOn) return yield* new InvalidInput({ problem: "give the basedOn of a window of the app." })
    const { cited } = yield* recall(basedOn)
    const app = appOf(cited.host, cited.window)
    if (!app) return yield* unsupported("this window's program cannot be told. Each action will ask.")
    const grant = crypto.randomUUID()
    return {
      change: { ...(yield* changeOf(cited, app, terms)), grant },
      run: Effect.as(grants.give(grant, app, terms), result([grant])),
    }
  }),
})
