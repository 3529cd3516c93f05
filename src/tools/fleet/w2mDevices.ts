import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withDefault } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { printable } from "../../domain/fleet/terminalText.ts"
import { NullableString, PROTOCOL_VERSION, Strings } from "../../domain/fleet/wire/basics.ts"
import { Caps, type Device, Feature } from "../../domain/fleet/wire/device.ts"
import { listed } from "../../domain/fleet/wording.ts"
import { shortened } from "../../domain/shortened.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { readingTool } from "../Tool.ts"

const DeviceRow = Schema.Struct({
  machine_id: Schema.String,
  name: Schema.String,
  os: Schema.String,
  os_version: NullableString,
  arch: NullableString,
  shell: NullableString,
  caps: Caps,
  last_seen: NullableString,
  state: Schema.Literals(["online", "offline"]),
  labels: Strings,
  features: Strings,
  slots: Schema.Int,
})

const rowOf = ({ platform, ...device }: Device): typeof DeviceRow.Type => ({
  machine_id: device.machine_id,
  name: device.machine_name,
  os: platform.os,
  os_version: platform.os_version ?? null,
  arch: platform.arch ?? null,
  shell: platform.shell ?? null,
  caps: device.caps,
  last_seen: device.last_seen_at,
  state: device.online ? "online" : "offline",
  labels: device.labels ?? [],
  features: device.features ?? [],
  slots: device.slots ?? 1,
})

export const deviceLine = (device: typeof DeviceRow.Type) =>
  printable(
    [
      `${device.name}: ${device.state === "online" ? "online" : `offline, last seen ${device.last_seen ?? "never"}`}`,
      [device.os, device.os_version, device.arch].filter(Boolean).join(" "),
      Object.entries(device.caps)
        .filter(([, version]) => typeof version === "string")
        .map((tool) => tool.join(" "))
        .join(", "),
      device.labels.length > 0 && `labels ${device.labels.join(", ")}`,
      device.slots > 1 && counted(device.slots, "slot"),
      device.features.includes(Feature.sync) && "accepts sync",
    ]
      .filter(Boolean)
      .join("; "),
  )

export const w2mDevices = readingTool({
  name: "w2m_devices",
  description: "List the paired machines that can run a command, with their OS, tools and labels.",
  input: Schema.Struct({ include_stale: withDefault(Schema.Boolean, false, "Also list machines that are offline.") }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    protocol_version: Schema.Int,
    rabbit_time: Schema.String,
    count: Schema.Int,
    excluded_stale: Schema.Int,
    note: Schema.String,
    devices: Schema.Array(DeviceRow),
  }),
  render: ({ note, devices }) =>
    devices.length === 0 ? note : `${note}\n${untrusted(shortened(devices.map(deviceLine).join("\n"), 20_000))}`,
  read: Effect.fnUntraced(function* ({ include_stale }) {
    const paired = yield* (yield* RelayClient).devices
    const offline = paired.filter(({ online }) => !online).map(({ machine_name }) => machine_name)
    const devices = paired.filter(({ online }) => online || include_stale).map(rowOf)
    const note =
      paired.length === 0
        ? "No machine is paired. `farhand pair` prints the command to run on one."
        : `${counted(paired.length - offline.length, "machine")} online.${offline.length > 0 ? ` Offline: ${listed(offline)}.` : ""}`
    return {
      ok: true,
      protocol_version: PROTOCOL_VERSION,
      rabbit_time: DateTime.formatIso(yield* DateTime.now),
      count: devices.length,
      excluded_stale: paired.length - devices.length,
      note,
      devices,
    }
  }),
})
