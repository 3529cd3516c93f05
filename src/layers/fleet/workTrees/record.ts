/** What the agent remembers of one work tree. A record that cannot be read costs a new sync and setup, and no more. */
import { join } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { GitId } from "../../../domain/fleet/anchors.ts"
import { DoneSetup } from "../../../domain/fleet/setup.ts"
import { replaceFile } from "../../replaceFile.ts"
import { contentOf } from "../git/gitConfig.ts"
import { onDisk } from "./disk.ts"

const Held = Schema.Struct({
  commit: GitId,
  tree: GitId,
  /** As git has the project and its submodules, where that differs. */
  moreTrees: Schema.optionalKey(Schema.Array(GitId)),
  /** Until then, more slices of a split may come for it. */
  wantedUntil: Schema.Finite,
})
export type Held = typeof Held.Type

const TreeRecord = Schema.Struct({
  /** What was laid out, the latest first. */
  held: Schema.Array(Held),
  setups: Schema.Array(DoneSetup),
  /** From when on the store holds a deleted file that it has no more use for. */
  tidyAt: Schema.NullOr(Schema.Finite),
})
export type TreeRecord = typeof TreeRecord.Type

export const EMPTY_RECORD: TreeRecord = { held: [], setups: [], tidyAt: null }

const decode = Schema.decodeUnknownOption(Schema.fromJsonString(TreeRecord))

/** Its time is that of the work tree's last use. */
export const recordFile = (folder: string) => join(folder, ".record-1.json")

export const readRecord = (folder: string): TreeRecord =>
  Option.getOrElse(decode(contentOf(recordFile(folder), "utf8")), () => EMPTY_RECORD)

export const updateRecord = (folder: string, change: (record: TreeRecord) => Partial<TreeRecord>) =>
  onDisk(() => {
    const record = readRecord(folder)
    replaceFile(recordFile(folder), JSON.stringify({ ...record, ...change(record) }), { flush: false })
  })
