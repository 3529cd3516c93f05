import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Host } from "../../../domain/desktop/Host.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import type { Batch } from "../../../domain/desktop/steps.ts"
import { stepAction } from "../../../domain/desktop/watching.ts"
import { restoreSecrets } from "../../../domain/secrets/restore.ts"
import { Caller } from "../../../services/Caller.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { Driver } from "../../../services/desktop/Driver.ts"
import { FollowedFields } from "../../../services/desktop/FollowedFields.ts"
import { Ocr } from "../../../services/desktop/Ocr.ts"
import { Watchers } from "../../../services/desktop/Watchers.ts"
import { providedOr } from "../../providedOr.ts"
import { FollowedFieldsLive } from "../FollowedFieldsLive.ts"
import { runBatch, runSteps } from "./batch.ts"
import { BatchRun } from "./BatchRun.ts"
import { checkedInput } from "./checkedInput.ts"
import { findingAhead } from "./findingAhead.ts"
import { makeHeldKeys } from "./heldKeys.ts"
import { read, readTable, readText } from "./reading.ts"
import { captureAt, cleanError, driverAt, type Send } from "./requests.ts"
import { makeTracer, type Tracer } from "./tracer.ts"
import { makeTurn } from "./turn.ts"
import { makeTypedFields } from "./typedFields.ts"
import { arrivalOf, focusIn } from "./typedText.ts"
import { wait } from "./waiting.ts"
import { watched } from "./watched.ts"
import { withPictures } from "./withPictures.ts"

const make = Effect.gen(function* () {
  const ocr = yield* Effect.serviceOption(Ocr)
  const watchers = yield* Watchers
  const overseen = watched(yield* Driver, watchers)
  const driver = ocr._tag === "Some" ? withPictures(overseen, ocr.value) : overseen
  const heldKeys = yield* makeHeldKeys(driver)
  const typedFields = makeTypedFields(overseen, yield* FollowedFields)

  /** A method that needs only the driver. */
  const method = <Params, A, E extends object>(
    name: string,
    run: (send: Send, params: Params) => Effect.Effect<A, E>,
  ) =>
    Effect.fn(`Desktop.${name}`)((host: Host, params: Params) =>
      Effect.mapError(run(driverAt(driver, host), params), cleanError),
    )

  const start = (host: Host, batch: Batch) =>
    Effect.map(Caller, ({ conversation }) => {
      const { holder = "", input } = batch
      const ahead = findingAhead(driverAt(driver, host), batch)
      const { send, trace } = makeTracer(ahead.send, (trace, index) =>
        Effect.andThen(
          watchers.tell(host, () => stepAction(trace, batch.window)),
          batch.afterStep?.(trace, index) ?? Effect.void,
        ),
      )
      const tracer: Tracer = {
        send,
        trace: (step, index, running) => trace(step, index, ahead.runStep(index, running)),
      }
      const perform = (params: OpParams<"perform">, waitsMs: number) =>
        heldKeys.relyingOn(host, holder, (holding) =>
          send("perform", { ...params, conversation, holder, holding: holding && input !== "background" }, { waitsMs }),
        )
      return { run: new BatchRun(send, perform, captureAt(driver, host), batch), tracer }
    })

  return Desktop.of({
    resolve: driver.resolve,
    hosts: driver.hosts,
    request: (host, op, params, options) =>
      driver.request(host, op, params, options).pipe(Effect.mapError(cleanError), Effect.withSpan(`Desktop.${op}`)),
    read: method("read", read),
    readText: method("readText", readText),
    readTable: method("readTable", readTable),
    focusIn: method("focusIn", focusIn),
    arrivalOf: method("arrivalOf", arrivalOf),
    wait: method("wait", wait),
    act: Effect.fn("Desktop.act")(function* (host, batch) {
      const { run, tracer } = yield* start(host, batch)
      return yield* runBatch(run, tracer, yield* typedFields(host, run))
    }, Effect.mapError(cleanError)),
    step: Effect.fn("Desktop.step")(function* (host, { step, ...params }) {
      const { run, tracer } = yield* start(host, { ...params, steps: [step] })
      const outcome = (yield* runSteps(run, tracer, yield* typedFields(host, run)))[0]!
      return outcome.ok ? outcome : yield* Effect.fail(outcome.error)
    }, Effect.mapError(cleanError)),
    input: Effect.fn("Desktop.input")(function* (host, params) {
      // Keys go wherever the focus is, so no secret can be put back for a marker.
      for (const step of params.steps) if (step.kind === "text") yield* Effect.fromResult(restoreSecrets(step.text, ""))
      const fieldsIn = (window: ExpectedWindow) =>
        Effect.flatMap(start(host, { window, input: "real", steps: [] }), ({ run }) => typedFields(host, run))
      const { conversation } = yield* Caller
      return yield* checkedInput(params, fieldsIn, heldKeys.input(host, { ...params, conversation }))
    }, Effect.mapError(cleanError)),
    release: Effect.fn("Desktop.release")(heldKeys.release),
    holdsAnything: (host) => Effect.sync(() => heldKeys.holdsAnything(host)),
    turn: (host, holder) =>
      Effect.map(Caller, ({ conversation }) =>
        makeTurn((keep) => driverAt(driver, host)("turn", { conversation, holder, keep })),
      ),
  })
})

/** The desktop engine, over any `Driver`. With an `Ocr` it reads what has no tree. When it closes, it lets go of every key and button that is still down. */
export const EngineLive = Layer.provide(Layer.effect(Desktop, make), providedOr(FollowedFields, FollowedFieldsLive))
