import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { HeldInputLost } from "../../../domain/desktop/connectionErrors.ts"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import type { RawStep } from "../../../domain/desktop/protocol/calls.ts"
import { type OpParams, Refusal } from "../../../domain/desktop/protocol/ops.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import { driverAt, lettingGo } from "./requests.ts"

/** How long a slow app may take over each real key. */
export const KEY_MS = 25

interface Hold {
  readonly host: Host
  /** The driver has confirmed it, so the holder's next input counts on it: without its Ctrl, an A would type a letter. */
  isCertain: boolean
}

const takesMs = (step: RawStep) =>
  step.kind === "sleep"
    ? step.ms
    : KEY_MS * (step.kind === "text" ? step.text.length : step.kind === "keys" ? step.chords.length : 0)

const isRefusal = Schema.is(Refusal)

/** Knows who has left a key or button down on which machine, and lets go of them all when its scope closes. */
export const makeHeldKeys = Effect.fnUntraced(function* (driver: Driver["Service"]) {
  const holds = new Map<string, Map<string, Hold>>()

  const forget = (host: Host, holder: string) => {
    if (holds.get(holder)?.delete(host.id) && holds.get(holder)?.size === 0) holds.delete(holder)
  }

  const release = (holder: string) =>
    Effect.suspend(() => {
      const hosts = [...(holds.get(holder)?.values() ?? [])]
      holds.delete(holder)
      const letGo = ({ host }: Hold) => lettingGo(driverAt(driver, host)("release", { holder }))
      return Effect.forEach(hosts, letGo, { concurrency: "unbounded" })
    }).pipe(Effect.map((answers) => answers.some(Option.exists(({ released }) => released > 0))))

  yield* Effect.addFinalizer(() => Effect.forEach([...holds.keys()], release, { concurrency: "unbounded" }))

  /** Runs a request for real input. If the holder's keys were released meanwhile, it fails once, and sends nothing. */
  const relyingOn = <A, E>(host: Host, holder: string, request: (holding: boolean) => Effect.Effect<A, E>) =>
    Effect.suspend(() => request(holds.get(holder)?.get(host.id)?.isCertain ?? false)).pipe(
      Effect.mapError((error) => {
        if (!(error instanceof InputBlocked && error.reason === "released")) return error
        forget(host, holder)
        return new HeldInputLost({ host: host.label })
      }),
    )

  const input = Effect.fnUntraced(function* (host: Host, params: OpParams<"input"> & { readonly holder: string }) {
    const { holder, steps } = params
    const hold = holds.get(holder)?.get(host.id) ?? { host, isCertain: false }
    // Noted first: the key may go down though its reply never comes.
    if (steps.some(({ kind }) => kind === "keyDown" || kind === "down")) {
      holds.set(holder, (holds.get(holder) ?? new Map()).set(host.id, hold))
    }
    const waitsMs = steps.reduce((ms, step) => ms + takesMs(step), 0)
    const result = yield* relyingOn(host, holder, (holding) =>
      driverAt(driver, host)("input", { ...params, holding }, { waitsMs }),
    ).pipe(
      // A driver that refuses an input lets go of its holder's keys, and the error is notice enough.
      Effect.tapError((error) =>
        Effect.sync(() => (hold.isCertain &&= !isRefusal(error) || error._tag === "UnknownOutcome")),
      ),
    )
    hold.isCertain = result.held > 0
    if (result.held === 0) forget(host, holder)
    return result
  })

  return {
    input,
    release,
    relyingOn,
    holdsAnything: (host: Host) => [...holds.values()].some((hosts) => hosts.has(host.id)),
  }
})
