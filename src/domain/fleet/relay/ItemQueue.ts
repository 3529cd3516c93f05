import { readsAsPattern } from "../verdict/coverage.ts"
import type { RunPlan, Worker } from "./stored.ts"

interface Item {
  readonly name: string
  readonly weight: number
}

/** Leaves room for the rest of a command in the 8,191 characters that cmd.exe takes. */
const BATCH_CHARACTERS = 6000
/** Before any timing exists, small batches balance the run and time the items for the next. */
const UNTIMED_BATCHES_PER_SLOT = 16
/** A batch takes this part of the time that is left, so that later, smaller ones can absorb a wrong estimate. */
const BATCH_SHARE = 0.5
/** Every batch pays for a start, so they stop shrinking at this part of the whole run. */
const LEAST_BATCH_SHARE = 0.1
/** Paces closer than this count as equal. */
const PACE_NOISE = 1.25

/** The state of the whole fleet when a slot asks for work. Work is in weight, speed in weight a millisecond. */
export interface Outlook {
  readonly workInFlight: number
  readonly speed: number
  readonly fastestPace: number
}

/** The items that no lease holds, and the choice of the next batch. */
export class ItemQueue {
  /** Lightest first, so that the heaviest leave from the cheap end. */
  #waiting: Array<Item>
  readonly #weights: ReadonlyMap<string, number>
  readonly #timed: boolean
  readonly #mostItems: number
  readonly #wholeWork: number
  #work: number

  constructor({ task, weights, workers }: RunPlan, held: ReadonlySet<string>) {
    const items = (task.items ?? []).map((name, place) => ({ name, weight: weights?.[place] ?? 1 }))
    const slots = workers.reduce((total, worker) => total + worker.slots, 0)
    this.#weights = new Map(items.map(({ name, weight }) => [name, weight]))
    this.#waiting = items
      .filter(({ name }) => !held.has(name))
      .toReversed()
      .toSorted((a, b) => a.weight - b.weight)
    this.#work = this.#waiting.reduce((total, item) => total + item.weight, 0)
    this.#wholeWork = items.reduce((total, item) => total + item.weight, 0)
    this.#timed = weights !== null
    this.#mostItems =
      task.batch_size ?? (this.#timed ? Infinity : Math.ceil(items.length / slots / UNTIMED_BATCHES_PER_SLOT))
  }

  get isEmpty(): boolean {
    return this.#waiting.length === 0
  }

  get isTimed(): boolean {
    return this.#timed
  }

  weightOf(names: ReadonlyArray<string>): number {
    return names.reduce((total, name) => total + (this.#weights.get(name) ?? 0), 0)
  }

  /** Another relay has given these out. */
  remove(names: ReadonlySet<string>): void {
    if (names.size === 0) return
    this.#waiting = this.#waiting.filter(({ name }) => !names.has(name))
    this.#work = this.#waiting.reduce((total, item) => total + item.weight, 0)
  }

  /** Heaviest first. Empty when a slow machine would only hold the run up. */
  take({ pace }: Worker, { workInFlight, speed, fastestPace }: Outlook): Array<string> {
    const work = this.#work + workInFlight
    const fairShare = work / speed / pace
    const slow = this.#timed && pace > fastestPace * PACE_NOISE
    let end = slow ? this.#countUpTo(fairShare) : this.#waiting.length
    const doneSoonerWithoutIt = (weight: number) => weight * pace > work / (speed - 1 / pace)
    if (end === 0 && this.#waiting[0] && !doneSoonerWithoutIt(this.#waiting[0].weight)) end = 1

    const leastBatch = this.#timed ? Math.min(fairShare, (this.#wholeWork * LEAST_BATCH_SHARE) / speed / pace) : 0
    const room = Math.max(fairShare * BATCH_SHARE, leastBatch)
    let start = end
    let weight = 0
    let characters = 0
    for (let item = this.#waiting[start - 1]; item && end - start < this.#mostItems; item = this.#waiting[start - 1]) {
      characters += item.name.length + 3
      if (start < end && (weight + item.weight > room || characters > BATCH_CHARACTERS)) break
      // A runner may read such an item as a pattern that matches nothing. In a batch of its own, that shows.
      const alone = readsAsPattern(item.name)
      if (alone && start < end) break
      weight += item.weight
      start--
      if (alone) break
    }
    this.#work -= weight
    return this.#waiting
      .splice(start, end - start)
      .map((item) => item.name)
      .toReversed()
  }

  #countUpTo(weight: number): number {
    let [low, high] = [0, this.#waiting.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((this.#waiting[middle]?.weight ?? 0) <= weight) low = middle + 1
      else high = middle
    }
    return low
  }
}
