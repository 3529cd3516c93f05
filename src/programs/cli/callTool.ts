import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidInput } from "../../domain/errors.ts"
import { LOG_PREFIX } from "../../domain/vimina/results.ts"
import { readTextFile } from "../../layers/readTextFile.ts"
import { Caller } from "../../services/Caller.ts"
import { reportsFailure } from "../../tools/pipeline.ts"
import { ToolsetsOnDisk } from "../live.ts"
import { ExitCode, setExitCode } from "./exitCodes.ts"
import { findTool } from "./findTool.ts"
import { CommandServices } from "./services.ts"

/** Room for the largest file that `filesystem_push` takes, as base64 in UTF-16. */
const MAX_INPUT_BYTES = 300_000_000

const readArguments = Effect.fnUntraced(function* (argument: string) {
  const json =
    argument === "-"
      ? yield* Effect.mapError(readTextFile("-", MAX_INPUT_BYTES), (problem) => new InvalidInput({ problem }))
      : argument
  return yield* Effect.try({
    try: (): unknown => JSON.parse(json),
    // The parser's own message quotes the text, which may hold a password.
    catch: () =>
      new InvalidInput({ problem: "they are not JSON. If your shell drops the quotes, pass - and pipe them in." }),
  })
})

export const callTool = (options: { name: string; input: string; config: string | undefined; json: boolean }) =>
  Effect.gen(function* () {
    const tool = yield* findTool(options.name)
    const output: unknown = yield* tool.run(yield* readArguments(options.input))
    const savedImages = (tool.images?.(output) ?? []).map((image) => `Image: ${image.path}`)
    yield* Console.log(options.json ? JSON.stringify(output) : [tool.render(output), ...savedImages].join("\n"))
    if (reportsFailure(output)) yield* setExitCode(ExitCode.failed)
  }).pipe(
    Effect.provide(Layer.provideMerge(ToolsetsOnDisk, CommandServices(options.config))),
    Effect.provideService(Caller, {
      conversation: `cli:${process.env.FARHAND_CONVERSATION ?? ""}`,
      readOnly: false,
      // A script's log comes with its result.
      progress: (message) => (message.startsWith(LOG_PREFIX) ? Effect.void : Console.error(message)),
    }),
  )
