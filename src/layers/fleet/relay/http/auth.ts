import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { CallingDevice, DeviceAuth, EitherAuth, OperatorAuth, Principal } from "../../../../domain/fleet/wire/auth.ts"
import { Credentials } from "../../../../services/fleet/relay/Credentials.ts"

/** Each runs before the body is read, so a stranger cannot make the relay parse anything. */
export const AuthLive = Layer.unwrap(
  Effect.map(Credentials, ({ device, operator, either }) =>
    Layer.mergeAll(
      Layer.succeed(DeviceAuth, {
        bearer: (handle, { credential }) =>
          Effect.provideServiceEffect(handle, CallingDevice, device(Redacted.value(credential))),
      }),
      Layer.succeed(OperatorAuth, {
        bearer: (handle, { credential }) => Effect.andThen(operator(Redacted.value(credential)), handle),
      }),
      Layer.succeed(EitherAuth, {
        bearer: (handle, { credential }) =>
          Effect.provideServiceEffect(handle, Principal, either(Redacted.value(credential))),
      }),
    ),
  ),
)
