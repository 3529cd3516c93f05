import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

export interface CallerShape {
  /** Observations, labels and scripts belong to one conversation. */
  readonly conversation: string
  /** Refuses every change, whatever the allow rules say. */
  readonly readOnly: boolean
  /** The folder that this conversation works in, where that is not the process's own. */
  readonly workspace?: string | undefined
  /** Set only when nobody provided a `Caller`. Many users may then share it, so no approval is remembered for it. */
  readonly anonymous?: true
  /** The caller may pass several chats off as one conversation, as an MCP client may. A grant's question then says so. */
  readonly spansChats?: true
  /** One model reads all of this conversation's results, so a scan need not repeat the one before. */
  readonly seesEarlierResults?: true
  /** When the caller stops waiting, in epoch milliseconds. A tool that waits for long work returns before then. */
  readonly answerBy?: number
  /** Tells whoever waits for a long call how it is going. */
  readonly progress: (message: string) => Effect.Effect<void>
}

/** Who makes the current call. Entry points provide it per call, so read it in a method, never while building a Layer. */
export const Caller = Context.Reference<CallerShape>("dsh-farhand/Caller", {
  defaultValue: () => ({ conversation: "default", anonymous: true, readOnly: false, progress: () => Effect.void }),
})
