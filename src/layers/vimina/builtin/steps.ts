/** The actions that Vimina's tools and scripts share, each as one step of the desktop engine. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { StaleObservation } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import type { Point, WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"
import type { ExpectedElement, Step } from "../../../domain/desktop/steps.ts"
import { type ClickStyle, clickOptions } from "../../../domain/vimina/Action.ts"
import { BackendClickRefused } from "../../../domain/vimina/errors.ts"
import type { Labelled } from "../../../domain/vimina/labels.ts"
import type { Desktop } from "../../../services/desktop/Desktop.ts"
import { NamedSecrets, type UsableSecret } from "../../../services/NamedSecrets.ts"
import { anywhere, isChromium, windowWords } from "./windows.ts"

/** Where input goes, and who answers for the keys that it leaves down: a conversation, or its script. */
export interface Sender {
  readonly desktop: Desktop["Service"]
  readonly host: Host
  readonly holder: string
}

export const realStep = ({ desktop, host, holder }: Sender, window: WindowInfo, step: Step) =>
  desktop
    .step(host, { window: anywhere(window), input: "real", holder, step })
    .pipe(Effect.catchTag("NeedsRealInput", Effect.die))

export const clickControl = (
  sender: Sender,
  { source: { window }, target }: Labelled,
  style: ClickStyle,
  loosen = (seen: ExpectedElement) => seen,
) =>
  window && target
    ? realStep(sender, window, { kind: "click", target: loosen(target), ...clickOptions(style) })
    : Effect.fail(new StaleObservation({ reason: "unknown", detail: "the other engine made that scan" }))

export const refuseChromium = (window: WindowInfo) => {
  const detail = `${windowWords(window)} is a Chromium window, whose pages ignore background clicks`
  return isChromium(window) ? Effect.fail(new BackendClickRefused({ detail })) : Effect.void
}

export const clickInBackground = (
  { desktop, host, holder }: Sender,
  window: WindowInfo,
  at: Point,
  style: ClickStyle,
) => {
  const step: Step = { kind: "click", target: at, ...clickOptions(style) }
  return refuseChromium(window).pipe(
    Effect.andThen(desktop.step(host, { window, input: "background", holder, step })),
    Effect.catchTag("NeedsRealInput", ({ detail }) => new BackendClickRefused({ detail })),
  )
}

export const secretFor = (name: string, host: Host, window: WindowInfo) =>
  Effect.flatMap(NamedSecrets, ({ use }) => use(name, { host: host.name ?? null, program: window.executablePath }))

/** For a named secret, or a text with the marker of one. Unlike raw keys, this step knows the field that it types into. */
export const typeSecret = (sender: Sender, window: WindowInfo, what: string | UsableSecret) =>
  realStep(sender, window, {
    kind: "type",
    mode: "insert",
    ...(typeof what === "string"
      ? { text: what }
      : { text: Redacted.value(what.value), secret: what.anyField ? "any field" : "password field" }),
  })
