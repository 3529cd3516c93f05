import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidInput } from "../../domain/errors.ts"
import { LOG_PREFIX } from "../../domain/vimina/results.ts"
import { DesktopForOneCall } from "../../layers/desktop/DesktopLive.ts"
import { ObservationsOnDisk } from "../../layers/desktop/ObservationsOnDisk.ts"
import { readTextFile } from "../../layers/readTextFile.ts"
import type { Attachments } from "../../services/Attachments.ts"
import { Caller } from "../../services/Caller.ts"
import * as desktop from "../../tools/desktop/index.ts"
import { type GateServices, reportsFailure } from "../../tools/pipeline.ts"
import type { AnyTool } from "../../tools/Tool.ts"
import { ExitCode, setExitCode } from "./exitCodes.ts"
import { CommandServices } from "./services.ts"
import { Surroundings } from "./Surroundings.ts"

/** Room for the largest file that `filesystem_push` takes, as base64 in UTF-16. */
const MAX_INPUT_BYTES = 300_000_000

const readArguments = Effect.fnUntraced(function* (argument: string) {
  const json =
    argument === "-"
      ? yield* Effect.mapError(
          readTextFile("-", MAX_INPUT_BYTES, (yield* Surroundings).stdin),
          (problem) => new InvalidInput({ problem }),
        )
      : argument
  return yield* Effect.try({
    try: (): unknown => JSON.parse(json),
    // The parser's own message quotes the text, which may hold a password.
    catch: () =>
      new InvalidInput({ problem: "they are not JSON. If your shell drops the quotes, pass - and pipe them in." }),
  })
})

interface Options {
  readonly name: string
  readonly input: string
  readonly config: string | undefined
  readonly json: boolean
}

const runAndPrint = Effect.fnUntraced(function* <R>(tool: AnyTool<R>, options: Options) {
  const output: unknown = yield* tool.run(yield* readArguments(options.input))
  const savedImages = (tool.images?.(output) ?? []).map((image) => `Image: ${image.path}`)
  yield* Console.log(options.json ? JSON.stringify(output) : [tool.render(output), ...savedImages].join("\n"))
  if (reportsFailure(output)) yield* setExitCode(ExitCode.failed)
})

type DesktopServices = Layer.Success<typeof DesktopForOneCall | typeof ObservationsOnDisk>

const desktopTools: ReadonlyArray<AnyTool<GateServices | Attachments | DesktopServices>> = Object.values(desktop)

/** Loading code is most of a call's time, so a desktop tool that every config offers runs without the other toolsets. */
const findAndRun = Effect.fnUntraced(function* (options: Options) {
  const Desktop = Layer.provide(DesktopForOneCall, (yield* Surroundings).Transport)
  const desktopTool = desktopTools.find(({ name, enabled }) => name === options.name && !enabled)
  if (desktopTool)
    return yield* Effect.provide(runAndPrint(desktopTool, options), Layer.provideMerge(ObservationsOnDisk, Desktop))
  const [{ findTool }, { toolsetsOnDisk }] = yield* Effect.promise(() =>
    Promise.all([import("./findTool.ts"), import("../live.ts")]),
  )
  yield* Effect.provide(runAndPrint(yield* findTool(options.name), options), toolsetsOnDisk(Desktop))
})

export const callTool = Effect.fnUntraced(function* (options: Options) {
  yield* findAndRun(options).pipe(
    Effect.provide(CommandServices(options.config, undefined, (yield* Surroundings).Approval)),
    Effect.provideService(Caller, {
      conversation: `cli:${process.env.FARHAND_CONVERSATION ?? ""}`,
      readOnly: false,
      // A script's log comes with its result.
      progress: (message) => (message.startsWith(LOG_PREFIX) ? Effect.void : Console.error(message)),
    }),
  )
})
