import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ToolNameTaken } from "../domain/errors.ts"
import type { Toolset } from "../domain/Toolset.ts"

/** Offers more tools to the current conversation, in a host that starts with few. */
export class ToolLoader extends Context.Service<
  ToolLoader,
  {
    readonly load: (
      toolsets: ReadonlyArray<Toolset>,
    ) => Effect.Effect<{ readonly alreadyLoaded: boolean; readonly tools: ReadonlyArray<string> }, ToolNameTaken>
  }
>()("dsh-farhand/ToolLoader") {}
