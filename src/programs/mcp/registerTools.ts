import * as McpSchema from "effect/ai/McpSchema"
import * as McpServer from "effect/ai/McpServer"
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { Attachments } from "../../services/Attachments.ts"
import { Caller } from "../../services/Caller.ts"
import { Settings } from "../../services/Settings.ts"
import { type CatalogTool, toolsOf, type ToolServices } from "../../tools/catalog.ts"
import { shownSchema } from "../../tools/jsonSchema.ts"
import { reportsFailure } from "../../tools/pipeline.ts"
import { failureText } from "../failureText.ts"
import { withShortBasedOn, withShortCitations } from "../shortCitations.ts"
import { variableAdvice } from "./clientAdvice.ts"
import { makeCallsWithForms, type Request } from "./Forms.ts"

/** Clients give up on a call after 60 seconds, and cancel it. */
const PATIENCE_MS = 50_000

const progressReporter = (server: McpServer.McpServer["Service"], request: () => Request) => {
  let progress = 0
  return (message: string) => {
    const { requestMetadata } = Context.get(request(), McpSchema.McpRequestContext)
    const progressToken = Predicate.hasProperty(requestMetadata, "progressToken") && requestMetadata.progressToken
    return typeof progressToken === "string" || typeof progressToken === "number"
      ? server.notifications["notifications/progress"]({ progressToken, progress: ++progress, message }).pipe(
          Effect.provideContext(request()),
          Effect.ignore,
        )
      : Effect.void
  }
}

/** The result is the rendering alone: clients put `structuredContent` before the model in its place, at several times the size. */
const callTool = Effect.fnUntraced(
  function* (tool: CatalogTool, input: unknown, brief: boolean) {
    const output: unknown = yield* tool.run(input ?? {})
    const attachments = yield* Attachments
    const images = yield* Effect.forEach(tool.images?.(output) ?? [], (image) =>
      Effect.map(attachments.read(image), (data) => ({ type: "image" as const, mimeType: image.mediaType, data })),
    )
    const text = tool.render(output)
    const content = [{ type: "text" as const, text: brief ? withShortCitations(text) : text }, ...images]
    return new McpSchema.CallToolResult({ isError: reportsFailure(output), content })
  },
  Effect.catchCause(
    Effect.fnUntraced(function* (cause) {
      const error = Option.getOrUndefined(Cause.findErrorOption(cause))
      const text = failureText(cause) + (error ? yield* variableAdvice(error) : "")
      return new McpSchema.CallToolResult({ isError: true, content: [{ type: "text", text }] })
    }),
  ),
)

const definitionOf = ({ name, description, input, changes }: CatalogTool, brief: boolean) => {
  const schema = brief ? withShortBasedOn(shownSchema(input)) : shownSchema(input)
  return Object.assign(new McpSchema.Tool({ name, description, inputSchema: { ...schema, type: "object" } }), {
    // The constructor would write out the hints that are at their defaults. A client may go by these two to ask its user.
    annotations: changes ? { readOnlyHint: false, destructiveHint: true } : { readOnlyHint: true },
  })
}

export const registerTools = Effect.fnUntraced(function* (brief: boolean) {
  const server = yield* McpServer.McpServer
  const services = yield* Effect.context<ToolServices | Attachments>()
  const conversation = `mcp:${crypto.randomUUID()}`
  const { config } = yield* Settings
  const withForms = yield* makeCallsWithForms
  for (const tool of toolsOf(config, config.toolsets)) {
    yield* server.addTool({
      tool: definitionOf(tool, brief),
      annotations: Context.empty(),
      handle: (input: unknown) =>
        withForms([tool.name, input], (request) =>
          Effect.flatMap(Clock.currentTimeMillis, (now) => {
            const caller = {
              conversation,
              readOnly: false,
              spansChats: true,
              answerBy: now + PATIENCE_MS,
              progress: progressReporter(server, request),
            } as const
            return callTool(tool, input, brief).pipe(
              Effect.provideService(Caller, caller),
              Effect.provideContext(services),
            )
          }),
        ),
    })
  }
})
