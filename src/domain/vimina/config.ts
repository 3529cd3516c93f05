import * as Schema from "effect/Schema"

export const ViminaConfig = Schema.Struct({})
