import type * as Cause from "effect/Cause"
import * as Queue from "effect/Queue"
import type { RunEvent } from "../../../domain/fleet/wire/events.ts"
import type { OutputEvent } from "../../../services/fleet/relay/Peers.ts"

/** Each machine's output that is kept for a watcher who comes late, so that a loud one does not push out a quiet one. */
const BACKLOG = { characters: 64 * 1024, events: 256 }
/** How many events a slow watcher may fall behind before it misses output. */
const MOST_BEHIND = 2048

interface Backlog {
  readonly events: Array<OutputEvent>
  characters: number
  count: number
}

type Seat = Queue.Queue<RunEvent, Cause.Done>

/** Those who follow one run in this process. Memory stays bounded however much the run prints. */
export class Audience {
  readonly #wantsOutput = new Map<Seat, boolean>()
  readonly #backlogs = new Map<string, Backlog>()

  get isEmpty(): boolean {
    return this.#wantsOutput.size === 0
  }

  join(events: Seat, output: boolean): void {
    if (output) for (const backlog of this.#backlogs.values()) Queue.offerAllUnsafe(events, backlog.events)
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

  output(piece: OutputEvent): void {
    const backlog = this.#backlogs.get(piece.machine_id) ?? { events: [], characters: 0, count: 0 }
    this.#backlogs.set(piece.machine_id, backlog)
    const event = { ...piece, number: backlog.count++ }
    backlog.events.push(event)
    backlog.characters += event.text.length
    while (backlog.characters > BACKLOG.characters || backlog.events.length > BACKLOG.events) {
      backlog.characters -= backlog.events.shift()?.text.length ?? 0
    }
    for (const [events, wanted] of this.#wantsOutput) {
      if (wanted && Queue.sizeUnsafe(events) <= MOST_BEHIND) Queue.offerUnsafe(events, event)
    }
  }
}
