import type * as Cause from "effect/Cause"
import * as Queue from "effect/Queue"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import type { OutputEvent } from "../../../services/fleet/relay/Peers.ts"

/** Output kept for a watcher who comes late, and the most that a slow one may fall behind. */
const BACKLOG = { characters: 256 * 1024, events: 512 }

type Seat = Queue.Queue<RunEvent, Cause.Done>

/** Those who follow one run in this process. Memory stays bounded however much the run prints. */
export class Audience {
  readonly #wantsOutput = new Map<Seat, boolean>()
  readonly #backlog: Array<OutputEvent> = []
  #characters = 0

  get isEmpty(): boolean {
    return this.#wantsOutput.size === 0
  }

  join(events: Seat, output: boolean): void {
    if (output) Queue.offerAllUnsafe(events, this.#backlog)
    this.#wantsOutput.set(events, output)
  }

  leave(events: Seat): void {
    this.#wantsOutput.delete(events)
  }

  tell(event: RunEvent): void {
    for (const events of this.#wantsOutput.keys()) {
      Queue.offerUnsafe(events, event)
      if (event.type === "finished") Queue.endUnsafe(events)
    }
  }

  /** For a run that was pruned under its watchers. */
  dismiss(): void {
    for (const events of this.#wantsOutput.keys()) Queue.endUnsafe(events)
  }

  output(event: OutputEvent): void {
    this.#backlog.push(event)
    this.#characters += event.text.length
    while (this.#characters > BACKLOG.characters || this.#backlog.length > BACKLOG.events) {
      this.#characters -= this.#backlog.shift()?.text.length ?? 0
    }
    for (const [events, wanted] of this.#wantsOutput) {
      if (wanted && Queue.sizeUnsafe(events) <= BACKLOG.events) Queue.offerUnsafe(events, event)
    }
  }
}
