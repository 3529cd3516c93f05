import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { NoArguments } from "../domain/config/fields.ts"
import { DESKTOP_SYSTEM_FEATURE } from "../domain/desktop/relayRules.ts"
import { type Device, Feature } from "../domain/fleet/wire/device.ts"
import { untrusted } from "../domain/untrusted.ts"
import { Desktop } from "../services/desktop/Desktop.ts"
import { RelayClient } from "../services/fleet/RelayClient.ts"
import { readingTool } from "./Tool.ts"

const Machine = Schema.Struct({
  name: Schema.String,
  kind: Schema.Literals(["local", "ssh", "paired"]),
  /** Its address or, for a paired machine, its system. */
  label: Schema.String,
  isDefault: Schema.Boolean,
  /** Known only of paired machines. */
  online: Schema.optionalKey(Schema.Boolean),
  offers: Schema.Array(Schema.Literals(["desktop", "system", "commands", "sync", "commands by ssh"])),
})
type Machine = typeof Machine.Type

const paired = (device: Device, nameIsTaken: boolean): Machine => {
  const ifIt = <const Offer>(feature: string, offer: Offer) => (device.features?.includes(feature) ? [offer] : [])
  return {
    name: nameIsTaken ? device.machine_id : device.machine_name,
    kind: "paired",
    label: `${device.machine_name}, ${device.platform.os}`,
    isDefault: false,
    online: device.online,
    offers: [
      ...ifIt(Feature.desktop, "desktop"),
      ...ifIt(DESKTOP_SYSTEM_FEATURE, "system"),
      "commands",
      ...ifIt(Feature.sync, "sync"),
    ],
  }
}

const line = ({ name, kind, label, isDefault, online, offers }: Machine) =>
  `${JSON.stringify(name)} ${kind} ${JSON.stringify(label)}${isDefault ? " [default]" : ""}${online === false ? " [offline]" : ""}: ${offers.join(", ")}`

export const machines = readingTool({
  name: "machines",
  description:
    "List the machines and what each offers: desktop, system (shell, file and process tools), commands and sync (w2m_run). Other tools take a name from here as host; omit it for the default. For an unlisted machine pass ssh: {host, user, port?, password?, privateKeyPath?, passphrase?} instead, which needs approval.",
  input: NoArguments,
  output: Schema.Struct({
    ok: Schema.Literal(true),
    machines: Schema.Array(Machine),
    /** Why paired machines are missing from the list. */
    relayProblem: Schema.optionalKey(Schema.String),
  }),
  read: Effect.fnUntraced(function* () {
    const hosts = yield* (yield* Desktop).hosts
    const listing = yield* Effect.result((yield* RelayClient).devices)
    const devices = Result.getOrElse(listing, () => [])
    const byName = Map.groupBy(
      [...hosts.map(({ name }) => name), ...devices.map((device) => device.machine_name)],
      (name) => name.toLowerCase(),
    )
    return {
      ok: true,
      machines: [
        ...hosts.map(({ allowCommands, ...host }): Machine => ({
          ...host,
          offers: ["desktop", "system", ...(allowCommands ? ["commands by ssh" as const] : [])],
        })),
        ...devices.map((device) => paired(device, byName.get(device.machine_name.toLowerCase())?.length !== 1)),
      ],
      ...(Result.isFailure(listing) && { relayProblem: listing.failure.message }),
    } as const
  }),
  render: ({ machines, relayProblem }) =>
    [
      machines.length > 0
        ? untrusted(machines.map(line).join("\n"))
        : "No machine is set up. Set ssh.host and ssh.user in the Farhand config.",
      ...(relayProblem ? [`Paired machines are not listed. ${relayProblem}`] : []),
    ].join("\n"),
})
