import { printable } from "../../../../../domain/fleet/terminalText.ts"
import type { RunEvent } from "../../../../../domain/fleet/wire/events.ts"
import type { Lease } from "../../../../../domain/fleet/wire/run.ts"
import { el } from "./dom.ts"
import { badge, facts, when } from "./parts.ts"

const PANE_CHARACTERS = 100_000

/** A terminal shows the last of the texts that overwrite each other on one line. */
const asShown = (text: string) =>
  printable(
    text
      .split("\n")
      .map((line) => line.split("\r").findLast(Boolean) ?? "")
      .join("\n"),
  )

const stateOf = ({ state, outcome }: Lease) => {
  if (state !== "done" || outcome === undefined) return state
  return outcome === "ok" || outcome === "unverifiable" ? outcome : "failed"
}

/** One machine's leases and output. */
class Pane {
  readonly #output = el("pre", "")
  #head = el("div", "")
  readonly card = el("div", "card", this.#head, this.#output)
  readonly #leases = new Map<number, Lease>()
  #characters = 0
  #nextNumber = 0

  setLease(lease: Lease, split: boolean): void {
    const all = [...this.#leases.set(lease.index, lease).values()]
    const inState = (state: string) => all.filter((one) => stateOf(one) === state)
    const [failed, current] = [inState("failed"), inState("running")[0] ?? inState("offered")[0] ?? lease]
    const head = el(
      "div",
      "row",
      el("strong", "", lease.machine_name),
      badge(failed.length > 0 ? "failed" : stateOf(current)),
      facts(
        current.message ?? (current.started_at && `since ${when(current.started_at)}`),
        split && `${inState("ok").length} passed`,
        split && failed.length > 0 && `failed: ${failed.flatMap((one) => one.items ?? `#${one.index}`).join(" ")}`,
        current.items?.join(" "),
      ),
    )
    this.#head.replaceWith(head)
    this.#head = head
  }

  /** A stream that is opened again repeats what the relay still has, and the numbers tell what that is. */
  addOutput({ stream, text, number = this.#nextNumber }: Extract<RunEvent, { type: "output" }>): void {
    if (number < this.#nextNumber) return
    if (number > this.#nextNumber) this.#append("gap", "[some output is not shown live]\n")
    this.#nextNumber = number + 1
    this.#append(stream, asShown(text))
  }

  startOver(): void {
    this.#nextNumber = 0
    this.#append("gap", "[the relay was away; output may be missing here]\n")
  }

  #append(kind: string, text: string): void {
    const pre = this.#output
    const atEnd = pre.scrollTop + pre.clientHeight >= pre.scrollHeight - 4
    pre.append(el("span", kind, text))
    this.#characters += text.length
    while (this.#characters > PANE_CHARACTERS && pre.firstChild) {
      this.#characters -= pre.removeChild(pre.firstChild).textContent?.length ?? 0
    }
    if (atEnd) pre.scrollTop = pre.scrollHeight
  }
}

/** A pane for each machine of a run. They outlast the streams that feed them. */
export const livePanes = (split: boolean) => {
  const element = el("div", "panes")
  const panes = new Map<string, Pane>()
  let relayId: string | undefined
  const paneOf = (machineId: string) => {
    const pane = panes.get(machineId) ?? new Pane()
    if (!panes.has(machineId)) element.append(pane.card)
    panes.set(machineId, pane)
    return pane
  }
  return {
    element,
    /** Each relay process numbers output by itself. */
    connectedTo: (id: string) => {
      if (id !== relayId) for (const pane of panes.values()) pane.startOver()
      relayId = id
    },
    take: (event: RunEvent) => {
      if (event.type === "lease") paneOf(event.lease.machine_id).setLease(event.lease, split)
      else if (event.type === "output") paneOf(event.machine_id).addOutput(event)
    },
  }
}
