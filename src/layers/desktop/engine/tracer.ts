/** Notes what the driver says during a step, so that the step can be recorded and shown at no further request. */
import * as Effect from "effect/Effect"
import type { DriverOp, OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, Snapshot, WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"
import type { Step, StepError, StepOutcome, StepTrace } from "../../../domain/desktop/steps.ts"
import type { Send } from "./requests.ts"

type Exchange = { [Op in DriverOp]: { op: Op; params: OpParams<Op>; result: OpResult<Op> } }[DriverOp]

const nothingSeen = () => ({
  found: new Map<string, { readonly element: Element; readonly window?: WindowInfo }>(),
  listed: undefined as Snapshot | undefined,
  key: undefined as string | undefined,
  after: undefined as Element | undefined,
  sight: undefined as StepTrace["sight"],
  awaited: undefined as WindowInfo | undefined,
})

export const makeTracer = (plain: Send, onTrace: (trace: StepTrace, index: number) => Effect.Effect<void>) => {
  let seen = nothingSeen()

  const note = ({ op, params, result }: Exchange) => {
    if (op === "windows") seen.awaited = result.windows[0]
    if (op === "find") {
      for (const { window, elements } of result.surfaces)
        for (const element of elements) seen.found.set(element.key, { element, window })
      seen.awaited = result.surfaces.find(({ elements }) => elements.length > 0)?.window
    }
    // An element of a picture is listed once more, and then acted on as a point.
    if (op === "list" && params.root && result.elements[0]) {
      seen.key ??= params.root.key
      seen.found.set(params.root.key, { element: result.elements[0], window: result.window })
    }
    if (op === "list") seen.listed = result
    if (op === "perform" && params.on && "key" in params.on) {
      const { key } = params.on
      seen.key = key
      // A field that was reached by its label was in no search.
      const field = seen.listed?.elements.find((element) => element.key === key)
      if (field && !seen.found.has(key)) seen.found.set(key, { element: field, window: seen.listed!.window })
    }
    if (op !== "perform" && op !== "look") return
    const element = result.subject?.element
    if (element && op === "look" && !seen.found.has(element.key)) seen.found.set(element.key, { element })
    if (element && seen.key === element.key) seen.after = element
    // Nothing is looked at after a refusal. A later look keeps the listings that came with the reply.
    if (op === "perform" ? result.refusal !== undefined : seen.sight === undefined) return
    const { window: _window, ...earlier } = seen.sight ?? result
    seen.sight = { ...earlier, ...result, windowId: params.window.windowId }
  }

  const send: Send = (op, params, options) =>
    Effect.map(plain(op, params, options), (result) => (note({ op, params, result } as Exchange), result))

  const ended = (step: Step, index: number, outcome: StepOutcome) => {
    const { found, key, after, sight, awaited } = seen
    const { element, window } = found.get(key ?? "") ?? (found.size === 1 ? [...found.values()][0] : undefined) ?? {}
    return onTrace({ step, outcome, element, foundIn: window, after, sight, awaited }, index)
  }

  const trace = <E extends StepError>(step: Step, index: number, running: Effect.Effect<StepOutcome, E>) =>
    Effect.suspend(() => ((seen = nothingSeen()), running)).pipe(
      Effect.tapError((error) => ended(step, index, { ok: false, error })),
      Effect.tap((outcome) => ended(step, index, outcome)),
    )

  return { send, trace }
}

export type Tracer = ReturnType<typeof makeTracer>
