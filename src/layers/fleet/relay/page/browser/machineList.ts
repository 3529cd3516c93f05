import { agentCommand } from "../../../../../domain/fleet/agentCommand.ts"
import type { Device } from "../../../../../domain/fleet/wire/device.ts"
import { button, byId, el, show, updateRows } from "./dom.ts"
import { badge, facts, message, when } from "./parts.ts"
import { call, problemText } from "./session.ts"

const notice = byId("invitation")

const remove = async ({ machine_id, machine_name }: Device) => {
  if (!confirm(`Remove ${machine_name}? What it is running is lost, and it must be paired again to come back.`)) return
  await call("v1/revoke", { body: { machine: machine_id } }).catch((error) => show(notice, message(problemText(error))))
  dispatchEvent(new Event("fleetchange"))
}

const machineRow = (device: Device) => {
  const { machine_name, online, platform, caps, labels = [], slots = 1, last_seen_at, project } = device
  return el(
    "div",
    "row",
    el("strong", "", machine_name),
    badge(online ? "online" : "offline"),
    facts(
      [platform.os, platform.arch].join(" "),
      typeof caps.node === "string" && `node ${caps.node}`,
      slots > 1 && `${slots} slots`,
      labels.join(", "),
      project?.name,
      !online && last_seen_at && `seen ${when(last_seen_at)}`,
    ),
    Object.assign(
      button("Remove", () => remove(device)),
      { ariaLabel: `Remove ${machine_name}` },
    ),
  )
}

export const showMachines = (devices: ReadonlyArray<Device>) => {
  const rows = new Map<string, HTMLElement>(devices.map((device) => [device.machine_id, machineRow(device)]))
  updateRows(byId("machines"), rows.size > 0 ? rows : new Map([["", message("No machine is paired yet.")]]))
}

export const inviteMachine = async () => {
  try {
    const code = await call<{ pairing_code: string; expires_at: string; join?: string }>("v1/pairing-codes", {
      body: {},
    })
    const address = new URL(".", location.href).href.replace(/\/$/, "")
    const line = agentCommand({ address, pairingCode: code.pairing_code, join: code.join })
    const advice = `Run this in the project's folder on one machine, before ${when(code.expires_at)}:`
    show(notice, el("div", "card", message(advice), el("pre", "whole", line)))
  } catch (error) {
    show(notice, message(problemText(error)))
  }
}
