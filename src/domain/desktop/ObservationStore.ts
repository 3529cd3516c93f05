/** One conversation's observations and element ids, wherever they are kept. */
import * as Result from "effect/Result"
import type { Config } from "../config/Config.ts"
import { redact } from "../secrets/redact.ts"
import { StaleObservation } from "./errors.ts"
import type { Host } from "./Host.ts"
import { cleanLabel, cleanValue, redactValue } from "./labels.ts"
import {
  type BasedOn,
  type Basis,
  newObservationId,
  type Observation,
  type Page,
  type Seen,
  type SeenFile,
  type View,
} from "./Observation.ts"
import type { Element, Snapshot } from "./protocol/shapes.ts"
import { isTerminal, shownLines } from "./terminal.ts"

const IDS_KEPT = 20_000
const FILES_KEPT = 500

export interface ObservationStore {
  /** Ids are never given twice, so one from another window or machine cannot hit the wrong element. */
  lastId: number
  /** Least recently seen first. */
  readonly ids: Map<string, number>
  /** Newest first. */
  observations: ReadonlyArray<Observation>
  /** The files whose text was shown, newest first. */
  files: ReadonlyArray<SeenFile>
}

export const emptyStore = (): ObservationStore => ({ lastId: 0, ids: new Map(), observations: [], files: [] })

const idOf = (store: ObservationStore, identity: string) => {
  const id = store.ids.get(identity) ?? ++store.lastId
  store.ids.delete(identity)
  store.ids.set(identity, id)
  return `e${id}`
}

const forgetOldIds = ({ ids }: ObservationStore) => {
  for (const identity of ids.keys()) {
    if (ids.size <= IDS_KEPT) return
    ids.delete(identity)
  }
}

const seenOf = (raw: Element, elementId: string, maxLength: number): Seen => {
  const name = cleanLabel(raw.name, maxLength)
  return {
    key: raw.key,
    ...((name === raw.name || redact(raw.name) === raw.name) && { exactName: raw.name }),
    ...(raw.checksum !== undefined && { checksum: raw.checksum }),
    ...(raw.traits && { traits: raw.traits }),
    ...(raw.row && { row: raw.row.map(({ name, ...part }) => (redact(name) === name ? { ...part, name } : part)) }),
    element: {
      elementId,
      controlType: cleanLabel(raw.controlType, maxLength),
      name,
      automationId: cleanLabel(raw.automationId, maxLength),
      rect: raw.rect,
      enabled: raw.enabled,
      patterns: raw.patterns,
      depth: raw.depth,
      states: raw.states,
      ...(raw.value !== undefined &&
        !raw.states.includes("password") && {
          value: (isTerminal(raw) ? shownLines : cleanValue)(redactValue(raw, raw.value), maxLength),
        }),
    },
  }
}

/** A snapshot without its secrets, for a caller that names its elements by itself. Their ids are their keys. */
export const pageOf = ({ elements, cut }: Snapshot, view: View, maxLength: number): Page => ({
  seen: elements.map((raw) => seenOf(raw, raw.key, maxLength)),
  view,
  ...(cut && { cut }),
})

/** The oldest go first, but not a window's newest: work in one window must not cost the way back to another. */
const surplus = (newestFirst: ReadonlyArray<Observation>, max: number) => {
  const isLatest = (one: Observation) =>
    newestFirst.find(({ window }) => window.windowId === one.window.windowId) === one
  const isKeptFirst = (one: Observation, index: number) => index < max / 2 || isLatest(one)
  return [...newestFirst.filter(isKeptFirst), ...newestFirst.filter((one, index) => !isKeptFirst(one, index))].slice(
    max,
  )
}

export const record = (
  store: ObservationStore,
  config: Config,
  now: number,
  host: Host,
  snapshot: Snapshot,
  view: View,
): Observation => {
  const { window, elements, source, cut, frame, picture } = snapshot
  const process = `${host.id} ${window.processId} ${window.startedAt}`
  const observation: Observation = {
    observationId: newObservationId(),
    host,
    takenAt: now,
    window: { ...window, title: redact(window.title) },
    view,
    source,
    // Windows reuses keys, so the type is part of an element's identity.
    seen: elements.map((raw) =>
      seenOf(raw, idOf(store, `${process} ${raw.identity ?? raw.key} ${raw.controlType}`), config.maxTextLength),
    ),
    ...(cut && { cut }),
    ...(frame !== undefined && { frame }),
    ...(picture && { picture }),
  }
  forgetOldIds(store)
  const all = [observation, ...store.observations]
  const evicted = new Set(
    surplus(
      all.filter((other) => other.host.id === host.id),
      config.maxCachedObservations,
    ),
  )
  store.observations = all.filter((other) => !evicted.has(other))
  return observation
}

export const recordFile = (store: ObservationStore, file: SeenFile): void => {
  const others = store.files.filter(({ hostId, path }) => hostId !== file.hostId || path !== file.path)
  store.files = [file, ...others].slice(0, FILES_KEPT)
}

export const recall = (
  store: ObservationStore,
  config: Config,
  ageOf: (takenAt: number) => number,
  basedOn: BasedOn,
): Result.Result<Basis, StaleObservation> => {
  const stale = (reason: "unknown" | "expired", detail: string) => Result.fail(new StaleObservation({ reason, detail }))
  const isFresh = ({ takenAt }: Observation) => ageOf(takenAt) <= config.maxObservationAgeMs
  const [id, windowId] = typeof basedOn === "string" ? [basedOn] : [basedOn.observationId, basedOn.windowId]
  const cited = store.observations.find(({ observationId }) => observationId === id)
  if (windowId === 0) {
    return stale("unknown", "a picture of the screen or of a region names no window, so it cannot back an action")
  }
  if (cited === undefined) {
    return stale(
      "unknown",
      `it is not among the ${config.maxCachedObservations} that this conversation keeps for its machine`,
    )
  }
  if (windowId !== undefined && cited.window.windowId !== windowId) {
    return stale("unknown", `it is of window ${cited.window.windowId}, not ${windowId}`)
  }
  if (!isFresh(cited)) return stale("expired", `it is more than ${config.maxObservationAgeMs / 1000} seconds old`)
  const others = store.observations.filter(
    (other) => other !== cited && other.host.id === cited.host.id && isFresh(other),
  )
  const newer = store.observations.slice(0, store.observations.indexOf(cited)).filter((other) => others.includes(other))
  return Result.succeed({ cited, others, newer: newer.length })
}
