import type { LeaseRecord } from "../../../domain/fleet/wire/run.ts"
import type { RedactOptions } from "../../../domain/secrets/redact.ts"
import { type RedactStream, redactStream } from "../../../domain/secrets/redactStream.ts"
import type { OutputEvent } from "../../../services/fleet/relay/Peers.ts"

/** Of each piece of live output, the end is passed on. */
const PIECE_CHARACTERS = 64 * 1024
/** Of each stream, the end is kept for a lease that may never report. */
const KEPT_CHARACTERS = 32 * 1024

type LeaseName = Pick<OutputEvent, "machine_id" | "index">
type Source = Omit<OutputEvent, "text">

const keyOf = ({ machine_id, index }: LeaseName) => `${machine_id} ${index}`

const piece = (source: Source, text: string): Array<OutputEvent> =>
  text === "" ? [] : [{ ...source, text: text.slice(-PIECE_CHARACTERS).toWellFormed() }]

/** One run's live output in this process: hidden across chunks as it arrives, and kept until its lease has reported. */
export class LiveText {
  readonly #hiding = new Map<string, Map<OutputEvent["stream"], { source: Source; stream: RedactStream }>>()
  readonly #kept = new Map<string, { stdout: string; stderr: string }>()

  /** What is now safe to pass on. An unfinished line waits. */
  hide({ text, ...source }: OutputEvent, options: () => RedactOptions): Array<OutputEvent> {
    const streams = this.#hiding.get(keyOf(source)) ?? new Map()
    const hiding = streams.get(source.stream) ?? { source, stream: redactStream(options()) }
    this.#hiding.set(keyOf(source), streams.set(source.stream, hiding))
    return piece(source, hiding.stream.push(text))
  }

  /** What still waited of a lease that has ended. */
  end(lease: LeaseName): Array<OutputEvent> {
    const streams = [...(this.#hiding.get(keyOf(lease))?.values() ?? [])]
    this.#hiding.delete(keyOf(lease))
    return streams.flatMap(({ source, stream }) => piece(source, stream.end()))
  }

  keep(event: OutputEvent): void {
    const kept = this.#kept.get(keyOf(event)) ?? { stdout: "", stderr: "" }
    kept[event.stream] = (kept[event.stream] + event.text).slice(-KEPT_CHARACTERS).toWellFormed()
    this.#kept.set(keyOf(event), kept)
  }

  forget(lease: LeaseName): void {
    this.#kept.delete(keyOf(lease))
  }

  addTo(lease: LeaseRecord): LeaseRecord {
    const output_so_far = this.#kept.get(keyOf(lease))
    return output_so_far ? { ...lease, output_so_far } : lease
  }
}
