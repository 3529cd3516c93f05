import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SshError } from "../../domain/desktop/connectionErrors.ts"
import type { InvalidRun, NoMachine, RelayError } from "../../domain/fleet/dispatchErrors.ts"
import type { Task } from "../../domain/fleet/wire/task.ts"
import type { ApprovalGate } from "../ApprovalGate.ts"
import type { RelayClient } from "./RelayClient.ts"

export interface SshLogins {
  /** The machines that took the login, each with its address. */
  readonly labels: ReadonlyArray<string>
  /**
   * Starts an agent on each that admits only this task, and gives a relay of their own. A machine that cannot take part is offline there, and
   * `notes` says why. Fails when none can.
   */
  readonly start: (
    task: Task,
  ) => Effect.Effect<
    { readonly relay: RelayClient["Service"]; readonly notes: ReadonlyArray<string> },
    NoMachine | RelayError
  >
}

/** Machines that join one run through SSH, with no relay, pairing or service. */
export class SshFleet extends Context.Service<
  SshFleet,
  {
    /** Only logs in. The agents end with the scope, or with the verdict of a run that nobody waited for. */
    readonly logIn: (
      names: ReadonlyArray<string>,
      /** The names or ids of the machines that the run selects. No other is contacted. */
      only?: ReadonlyArray<string>,
    ) => Effect.Effect<SshLogins, SshError | InvalidRun | NoMachine, Scope.Scope | ApprovalGate>
  }
>()("dsh-farhand/SshFleet") {}

/** True where a person typed the hosts' names. They may then be any, and need no `allowCommands`. */
export const AnySshHost = Context.Reference<boolean>("dsh-farhand/AnySshHost", { defaultValue: () => false })
