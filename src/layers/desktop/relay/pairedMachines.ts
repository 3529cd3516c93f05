import { json } from "node:stream/consumers"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { RelayDesktopRefused, UnknownHost } from "../../../domain/desktop/connectionErrors.ts"
import { Device, Feature } from "../../../domain/fleet/wire/device.ts"
import type { Settings } from "../../../services/Settings.ts"
import { connectionOf } from "../../fleet/client/connection.ts"
import type { Place } from "../places.ts"
import { relayHttp } from "./relayHttp.ts"

const decodeDevices = Schema.decodeUnknownPromise(Schema.Struct({ devices: Schema.Array(Device) }))

export const accessFor = (host: string, settings: Settings["Service"]) => {
  const relay = connectionOf(settings)
  return Effect.flatMap(relay.url, (url) => Effect.map(relay.tokenFor(url), (token) => ({ url, token }))).pipe(
    Effect.mapError(({ message }) => new RelayDesktopRefused({ host, problem: message })),
  )
}

/** Looks a name or an id up among the paired machines. `configured` are the names to suggest besides theirs. */
export const pairedPlace = Effect.fnUntraced(function* (
  name: string,
  configured: ReadonlyArray<string>,
  settings: Settings["Service"],
) {
  const refused = (problem: string) => new RelayDesktopRefused({ host: name, problem })
  const unknown = (paired: ReadonlyArray<string> = []) =>
    new UnknownHost({ host: name, known: [...configured, ...paired] })
  // With no relay in the settings, a name that is not found is far more likely misspelled than paired.
  const relayIsSet = Boolean(settings.config.fleet.rabbitUrl ?? settings.env.W2M_RABBIT_URL)

  const { devices } = yield* accessFor(name, settings).pipe(
    Effect.flatMap(({ url, token }) => relayHttp(url, () => token)),
    Effect.flatMap((send) => send("/v1/devices", undefined, (response) => json(response).then(decodeDevices))),
    Effect.catchTag("RelayHttpFailure", ({ message }) =>
      Effect.fail(
        refused(
          `no such name is under hosts, and the relay gave no list of paired machines (${message}). Check the name, fleet.rabbitUrl and fleet.operatorToken.`,
        ),
      ),
    ),
    Effect.mapError((error) => (relayIsSet ? error : unknown())),
    Effect.scoped,
  )

  const offersDesktop = (device: Device) => device.features?.includes(Feature.desktop)
  const byId = devices.filter((device) => device.machine_id === name)
  const matches =
    byId.length > 0 ? byId : devices.filter((device) => device.machine_name.toLowerCase() === name.toLowerCase())
  const [device] = matches
  if (device === undefined) return yield* unknown(devices.filter(offersDesktop).map((other) => other.machine_name))
  if (matches.length > 1)
    return yield* refused(
      `several machines have that name. Pass one of their ids: ${matches.map((match) => match.machine_id).join(", ")}.`,
    )
  if (!offersDesktop(device))
    return yield* refused("its agent does not offer the desktop. Its owner can start it with --desktop.")
  // Asked for by id, it keeps the id as its name: its own name may be ambiguous or that of a configured machine.
  const host = {
    id: `paired:${device.machine_id}`,
    label: `${device.machine_name} (paired)`,
    name: byId.length > 0 ? device.machine_id : device.machine_name,
  }
  const place: Place = { kind: "paired", machineId: device.machine_id, host }
  return place
})
