import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { counted } from "../../domain/counted.ts"
import { ApprovalUnavailable, InvalidInput } from "../../domain/errors.ts"
import { ScriptFailed } from "../../domain/vimina/errors.ts"
import { LOG_PREFIX } from "../../domain/vimina/results.ts"
import { LIMITS } from "../../domain/vimina/vma/limits.ts"
import { parseScript } from "../../domain/vimina/vma/parse.ts"
import { readTextFile } from "../../layers/readTextFile.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { Caller } from "../../services/Caller.ts"
import { viminaRunVma } from "../../tools/vimina/runVma.ts"
import { ToolsetsLive } from "../live.ts"
import { CommandServices } from "./services.ts"

interface Options {
  readonly file: string
  readonly host: string | undefined
  readonly check: boolean
  readonly yes: boolean
  readonly config: string | undefined
  readonly json: boolean
}

// Room for the longest script in UTF-16, or in Chinese.
const readScript = (file: string) =>
  Effect.mapError(readTextFile(file, 3 * LIMITS.sourceLength), (problem) => new InvalidInput({ problem }))

const noTerminal = new ApprovalUnavailable({ reason: "there is no terminal. Run it in one, or pass --yes." })

/** `--yes` answers for the script alone. A question that comes up on its way, such as a new host key, is still asked. */
const approvalOf = (yes: boolean) =>
  Layer.effect(
    ApprovalGate,
    Effect.map(ApprovalGate, (gate) =>
      ApprovalGate.of({
        ask: (change) => {
          if (!change.declared) return gate.ask(change)
          return yes ? Effect.void : Effect.catchTag(gate.ask(change), "ApprovalUnavailable", () => noTerminal)
        },
      }),
    ),
  )

const run = Effect.fnUntraced(function* (script: string, { host, json }: Options) {
  const report = yield* viminaRunVma.run({ script, ...(host !== undefined && { host }) }).pipe(
    // The log is already on the terminal.
    Effect.catchTag("ScriptFailed", (error) => Effect.fail(json ? error : new ScriptFailed({ ...error, log: [] }))),
  )
  if (json) return yield* Console.log(JSON.stringify(report))
  for (const warning of report.warnings) yield* Console.error(warning)
})

export const runVma = (options: Options) =>
  Effect.gen(function* () {
    const { file, json } = options
    const script = yield* readScript(file)
    if (script.trim() === "") return yield* new InvalidInput({ problem: `${file} is empty.` })
    if (options.check) {
      const { totalLines, warnings } = yield* Effect.fromResult(parseScript(script))
      if (json) return yield* Console.log(JSON.stringify({ ok: true, totalLines, warnings }))
      for (const warning of warnings) yield* Console.error(warning)
      return yield* Console.log(
        `${file}: ${counted(totalLines, "line")}, ${warnings.length > 0 ? counted(warnings.length, "warning") : "no syntax errors"}.`,
      )
    }
    const progress = (message: string) =>
      message.startsWith(LOG_PREFIX) && !json ? Console.log(message.slice(LOG_PREFIX.length)) : Console.error(message)
    const services = Layer.provideMerge(ToolsetsLive, CommandServices(options.config))
    yield* run(script, options).pipe(
      Effect.provide(Layer.provideMerge(approvalOf(options.yes), services)),
      Effect.provideService(Caller, { conversation: "cli:vma", readOnly: false, progress }),
    )
  })
