import * as Context from "effect/Context"
import { ApprovalTerminal } from "../../layers/ApprovalTerminal.ts"
import { StartAfterLogin } from "./background/startAfterLogin.ts"

/** What differs between a call in a process of its own, which is the default, and one in the background process. */
export interface Surroundings {
  readonly stdin: () => AsyncIterable<Buffer>
  readonly Approval: typeof ApprovalTerminal
  readonly Transport: typeof StartAfterLogin
}

export const Surroundings = Context.Reference<Surroundings>("dsh-farhand/cli/Surroundings", {
  defaultValue: () => ({ stdin: () => process.stdin, Approval: ApprovalTerminal, Transport: StartAfterLogin }),
})
