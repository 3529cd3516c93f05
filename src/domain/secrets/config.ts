import * as Schema from "effect/Schema"
import { optional, withDefault } from "../config/fields.ts"
import { Pattern } from "../desktop/windowRules.ts"

export const NamedSecret = Schema.Struct({
  env: optional(Schema.NonEmptyString, "The environment variable that holds the value."),
  credential: optional(Schema.NonEmptyString, "In DSH, the credential that holds the value."),
  hosts: Schema.NonEmptyArray(Schema.NonEmptyString).annotate({
    description: "The machines that it is for: keys of `hosts`, names of paired machines, `default` or `local`.",
  }),
  programs: Schema.NonEmptyArray(Pattern).annotate({
    description: "The programs that it is for: regular expressions, each for an executable's whole file name or path.",
  }),
  anyField: withDefault(Schema.Boolean, false, "Let it go into a field that is no password field."),
  ask: withDefault(Schema.Boolean, true, "Ask before each use, whatever the allow rules and `requireApproval` say."),
}).check(
  Schema.makeFilter(
    ({ env, credential }) => (env === undefined) !== (credential === undefined) || "Give one of `env` and `credential`",
  ),
)
export type NamedSecret = typeof NamedSecret.Type
