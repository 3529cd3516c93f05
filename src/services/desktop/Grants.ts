import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { App, Need, Terms } from "../../domain/desktop/grants.ts"

export interface GrantsShape {
  /** False where the process ends with the call, and a grant would too. */
  readonly lasting: boolean
  /** Starts now, and replaces the app's earlier grant. Only `app_grant` calls it, after a yes. */
  readonly give: (id: string, app: App, terms: Terms) => Effect.Effect<void>
  /** The id of the grant that covers such an act now. */
  readonly covering: (app: App | undefined, need: Need) => Effect.Effect<string | undefined>
  /** Ends the app's grant, or all of them. Gives the ids of those that were in force. */
  readonly end: (app?: App) => Effect.Effect<ReadonlyArray<string>>
  /** Counts a call in this app that the person was asked about, and gives the count. */
  readonly countQuestion: (app: App) => Effect.Effect<number>
}

/**
 * The current conversation's grants. They are kept in memory only, beside its observations, so read this in a method,
 * never while building a Layer.
 */
export const Grants = Context.Reference<GrantsShape>("dsh-farhand/Grants", {
  defaultValue: () => ({
    lasting: false,
    give: () => Effect.void,
    covering: () => Effect.undefined,
    end: () => Effect.succeed([]),
    countQuestion: () => Effect.succeed(0),
  }),
})
