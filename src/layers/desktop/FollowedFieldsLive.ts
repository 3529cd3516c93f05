import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { FieldChecks } from "../../domain/desktop/protocol/looks.ts"
import { Element, Rect } from "../../domain/desktop/protocol/shapes.ts"
import { type Followed, Sign } from "../../domain/desktop/rules/doubts.ts"
import { FollowedFields } from "../../services/desktop/FollowedFields.ts"
import { Settings } from "../../services/Settings.ts"
import { type ConversationStore, type StateFormat, storeOnDisk } from "../conversationStore.ts"

const { Array: List, Boolean: Flag, String: Text, Struct, optional, optionalKey } = Schema

const WINDOWS_KEPT = 16

/** Least recently used first. */
type ByWindow = Map<string, ReadonlyArray<Followed>>

const fieldsIn = (store: ConversationStore<ByWindow>) =>
  FollowedFields.of({
    recall: (window) => store((byWindow) => byWindow.get(window) ?? []),
    keep: (window, fields) =>
      store((byWindow) => {
        byWindow.delete(window)
        if (fields.length > 0) byWindow.set(window, fields)
        for (const old of [...byWindow.keys()].slice(0, -WINDOWS_KEPT)) byWindow.delete(old)
      }),
  })

/** One memory for all conversations, as any of them may press the window's button. */
export const FollowedFieldsLive = Layer.sync(FollowedFields, () => {
  const byWindow: ByWindow = new Map()
  return fieldsIn((use) => Effect.sync(() => use(byWindow)))
})

const { key, controlType, automationId } = Element.fields

/** No text: neither the value, nor the name, which in a grid may be the value, nor a doubt's words, which may quote it. */
const StoredField = Struct({
  field: Struct({ key, controlType, automationId, rect: Rect }),
  checks: optional(FieldChecks),
  secret: optionalKey(Schema.Literals(["password field", "any field"])),
  salt: Text,
  old: optional(Struct({ text: Text, unit: Text })),
  hadErrorIcon: Flag,
  gridRow: optional(Rect),
  isSubmitted: optional(Flag),
  isLeft: Flag,
  marking: optional(Struct({ isMarked: Flag, picture: optionalKey(Text) })),
  told: optional(Sign),
})

const Stored = Schema.fromJsonString(
  Struct({ version: Schema.Literal(1), windows: List(Schema.Tuple([Text, List(StoredField)])) }),
)

const revived = ({ field, checks, old, isLeft, marking, told, ...typed }: typeof StoredField.Type): Followed => ({
  typed: {
    ...typed,
    field: { ...field, name: "", depth: 0, enabled: true, patterns: [], states: [] },
    checks,
    old,
    hasErrorIcon: false,
  },
  leftAt: isLeft ? -1 : undefined,
  marking,
  doubt: told && { sign: told, detail: "" },
  told,
})

const flattened = ({ typed, leftAt, marking, told }: Followed) => ({
  ...typed,
  isLeft: leftAt !== undefined,
  marking,
  told,
  ...((typed.secret || typed.showsSecret) && { old: undefined, marking: marking && { isMarked: marking.isMarked } }),
})

const format: StateFormat<ByWindow> = {
  parse: (text) =>
    new Map(
      Option.getOrUndefined(Schema.decodeOption(Stored)(text))?.windows.map(([id, fields]) => [
        id,
        fields.map(revived),
      ]),
    ),
  // Encoding drops whatever the schema does not name.
  print: (byWindow) =>
    Schema.encodeSync(Stored)({
      version: 1,
      windows: [...byWindow].map(([id, fields]) => [id, fields.map(flattened)]),
    }),
}

/** In `fields/` under the state folder, for processes that make one call each. */
export const FollowedFieldsOnDisk = Layer.effect(
  FollowedFields,
  Effect.map(Settings, ({ home }) => fieldsIn(storeOnDisk(join(home, "fields"), format))),
)
