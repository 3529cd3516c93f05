import * as Context from "effect/Context"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import { WireErrors } from "./errors.ts"

/** Names the agent process that makes a request. Two copies of one machine's state share a token, but not this. */
export const INSTANCE_HEADER = "x-farhand-instance"

/** The machine whose token came with the request. */
export class CallingDevice extends Context.Service<CallingDevice, string>()("dsh-farhand/CallingDevice") {}

/** The machine id, or null for the operator. */
export class Principal extends Context.Service<Principal, string | null>()("dsh-farhand/Principal") {}

const bearer = { security: { bearer: HttpApiSecurity.bearer }, error: WireErrors }

export class DeviceAuth extends HttpApiMiddleware.Service<DeviceAuth, { provides: CallingDevice }>()(
  "dsh-farhand/DeviceAuth",
  bearer,
) {}

export class OperatorAuth extends HttpApiMiddleware.Service<OperatorAuth>()("dsh-farhand/OperatorAuth", bearer) {}

export class EitherAuth extends HttpApiMiddleware.Service<EitherAuth, { provides: Principal }>()(
  "dsh-farhand/EitherAuth",
  bearer,
) {}
