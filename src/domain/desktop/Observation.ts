import * as Schema from "effect/Schema"
import { unlisted } from "../config/fields.ts"
import { Host } from "./Host.ts"
import { Snapshot, Trait, WindowInfo } from "./protocol/shapes.ts"
import { Element, Reading } from "./results.ts"

const { Int, String: Text, Struct, optionalKey } = Schema

/** The observation that an action rests on, or just its id. */
export const BasedOn = Schema.Union([Struct({ observationId: Text, windowId: Int }), unlisted(Schema.NonEmptyString)])
export type BasedOn = typeof BasedOn.Type

const selector = { name: optionalKey(Text), controlType: optionalKey(Text), automationId: optionalKey(Text) }

/** Which part of a window was read. The read after an action covers the same part, so that the two compare. */
export const View = Struct({
  search: optionalKey(Struct({ text: optionalKey(Text), value: optionalKey(Text), ...selector })),
  root: optionalKey(Struct({ key: Text, controlType: optionalKey(Text) })),
  offset: optionalKey(Int),
  maxElements: optionalKey(Int),
  maxDepth: optionalKey(Int),
})
export type View = typeof View.Type

/** An element as it was shown, with what the engine needs to find and check it. */
export const Seen = Struct({
  element: Element,
  key: Text,
  /** The name before cleaning. Absent when it holds a secret, which is never kept. */
  exactName: optionalKey(Text),
  checksum: optionalKey(Schema.Finite),
  traits: optionalKey(Schema.Array(Trait)),
  /** For the match of a search, what tells its row from another. A name that holds a secret is left out. */
  row: optionalKey(Schema.Array(Struct({ key: Text, controlType: Text, name: optionalKey(Text) }))),
})
export type Seen = typeof Seen.Type

/** What a conversation saw of one window at one time. It holds no secret. */
export const Observation = Struct({
  observationId: Text,
  host: Host,
  takenAt: Schema.Finite,
  window: WindowInfo,
  view: View,
  source: optionalKey(Text),
  seen: Schema.Array(Seen),
  cut: Reading.fields.cut,
  frame: optionalKey(Text),
  picture: Snapshot.fields.picture,
})
export type Observation = typeof Observation.Type

export const SeenFile = Struct({ hostId: Text, path: Text, checksum: Schema.Finite })
export type SeenFile = typeof SeenFile.Type

/** The elements of one read. */
export type Page = Pick<Observation, "seen" | "view" | "cut">

/** What an action rests on: the observation that it cites, and the other fresh ones of that machine, newest first. */
export interface Basis {
  readonly cited: Observation
  readonly others: ReadonlyArray<Observation>
  /** How many of `others` are newer than `cited`. */
  readonly newer?: number
}

export const newObservationId = (): string =>
  (crypto.getRandomValues(new Uint32Array(1))[0]! % 36 ** 6).toString(36).padStart(6, "0")
