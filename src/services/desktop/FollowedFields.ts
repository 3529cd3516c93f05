import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Followed } from "../../domain/desktop/rules/doubts.ts"

/**
 * Each window's fields that were typed in, since the step that leaves one often comes in the next call. A field may
 * come back without its name and its text, and a doubt that was told without its words.
 */
export class FollowedFields extends Context.Service<
  FollowedFields,
  {
    readonly recall: (window: string) => Effect.Effect<ReadonlyArray<Followed>>
    readonly keep: (window: string, fields: ReadonlyArray<Followed>) => Effect.Effect<void>
  }
>()("dsh-farhand/FollowedFields") {}
