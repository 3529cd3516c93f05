/** The `perform` operation: take the turn, check the guard, make the calls of one way, and look. */
import * as Effect from "effect/Effect"
import { NeedsRealInput } from "../../../domain/desktop/errors.ts"
import { hasState, type Toolkit } from "../../../domain/desktop/linux/accessibles.ts"
import type { Call, Way } from "../../../domain/desktop/protocol/calls.ts"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import { type ActionContext, isElement, type Target, targetOf } from "./ActionContext.ts"
import { callInBackground, fieldInBox, objectionTo } from "./backgroundCalls.ts"
import { noteWritten } from "./fieldFocus.ts"
import { requireNoDialogOver } from "./innerDialogs.ts"
import { checkGuard } from "./listing.ts"
import { type Ask, pause } from "./Pending.ts"
import { callForReal, focusLastUsed } from "./realCalls.ts"
import { remoteDesktopOf } from "./remoteDesktop.ts"
import { openInput } from "./openInput.ts"
import { objectionToText } from "./waylandInput.ts"
import { noMouse, requireKnownPlace } from "./waylandScreen.ts"
import type { Session } from "./Session.ts"
import { familyOf, inspect, lookAt, sightOf, standingOf } from "./sight.ts"
import { topOf } from "./tree.ts"
import { type Claim, holderOf, turnOf } from "./turn.ts"
import { callOnWindow } from "./windowCalls.ts"
import { type Desktop, expectedWindow, inFront, popupsOf, readDesktop, readUnlocked, watchDesktop } from "./desktop.ts"

/** How long after an action its result can be read. GTK 4 and Qt show a button pressed before they click it. */
const REACTS_MS: Record<Toolkit, number> = {
  gtk3: 10,
  gtk4: 300,
  qt: 150,
  chromium: 60,
  gecko: 60,
  office: 100,
  other: 100,
}

/** A dialog may do some work between its default button and closing, as a file chooser does to look at the file. */
const CLOSES_MS = 600

const isDialogsDefault = (target: Target | undefined) =>
  isElement(target) && target.around.window.info.kind === "dialog" && hasState(target.states, "isDefault")

type Refusal = Effect.Error<ReturnType<typeof takeRealWay | typeof takeQuietWay>>

interface Terms {
  readonly claim: Claim
  readonly guard: OpParams<"perform">["guard"]
  readonly beside: ReadonlyArray<number>
}

const isOnWindow = (call: Call) => call.kind === "window" || call.kind === "place"

const usesKeys = (call: Call) =>
  ["key", "text", "insert", "append", "caret"].includes(call.kind) ||
  (call.kind === "pattern" && call.pattern === "setValue")

/** Under Wayland, before the user there is asked for the mouse. */
const requireAimable = ({ desktop, window, target, dropTarget }: ActionContext) =>
  [target, dropTarget].some((each) => isElement(each) && (each.type === "MenuItem" || each.isChoice))
    ? Effect.fail(noMouse("not at its menus"))
    : requireKnownPlace(desktop, window)

const takeRealWay = Effect.fnUntraced(function* (
  context: ActionContext,
  { calls }: Way,
  { claim, guard, beside }: Terms,
) {
  const { session, window, target } = context
  const withMouse = !calls.every((call) => call.kind === "focus" || usesKeys(call))
  if (!session.x) {
    if (withMouse) yield* requireAimable(context)
    const texts = calls.flatMap((call) => ("text" in call ? [call.text] : []))
    const objection = isElement(target) && objectionToText(texts.join(""), target)
    if (objection) return yield* objection
  }
  const input = yield* openInput(session, holderOf(claim), window, withMouse, () => void (context.delivered = "real"))
  context.input = input
  let { desktop } = context
  if (input.hadToAsk) {
    desktop = yield* readUnlocked(session)
    yield* checkGuard(desktop, yield* expectedWindow(desktop, window.info), guard)
  }
  yield* input.activate(desktop, isElement(target) ? target.around.window : window, beside)
  yield* focusLastUsed(context, input)
  for (const call of calls) yield* callForReal(context, input, call)
  yield* input.waitForApp
})

const takeQuietWay = Effect.fnUntraced(function* (context: ActionContext, { calls }: Way) {
  const { target } = context
  const objection = calls.map((call) => objectionTo(context, call)).find(Boolean)
  if (objection) return yield* objection
  for (const call of calls) {
    if (isOnWindow(call)) yield* callOnWindow(context, call)
    else if (isElement(target)) yield* callInBackground(context, target, call)
  }
})

/** The index of the first way that can be delivered. */
const takeFirstWay = Effect.fnUntraced(function* (context: ActionContext, ways: ReadonlyArray<Way>, terms: Terms) {
  for (const [index, way] of ways.entries()) {
    const taking: Effect.Effect<unknown, Refusal> = way.real
      ? takeRealWay(context, way, terms)
      : takeQuietWay(context, way)
    const objection = yield* taking.pipe(
      Effect.as(undefined),
      Effect.catchIf((error) => error instanceof NeedsRealInput, Effect.succeed),
    )
    if (objection === undefined) return index
    // Where the mouse cannot be aimed, allowing real input would not help.
    if (!context.session.x && !way.calls.some(usesKeys)) yield* requireAimable(context)
    if (index === ways.length - 1) return yield* objection
  }
  return 0
})

const attempt = Effect.fnUntraced(function* (session: Session, ask: Ask, params: OpParams<"perform">, claim: Claim) {
  const { look, ways, window: expected } = params
  const desktop = yield* readUnlocked(session, ask)
  const window = yield* expectedWindow(desktop, expected)
  const calls = ways.flatMap((way) => way.calls)
  const context: ActionContext = { session, desktop, window }
  const known = look.known ?? familyOf(desktop, expected).map(({ info }) => info.windowId)
  const dialogs = window.info.enabled ? popupsOf(desktop, window).filter(({ info }) => info.kind === "dialog") : []
  let beside = params.beside ?? dialogs.map(({ info }) => info.windowId)
  const start: Pick<Writable<OpResult<"perform">>, "before" | "windowBefore"> = calls.some(isOnWindow)
    ? { windowBefore: window.info }
    : {}

  const delivering = Effect.gen(function* () {
    const guarded = yield* checkGuard(desktop, window, params.guard)
    const { to, into } = calls.find((call) => call.kind === "drag") ?? {}
    const target = (context.target = params.on && (yield* targetOf(context, params.on, expected, guarded)))
    if (isElement(target)) context.target = (yield* fieldInBox(desktop.ask, target, calls)) ?? target
    context.dropTarget = to && (into !== undefined && "x" in to ? to : yield* targetOf(context, to, expected, guarded))
    for (const each of [target, context.dropTarget]) if (isElement(each)) yield* requireNoDialogOver(desktop, each)
    if (isElement(target)) {
      beside = beside.filter((id) => id !== target.around.window.info.windowId)
      if (look.subject) start.before = yield* inspect(desktop, target, look.subject)
    }
    // A window that hangs can still be moved or closed.
    const asksApp = !calls.some(isOnWindow)
    const standing = asksApp ? yield* standingOf(desktop, expected) : undefined
    const toolkit = isElement(target)
      ? target.toolkit
      : asksApp
        ? (yield* topOf(desktop, window))?.node.app.toolkit
        : undefined
    const way = yield* takeFirstWay(context, ways, { claim, guard: params.guard, beside })
    if (isElement(context.target) && ways[way]?.calls.some(usesKeys)) noteWritten(context, context.target)
    return { way, standing, toolkit }
  })
  const outcome = yield* Effect.result(delivering)
  const common = { ...start, known, beside, ...(context.delivered && { delivered: context.delivered }) }
  if (outcome._tag === "Failure") {
    const now = context.delivered ? yield* readDesktop(session) : desktop
    return { ...(yield* sightOf(now, expected, {}, known)), ...common, refusal: outcome.failure }
  }
  const { way, standing, toolkit = "other" } = outcome.success
  const settle = look.settle && context.delivered !== undefined
  const pressesButton = calls.some((call) => call.kind === "pattern")
  if (settle) yield* pause(context.input ? REACTS_MS.other : pressesButton ? REACTS_MS[toolkit] : REACTS_MS.gtk3)
  if (settle && (pressesButton || calls.some((call) => call.kind === "click")) && isDialogsDefault(context.target)) {
    const idsIn = (each: Desktop) =>
      familyOf(each, expected)
        .filter(({ info }) => info.kind !== "menu")
        .map(({ info }) => info.windowId)
        .toSorted()
        .join()
    yield* watchDesktop(session, CLOSES_MS, (now) => idsIn(now) !== idsIn(desktop))
  }
  return { ...(yield* lookAt(session, expected, { ...look, settle }, known, standing)), ...common, way }
})

type Writable<A> = { -readonly [Key in keyof A]: A[Key] }

export const perform = (session: Session, params: OpParams<"perform">, client: string) => {
  const { batch, ways, window } = params
  const claim: Claim = { ...params, client, batchId: batch?.id }
  const turn = turnOf(session)
  // Work in the background on an app that is not in front meets nobody's keys.
  const needsTurn = ways.some(({ real, calls }) => real || calls.some(isOnWindow))
    ? Effect.succeed(true)
    : Effect.map(
        Effect.suspend(() => readDesktop(session)),
        (desktop) => inFront(desktop)?.info.processId === window.processId,
      )
  const work = (ask: Ask) =>
    Effect.ensuring(
      attempt(session, ask, params, claim),
      Effect.sync(() => batch && turn.keepForBatch(batch.id, !batch.ends)),
    )
  return Effect.andThen(
    remoteDesktopOf(session).requireNoQuestionIn(window),
    turn.during(claim, () => session.reading(`guard ${window.windowId}`), work, needsTurn),
  )
}
