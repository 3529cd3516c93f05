/** Works out which window will receive an action, so that the question names it and the engine holds the action to it. */
import * as Effect from "effect/Effect"
import { NotFound } from "../../../domain/desktop/errors.ts"
import { appOf } from "../../../domain/desktop/grants.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { characterOf, reachesShell } from "../../../domain/desktop/keyChord.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import type { WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"
import { type Focus, isPlainField } from "../../../domain/desktop/rules/echo.ts"
import { allowingRule, allowingRuleNow, isLinuxPath } from "../../../domain/desktop/windowRules.ts"
import {
  type Action,
  clickVerb,
  describeAction,
  describeBackgroundClick,
  maskedDetail,
  rawSteps,
  usesKeyboard,
} from "../../../domain/vimina/Action.ts"
import { hasMarker } from "../../../domain/secrets/redact.ts"
import { controlWords } from "../../../domain/vimina/labels.ts"
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { Grants } from "../../../services/desktop/Grants.ts"
import { Settings } from "../../../services/Settings.ts"
import { type Engine, done } from "../Engine.ts"
import { actionEntries } from "../recording.ts"
import { clickControl, clickInBackground, refuseChromium, secretFor, typeSecret } from "./steps.ts"
import { anywhere, foregroundOf, noFocus, windowRef, windowWords } from "./windows.ts"

const isRelease = ({ kind }: Action) => kind === "keyUp" || kind === "mouseUp"

/** A key that is already down can complete a chord that the desktop takes for itself, such as Alt+Tab. */
const leavesItsWindow = (action: Action, keysAreHeld: boolean, onLinux: boolean) => {
  if (action.kind === "input" || action.kind === "inputSecret") return keysAreHeld
  const chord =
    action.kind === "key" ? action.chord : action.kind === "keyDown" ? { modifiers: [], key: action.key } : undefined
  const held = keysAreHeld ? (["ctrl", "alt"] as const) : []
  return chord !== undefined && reachesShell({ ...chord, modifiers: [...chord.modifiers, ...held] }, onLinux)
}

export const makeActing = Effect.gen(function* () {
  const desktop = yield* Desktop
  const { request } = desktop
  const { autoApproveWindows, requireApproval, maxTextLength } = (yield* Settings).config

  const senderOn = (host: Host) => Effect.map(Caller, ({ conversation }) => ({ desktop, host, holder: conversation }))
  const ruleFor = (host: Host, window: WindowInfo | undefined) =>
    window && allowingRule(autoApproveWindows, host.name ?? host.label, window)
  const grantFor = (host: Host, window: WindowInfo | undefined, realInput = true) =>
    Effect.flatMap(Grants, ({ covering }) => covering(window && appOf(host, window), { realInput }))
  const titleOf = (window: WindowInfo | undefined) =>
    window ? { windowTitle: cleanLabel(window.title, maxTextLength) } : {}

  const lookAgain = (host: Host, { windowId }: WindowInfo) =>
    request(host, "window", { window: { windowId } }).pipe(
      Effect.map(({ result }) => result),
      Effect.catchTag(["NotFound", "Ambiguous"], () => Effect.undefined),
    )

  const aim = Effect.fnUntraced(function* (host: Host, action: Action) {
    if (action.window)
      return { action, window: (yield* request(host, "window", { window: windowRef(action.window) })).result }
    if (usesKeyboard(action)) return { action, window: yield* foregroundOf(desktop, host) }
    const { cursor, under } = (yield* request(host, "pointer", "at" in action && action.at ? { at: action.at } : {}))
      .result
    // Someone at the same machine moves the pointer to answer the question.
    return { action: action.kind === "scroll" ? { ...action, at: cursor } : action, window: under }
  })

  const focusIn = (host: Host, window: WindowInfo) =>
    Effect.orElseSucceed(desktop.focusIn(host, window), () => undefined)

  const arrivalOf = Effect.fnUntraced(function* (host: Host, window: WindowInfo, action: Action, before: Focus) {
    const { windowId } = window
    if (action.kind === "key")
      return yield* desktop.arrivalOf(host, { windowId, text: characterOf(action.chord), isKey: true, before })
    if (action.kind !== "input") return "unseen"
    const after = isPlainField(before.element) ? (yield* focusIn(host, window))?.element : undefined
    return yield* desktop.arrivalOf(host, { windowId, text: action.text, before, after })
  })

  const prepare: Engine["prepare"] = Effect.fnUntraced(function* (host, wanted) {
    const sender = yield* senderOn(host)
    const { action, window } = yield* aim(host, wanted)
    const onLinux = isLinuxPath(window?.executablePath ?? null)
    // With no window to hold them to, keys would go to whichever one the person answered in.
    const types = usesKeyboard(action) && !isRelease(action) && !leavesItsWindow(action, false, onLinux)
    if (window === undefined && types) return yield* noFocus

    const dropsOn = action.kind === "drag" ? (yield* request(host, "pointer", { at: action.to })).result.under : window
    const isSystemWide = leavesItsWindow(action, yield* desktop.holdsAnything(host), onLinux)
    const allowedBy = !isSystemWide && ruleFor(host, dropsOn) !== undefined ? ruleFor(host, window) : undefined
    const grant = !isSystemWide && (yield* grantFor(host, dropsOn)) ? yield* grantFor(host, window) : undefined
    const asks = requireApproval && allowedBy === undefined && grant === undefined
    const place =
      dropsOn?.windowId === window?.windowId
        ? windowWords(window)
        : `${windowWords(window)}, ending in ${windowWords(dropsOn)},`
    const { act, detail } = describeAction(action, place)
    const focus = window && detail !== undefined ? yield* focusIn(host, window) : undefined
    const shown = asks && focus?.mayBePassword ? maskedDetail(action) : detail
    const arrival = window && focus ? arrivalOf(host, window, action, focus) : Effect.succeed("unseen" as const)
    const recorded = Effect.map(arrival, (how) => actionEntries(action, act, window, how))
    const change = { machine: host.label, act, allowedBy, grant, ...(shown !== undefined && { detail: shown }) }

    if (action.kind === "inputSecret" || (action.kind === "input" && hasMarker(action.text))) {
      if (window === undefined) return yield* noFocus
      const what = action.kind === "input" ? action.text : yield* secretFor(action.secret, host, window)
      return {
        recorded,
        change: { ...change, alwaysAsk: typeof what !== "string" && what.ask },
        run: Effect.map(typeSecret(sender, window, what), ({ confirmed }) => done(act, confirmed, titleOf(window))),
      }
    }

    // Answering the question may have put another window in front of the one that it named.
    const raises =
      window && (action.window || (asks && window.foreground && action.kind !== "move" && !isRelease(action)))
    const guard = {
      ...(window && action.kind !== "move" && { expect: anywhere(window) }),
      ...(raises && { activate: { windowId: window.windowId } }),
    }
    const into = dropsOn?.windowId === window?.windowId ? undefined : dropsOn?.windowId
    const steps = rawSteps(action).map((step) => (step.kind === "drag" ? { ...step, into } : step))
    const sending = desktop.input(host, { steps, holder: sender.holder, ...guard })
    const run = Effect.map(sending, ({ cursor, receiver, doubt }) =>
      done(act, action.kind === "activate" || action.kind === "move", {
        note: doubt,
        ...titleOf(receiver ?? window),
        ...("at" in action && cursor),
      }),
    )
    return { change, run, recorded }
  })

  const prepareBackgroundClick: Engine["prepareBackgroundClick"] = Effect.fnUntraced(function* (host, click) {
    const sender = yield* senderOn(host)
    const { window } = yield* aim(host, { kind: "click", ...click })
    if (window === undefined) return yield* new NotFound({ reason: "window", detail: "that point" })
    yield* refuseChromium(window)
    const act = describeBackgroundClick(click, windowWords(window))
    return {
      change: {
        machine: host.label,
        act,
        allowedBy: ruleFor(host, window),
        grant: yield* grantFor(host, window, false),
      },
      run: Effect.map(clickInBackground(sender, window, click.at, click), ({ confirmed, detail }) =>
        done(act, confirmed, { note: detail, ...titleOf(window), ...click.at }),
      ),
    }
  })

  const prepareClick: Engine["prepareClick"] = Effect.fnUntraced(function* (control, style) {
    const { host, window } = control.source
    const sender = yield* senderOn(host)
    const act = `${clickVerb(style)} the ${controlWords(control, 80)} (${control.label}) in ${windowWords(window)} with the real mouse`
    const allowedBy =
      window && (yield* allowingRuleNow(autoApproveWindows, host.name ?? host.label, window, lookAgain(host, window)))
    return {
      change: { machine: host.label, act, allowedBy, grant: yield* grantFor(host, window) },
      run: Effect.map(clickControl(sender, control, style), ({ confirmed, detail }) =>
        done(act, confirmed, { note: detail, ...titleOf(window) }),
      ),
    }
  })

  return { prepare, prepareBackgroundClick, prepareClick }
})
