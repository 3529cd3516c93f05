import * as Schema from "effect/Schema"

export const FleetConfig = Schema.Struct({})
