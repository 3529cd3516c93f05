import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { SettingsFromFile } from "../../layers/configFile.ts"
import { Settings } from "../../services/Settings.ts"
import { type CatalogTool, toolsOf } from "../../tools/catalog.ts"
import { plainSchema } from "../../tools/jsonSchema.ts"
import { fieldsOf } from "../../tools/reference.ts"
import { findTool } from "./findTool.ts"

const asData = ({ name, description, changes, input, output }: CatalogTool) => ({
  name,
  description,
  changes,
  input: plainSchema(input),
  output: plainSchema(output),
})

const summary = (tool: CatalogTool) =>
  `${tool.name.padEnd(21)}${tool.changes ? "asks  " : "      "}${tool.description.split(/(?<=\.) /)[0]}`

const manual = (tool: CatalogTool) =>
  [
    `${tool.name}: ${tool.description}\n`,
    ...fieldsOf(plainSchema(tool.input)).map((field) => {
      const presence = field.required
        ? "; required"
        : field.default === undefined
          ? ""
          : `; default ${JSON.stringify(field.default)}`
      return `  ${field.path} (${field.type}${presence}) ${field.description}`.trimEnd()
    }),
  ].join("\n")

export const listTools = (options: { name: Option.Option<string>; config: string | undefined; json: boolean }) =>
  Effect.gen(function* () {
    if (Option.isSome(options.name)) {
      const tool = yield* findTool(options.name.value)
      return yield* Console.log(options.json ? JSON.stringify(asData(tool)) : manual(tool))
    }
    const tools = toolsOf((yield* Settings).config)
    yield* Console.log(options.json ? JSON.stringify(tools.map(asData)) : tools.map(summary).join("\n"))
  }).pipe(Effect.provide(SettingsFromFile(options.config)))
