import type { ImageAttachmentRef } from "@deepseek-ai/dsh-attachment"
import type { JsonSchemaNode, ToolDefinition, ToolRunContext } from "@deepseek-ai/dsh-tools"
import * as Function from "effect/Function"
import { plainSchema, shownSchema } from "../../tools/jsonSchema.ts"
import type { AnyTool } from "../../tools/Tool.ts"
import { withShortBasedOn, withShortCitations } from "../shortCitations.ts"

export type Execute<R> = (tool: AnyTool<R>, input: unknown, call: ToolRunContext) => Promise<unknown>

/** DSH reads `{{word}}` in a description as a prompt variable, and fails the turn on an unknown one. */
const withoutVariables = <A>(value: A): A =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "string" ? part.replaceAll("{{", "{ {") : part)))

/** A tool as DSH registers it. */
export const definitionWith = <R>(execute: Execute<R>) =>
  Function.memoize((tool: AnyTool<R>): ToolDefinition => ({
    name: tool.name,
    description: withoutVariables(tool.description),
    parameters: { ...withoutVariables(withShortBasedOn(shownSchema(tool.input))) },
    output: {
      schema: withoutVariables(plainSchema(tool.output)) as JsonSchemaNode,
      render: (_input, output) => [
        { type: "text", text: withShortCitations(tool.render(output)) },
        ...(tool.images?.(output) ?? []).map((image) => ({
          type: "image" as const,
          attachment: image as ImageAttachmentRef,
        })),
      ],
    },
    // DSH refuses `undefined` and `-0` anywhere in a result, after the change has happened.
    execute: async (input, call) => JSON.parse(JSON.stringify(await execute(tool, input, call))),
    isConcurrencySafe: () => !tool.changes,
  }))
