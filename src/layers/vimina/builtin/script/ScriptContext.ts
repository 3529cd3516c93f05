/** What the actions of a script work with. They throw a `Fault` for a bad argument, as the machine's own functions do. */
import * as Effect from "effect/Effect"
import type { Point, WindowRef } from "../../../../domain/desktop/protocol/shapes.ts"
import { MAX_COORDINATE } from "../../../../domain/vimina/Action.ts"
import type { LabelBook } from "../../../../domain/vimina/labels.ts"
import type { ActionArguments, ActionName } from "../../../../domain/vimina/vma/actions.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { type Value, toNumber, toText } from "../../../../domain/vimina/vma/values.ts"
import type { makePictures } from "../../pictures.ts"
import type { ScriptRun } from "../../ScriptRun.ts"
import type { Reader } from "../reading.ts"
import type { Sender } from "../steps.ts"
import { windowRef } from "../windows.ts"

/** What lasts from one script of a conversation to the next. */
export interface Memory {
  readonly variables: Map<string, Value>
  book: LabelBook
}

export interface ScriptContext extends Sender {
  readonly run: ScriptRun
  readonly memory: Memory
  /** The labels that the conversation's tools gave out. */
  readonly scanned: LabelBook
  readonly reader: Reader
  /** The named secrets that the approval question listed. */
  readonly secrets: ReadonlySet<string>
  readonly pictures: Effect.Success<typeof makePictures>
}

export type Handlers = {
  readonly [Name in ActionName]: (
    args: ActionArguments<Name>,
  ) => Effect.Effect<Value | void, { readonly message: string }>
}

export const wholeNumber = (value: Value, what: string, least: number, most: number): number => {
  const number = Math.round(toNumber(value))
  if (number < least || number > most)
    throw new Fault(`${what} must be between ${least} and ${most}, but is ${number}.`)
  return number
}

const coordinate = (value: Value) => wholeNumber(value, "A coordinate", -MAX_COORDINATE, MAX_COORDINATE)

export const pointOf = (x: Value, y: Value): Point => ({ x: coordinate(x), y: coordinate(y) })

/** An empty title would match any window, so it is refused. */
export const titled = (title: Value): WindowRef => {
  if (title === null || toText(title).trim() === "") throw new Fault("The window's title is empty.")
  return windowRef(toText(title))
}

/** As in Vimina, the frontmost window wins when several titles match. */
export const inFrontmost = <
  A,
  E extends { readonly _tag: string; readonly matches?: ReadonlyArray<{ readonly key: string }> },
>(
  title: Value,
  use: (window: WindowRef) => Effect.Effect<A, E>,
) =>
  Effect.catch(use(titled(title)), (error) => {
    const first = error._tag === "Ambiguous" ? error.matches?.[0] : undefined
    return first ? use({ windowId: Number(first.key) }) : Effect.fail(error)
  })

const DAY_MS = 86_400_000

/** The actions that need no machine. */
export const localActions = (run: ScriptRun) =>
  ({
    sleep: ({ ms }) => run.rest(wholeNumber(ms, "A wait in milliseconds", 0, DAY_MS)),
    log: ({ message = "" }) => run.log(toText(message)),
    // There is no overlay of labels to hide.
    hide: () => Effect.void,
    fail: ({ message }) => Effect.fail(new Fault(toText(message))),
  }) satisfies Partial<Handlers>
