import * as Effect from "effect/Effect"
import { RelayDesktopRefused, UnknownHost } from "../../../domain/desktop/connectionErrors.ts"
import { type Device, Feature } from "../../../domain/fleet/wire/device.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { Settings } from "../../../services/Settings.ts"
import type { Route } from "../routes.ts"

/** Looks a name or an id up among the paired machines. `configured` are the names to suggest besides theirs. */
export const pairedRoute = Effect.fnUntraced(function* (name: string, configured: ReadonlyArray<string>) {
  const settings = yield* Settings
  const refused = (problem: string) => new RelayDesktopRefused({ host: name, problem })
  const unknown = (paired: ReadonlyArray<string> = []) =>
    new UnknownHost({ host: name, known: [...configured, ...paired] })
  // With no relay in the settings, a name that is not found is far more likely misspelled than paired.
  const relayIsSet = Boolean(settings.config.fleet.rabbitUrl ?? settings.env.W2M_RABBIT_URL)

  const devices = yield* Effect.mapError((yield* RelayClient).devices, ({ message }) =>
    relayIsSet
      ? refused(`no such name is under hosts, and the relay gave no list of paired machines. ${message}`)
      : unknown(),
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
  const route: Route = { kind: "paired", machineId: device.machine_id, host }
  return route
})
