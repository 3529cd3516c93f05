import * as Schema from "effect/Schema"
import { Argv, NonEmptyText, Sha256, Text } from "./basics.ts"

const { optionalKey } = Schema

/** Runs in the synced work tree before the command: the first time, and whenever one of `lock_files` has changed. */
export const Setup = Schema.Struct({ argv: Argv, lock_files: Schema.Array(NonEmptyText) })
export type Setup = typeof Setup.Type

const syncFields = {
  /** The project's folder inside its repository: empty, or ending in `/`. */
  prefix: Text,
  setup: optionalKey(Setup),
}

/** For each machine id, the blobs (git packs, in order) that it lacks. */
export const TaskSync = Schema.Struct({ ...syncFields, packs: Schema.Record(Schema.String, Schema.Array(Sha256)) })
export type TaskSync = typeof TaskSync.Type
export const OfferSync = Schema.Struct({ ...syncFields, packs: Schema.Array(Sha256) })
export type OfferSync = typeof OfferSync.Type
