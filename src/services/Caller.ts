import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

export interface CallerShape {
  /** Observations, labels and scripts belong to one conversation. */
  readonly conversation: string
  /** Refuses every change, whatever the allow rules say. */
  readonly readOnly: boolean
  /** Tells whoever waits for a long call how it is going. */
  readonly progress: (message: string) => Effect.Effect<void>
}

/** Who makes the current call. Entry points provide it per call, so read it in a method, never while building a Layer. */
export const Caller = Context.Reference<CallerShape>("dsh-farhand/Caller", {
  defaultValue: () => ({ conversation: "default", readOnly: false, progress: () => Effect.void }),
})
