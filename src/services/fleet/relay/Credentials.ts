import * as Context from "effect/Context"
import type { Step } from "./RunStore.ts"

/** Who a bearer token is. Each method fails with a 401 that says what is wanted. */
export class Credentials extends Context.Service<
  Credentials,
  {
    readonly operatorToken: string
    readonly operator: (token: string) => Step
    /** The machine's id. A revoked token is unknown at once, on every relay. */
    readonly device: (token: string) => Step<string>
    /** Null for the operator. */
    readonly either: (token: string) => Step<string | null>
  }
>()("dsh-farhand/Credentials") {}
