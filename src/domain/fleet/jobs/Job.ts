// A job of the project's `farhand.yaml`: a command, and the flags of `farhand run` that describe the work.
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { intBetween } from "../../config/fields.ts"
import { Argv, LIMITS, NonEmptyText, Text } from "../wire/basics.ts"
import { Compare } from "../wire/task.ts"

const List = Schema.Array(NonEmptyText)

/** The keys that take one value or a list, as their flags can be repeated. */
export const lists = {
  on: List,
  os: List,
  label: List,
  require: List,
  "lock-file": List,
  assign: List,
  item: Schema.Array(NonEmptyText).check(Schema.isMaxLength(LIMITS.items)),
  junit: List,
  artifacts: List,
  write: List,
}

const flags = Schema.Struct({
  ...lists,
  sync: Schema.Boolean,
  setup: Schema.Array(Argv),
  env: Schema.Record(Schema.String, Text),
  clean: Schema.Boolean,
  online: Schema.Boolean,
  "wait-for-machines": Schema.Boolean,
  split: intBetween(1, LIMITS.slices),
  items: NonEmptyText,
  "batch-size": intBetween(1, LIMITS.items),
  retry: intBetween(0, LIMITS.retries),
  compare: Compare,
  cwd: Text,
  "timeout-ms": intBetween(1, LIMITS.timeoutMs),
}).mapFields(Struct.map(Schema.optionalKey))

/** As it is once each key has its one spelling and form. */
export const Job = Schema.Struct({ run: Argv, ...flags.fields })
export type Job = typeof Job.Type

export type Jobs = ReadonlyMap<string, Job>

export const JOB_FILES = ["farhand.yaml", "farhand.yml"] as const
