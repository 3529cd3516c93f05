import * as Schema from "effect/Schema"

export const Toolset = Schema.Literals(["desktop", "vimina", "fleet"])
export type Toolset = typeof Toolset.Type
