/** What `farhand watch` is told of each action. Like the audit log, it never holds what was typed. */
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { formatChord, isTyping, modifierName } from "./keyChord.ts"
import { cleanLabel, elementLabel, pointText, quotedLabel } from "./labels.ts"
import type { Chord, RawStep } from "./protocol/calls.ts"
import type { DriverOp, OpParams } from "./protocol/ops.ts"
import { type ExpectedWindow, type Point, Rect } from "./protocol/shapes.ts"
import { selectorText } from "./rules/selectors.ts"
import type { Step, StepTrace, Target } from "./steps.ts"

const { String: Text, Struct, optionalKey } = Schema

export const WatchedAction = Struct({
  /** The same for the start and the end of one action. */
  id: Text,
  words: Text,
  window: optionalKey(Text),
  /** A point has no width. */
  rect: optionalKey(Rect),
  state: Schema.Literals(["running", "confirmed", "sent", "failed"]),
  /** The error's code. Its message may quote a field. */
  error: optionalKey(Text),
})
export type WatchedAction = typeof WatchedAction.Type

/** Which machine a stop or an action concerns. Two configs may name one machine differently, so it gives its own name too. */
export const MachineIdentity = Struct({ hostId: Text, machine: optionalKey(Text) })
export type MachineIdentity = typeof MachineIdentity.Type

/** As Windows keeps it: no domain, and 15 characters at most. */
const shortName = (name: string) => name.toLowerCase().split(".")[0]!.slice(0, 15)

/** Where one side knows only the host name, that decides. */
export const isSameMachine = (a: MachineIdentity, b: MachineIdentity): boolean => {
  if (a.hostId === b.hostId) return true
  const [[name, id], [otherName, otherId]] = [(a.machine ?? "").split(" "), (b.machine ?? "").split(" ")]
  return Boolean(name && otherName) && shortName(name!) === shortName(otherName!) && (id ?? otherId) === (otherId ?? id)
}

const MAX_WORDS = 300

const spot = ({ x, y }: Point) => ({ x, y, width: 0, height: 0 })

const chordWords = (chord: Chord) => (isTyping(chord) ? "a character key" : formatChord(chord))

const clickVerb = ({
  button = "left",
  count = 1,
}: {
  readonly button?: string | undefined
  readonly count?: number | undefined
}) => `${count > 1 ? "double-" : ""}${button === "left" ? "" : `${button}-`}click`

const targetWords = (target: Target): string => {
  if ("selector" in target) return selectorText(target.selector)
  if ("x" in target) return target.over ? targetWords(target.over) : `at ${pointText(target)}`
  return elementLabel({ controlType: target.controlType ?? "element", name: target.name ?? "" })
}

const stepWords = (step: Step, subject: string) => {
  switch (step.kind) {
    case "click":
      return `${[...(step.modifiers ?? []).map(modifierName), clickVerb(step)].join("-")} ${subject}`
    case "type":
      return `type ${step.secret ? "a secret " : ""}into ${subject || "the focused control"}`
    case "key":
      return `press ${chordWords(step.chord)}`
    case "scroll":
      return `scroll ${subject} ${step.direction}`
    case "move":
      return `point at ${subject}`
    case "drag":
      return `drag ${subject} to ${targetWords(step.to)}`
    case "invoke":
      return `${step.pattern} ${subject}`
    case "window":
      return `${step.action} the window`
    case "wait":
    case "sleep":
      return "wait"
  }
}

const placeOf = (target: Target | undefined) =>
  target && ("x" in target ? spot(target) : "key" in target ? target.assumed?.rect : undefined)

export const stepAction = (trace: StepTrace, window: ExpectedWindow & { readonly title?: string }): WatchedAction => {
  const { step, outcome, foundIn, after, sight } = trace
  const target = "target" in step ? step.target : undefined
  const element = step.kind === "wait" ? undefined : (after ?? trace.element)
  // A cell is named after its text, so its new name would be what was typed.
  const subject = element ? elementLabel(trace.element ?? element) : target ? targetWords(target) : ""
  const rect = element?.rect ?? placeOf(target)
  const title = foundIn?.title || (sight?.window?.title ?? window.title)
  return {
    id: crypto.randomUUID(),
    words: cleanLabel(stepWords(step, subject).replace(/ +/g, " "), MAX_WORDS),
    ...(title && { window: cleanLabel(title, MAX_WORDS) }),
    // An element that is out of sight has an empty rectangle at the origin.
    ...(rect && (rect.width > 0 || (target && "x" in target)) && { rect }),
    ...(outcome.ok
      ? { state: outcome.confirmed ? "confirmed" : "sent" }
      : { state: "failed", error: outcome.error.code }),
  }
}

const rawWords = (step: RawStep) => {
  const place = "at" in step && step.at ? ` at ${pointText(step.at)}` : ""
  if (step.kind === "text") return "type text"
  if (step.kind === "keys")
    return `press ${step.chords.slice(0, 1).map(chordWords).join("")}${step.chords.length > 1 ? " and more" : ""}`
  if ("key" in step)
    return `${step.kind === "keyDown" ? "hold" : "release"} ${chordWords({ modifiers: [], key: step.key })}`
  if (step.kind === "click") return clickVerb(step) + place
  const verbs = {
    move: "point",
    down: "hold the button",
    up: "release the button",
    drag: "drag",
    wheel: "scroll",
    sleep: "wait",
  }
  return verbs[step.kind] + place
}

export type Change = { [Op in DriverOp]: { readonly op: Op; readonly params: OpParams<Op> } }[DriverOp]

/** A request to change something, with no text that could be a secret. */
export const changeWords = ({ op, params }: Change): string => {
  switch (op) {
    case "input":
      return [...new Set(params.steps.map(rawWords))].slice(0, 3).join(", ") || "bring a window to the front"
    case "launch":
      return `start ${quotedLabel(params.name)}`
    case "kill":
      return `end the process ${params.name === undefined ? params.pid : quotedLabel(params.name)}`
    case "fileWrite":
    case "fileDelete":
      return `${op === "fileWrite" ? "write" : "delete"} the file ${quotedLabel(params.path)}`
    case "powershell":
    case "shell":
      return `run a ${op} script`
    case "clipboardSet":
      return "set the clipboard"
    case "notify":
    case "messageBox":
      return "show a message"
    default:
      return op.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
  }
}

/** Without `exit`, it has only begun. */
export const requestAction = (
  id: string,
  change: Change,
  exit: Exit.Exit<unknown, unknown> | undefined,
): WatchedAction => {
  const at =
    change.op === "input" ? change.params.steps.flatMap((step) => ("at" in step && step.at) || []).at(-1) : undefined
  const state = exit === undefined ? "running" : Exit.isSuccess(exit) ? "sent" : "failed"
  const cause = exit && Option.getOrUndefined(Exit.findErrorOption(exit))
  const error = state === "failed" && (Predicate.hasProperty(cause, "code") ? String(cause.code) : "CANCELLED")
  return { id, words: changeWords(change), ...(at && { rect: spot(at) }), state, ...(error && { error }) }
}
