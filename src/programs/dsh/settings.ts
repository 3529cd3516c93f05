/** Lays what is saved on DSH's settings page over the config of the profile. `card/` is the page's own half. */
import type { Context } from "@deepseek-ai/cordis"
import * as Result from "effect/Result"
import * as SchemaAST from "effect/SchemaAST"
import z from "schemastery"
import { Config } from "../../domain/config/Config.ts"
import { decodeConfig } from "../../domain/config/decodeConfig.ts"
import { plainSchema } from "../../tools/jsonSchema.ts"

interface Section {
  get(): unknown
  watch(changed: () => void): unknown
}

/** DSH needs a schema of its own kind only to keep secrets from the browser. Our decoder does all the checking. */
const outline = (ast: SchemaAST.AST): z => {
  // Every declaration in the config is a `Redacted`.
  if (SchemaAST.isDeclaration(ast)) return z.any().role("secret")
  if (!SchemaAST.isObjects(ast)) return z.any()
  const [entries] = ast.indexSignatures
  const fields = ast.propertySignatures.map(({ name, type }) => [name, outline(type)])
  // An empty section in place of a missing one would count as a configured toolset.
  return (entries ? z.dict(outline(entries.type)) : z.object(Object.fromEntries(fields))).default(undefined as never)
}

/** Calls `use` with the whole config, at once and after each save. DSH without a settings service never calls it. */
export const followSettings = (
  ctx: Context,
  written: unknown,
  use: (config: unknown) => void,
  warn: (problem: unknown) => void,
): void =>
  void ctx.inject(["settings"], (withSettings) => {
    const settings = withSettings.get("settings")
    // A misspelled key could hold a password, which the browser would then get.
    if (typeof settings.register !== "function" || Result.isFailure(decodeConfig(written))) return
    let isRegistered = false
    // A save is refused if it is bad. What is stored already is passed on, so that each call reports its fault.
    const validate = (config: unknown) => void (isRegistered && Result.getOrThrow(decodeConfig(config)))
    try {
      const schema = outline(SchemaAST.toType(Config.ast)).extra("extra", plainSchema(Config))
      const section: Section = settings.register("farhand", schema, { base: written ?? {}, validate })
      isRegistered = true
      use(section.get())
      section.watch(() => use(section.get()))
    } catch (error) {
      // That error quotes the value, which may be a password. Our decoder gets another misfit at its place, so that
      // each call fails by its key, and none runs on with all that was saved left out.
      if (!z.ValidationError.is(error)) return warn(error)
      use((error.options.path ?? []).reduceRight<unknown>((value, key) => ({ [key]: value }), true))
    }
  })
