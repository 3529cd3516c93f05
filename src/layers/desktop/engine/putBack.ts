/** Gives the person their pointer and their window back, after real input that they allowed for one call. */
import * as Effect from "effect/Effect"
import { contains } from "../../../domain/desktop/geometry.ts"
import { PICTURE } from "../../../domain/desktop/ocr/keys.ts"
import type { OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Batch, BatchResult } from "../../../domain/desktop/steps.ts"
import { Caller } from "../../../services/Caller.ts"
import type { BatchRun } from "./BatchRun.ts"

/** A menu or a drop-down closes when its window leaves the front, and a new dialog is there to be used. */
const wouldUndo = ({ opened, snapshot }: BatchResult) =>
  opened.length > 0 || (snapshot?.popups ?? []).some(({ kind }) => kind !== "dialog")

/** Swing, for one, draws its menus inside its window, and with no elements an open one cannot be told. */
const mayShowMenu = ({ snapshot }: BatchResult) => snapshot?.source === PICTURE || snapshot?.elements.length === 0

/** A new field with the focus and another element's text edits that in place, and closes if the window leaves the front. */
const openedEditor = ({ seen = [] }: Batch, { snapshot }: BatchResult) =>
  snapshot?.hasUnlistedEditor ||
  snapshot?.elements.some(
    ({ key, controlType, states, value }) =>
      controlType === "Edit" &&
      states.includes("focused") &&
      seen.every((old) => old.key !== key) &&
      seen.some(({ exactName }) => exactName && exactName === value),
  )

/** Says whether the window in front has changed. */
export const putBack = Effect.fnUntraced(function* (run: BatchRun, was: OpResult<"pointer">, result: BatchResult) {
  if (wouldUndo(result)) return false
  const { steps, window } = run.batch
  const hovers = steps.findLast(({ kind }) => kind !== "wait" && kind !== "sleep")?.kind === "move"
  // A part of the same window may take the focus when the pointer comes over it, and so close that menu.
  const staysPut = hovers || (mayShowMenu(result) && contains(result.snapshot!.window.rect, was.cursor))
  const now = yield* Effect.orElseSucceed(run.send("pointer", {}), () => undefined)
  // A link or a taskbar button brings another program to the front, and Start closes when it leaves it.
  const broughtUpAnother = !result.closed && now?.foreground && now.foreground.processId !== window.processId
  const staysInFront =
    hovers ||
    broughtUpAnother ||
    mayShowMenu(result) ||
    openedEditor(run.batch, result) ||
    was.foreground?.processId === window.processId ||
    steps.some((step) => "action" in step && step.action === "activate")
  const activate = staysInFront || !was.foreground ? undefined : { windowId: was.foreground.windowId }
  // As its own conversation, or it would wait for the turn that its own script keeps.
  const sender = { conversation: (yield* Caller).conversation, holder: run.batch.holder }
  yield* Effect.ignore(
    run.send(
      "input",
      { ...sender, activate, steps: staysPut ? [] : [{ kind: "move", at: was.cursor }] },
      { isTidying: true },
    ),
  )
  return activate !== undefined
})
