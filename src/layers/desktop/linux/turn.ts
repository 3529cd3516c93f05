/**
 * Whose turn it is at the desktop. A request has it while it runs; a script, a batch and whoever holds a key down have
 * it in between too. Between connections it is a name on the session bus, which a client loses when it vanishes.
 */
import * as Effect from "effect/Effect"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import type { Sender } from "../../../domain/desktop/protocol/ops.ts"
import { heldOf } from "./devices.ts"
import { pause } from "./Pending.ts"
import { perSession, type Session } from "./Session.ts"

const NAME = "dev.farhand.Turn"
const [ALLOW_REPLACEMENT, REPLACE_EXISTING, DO_NOT_QUEUE, EXISTS] = [1, 2, 4, 3]
/** Others wait longer than a turn is kept, so the turn of a client that has vanished lapses before they give up. */
const [KEPT_MS, WAIT_MS] = [8000, 10_000]

export interface Claim extends Sender {
  readonly client: string
  readonly batchId?: string | undefined
}

const conversationOf = ({ client, conversation = "" }: Claim) => `${client}\n${conversation}\n`
export const holderOf = (claim: Claim) => conversationOf(claim) + (claim.holder ?? "")

const busy = (reason: "busy" | "held" | "released", detail: string) => new InputBlocked({ reason, detail })

export const turnOf = perSession((session: Session) => {
  const { sessionBus } = session
  const leases = { script: { owner: "", until: 0 }, batch: { owner: "", until: 0 } }
  let running = false
  let mayOwnName = false

  const ownerOf = (kind: keyof typeof leases) => (Date.now() < leases[kind].until ? leases[kind].owner : undefined)

  /** Gives the name up once nothing here needs it. */
  const publish = () => {
    if (!mayOwnName || running || ownerOf("script") || ownerOf("batch") || heldOf(session).down.length > 0) return
    mayOwnName = false
    sessionBus.daemon("ReleaseName", "s", NAME).send()
  }

  const lease = (kind: keyof typeof leases, owner: string, keep: boolean) => {
    leases[kind] = { owner, until: keep ? Date.now() + KEPT_MS : 0 }
    if (keep) setTimeout(publish, KEPT_MS + 10).unref()
    publish()
  }

  const obstacleHere = (claim: Claim) => {
    const other = heldOf(session).down.find(({ holder }) => holder !== holderOf(claim))
    if (other?.holder.startsWith(conversationOf(claim)))
      return busy("held", "this conversation or its script holds a key or button down")
    if (other) return busy("busy", "another conversation is holding a key or button down")
    const script = ownerOf("script")
    return script && script !== conversationOf(claim)
      ? busy("busy", "another conversation is running a script")
      : undefined
  }

  const requestName = (flags = 0) => {
    mayOwnName = true
    const asked = sessionBus.daemon<number>("RequestName", "su", NAME, ALLOW_REPLACEMENT | DO_NOT_QUEUE | flags).send()
    return Effect.match(asked, { onSuccess: (answer) => answer !== EXISTS, onFailure: () => false })
  }

  /**
   * Runs `work` in the claim's turn. `prepare` starts its reading, so that this shares a round trip with taking the turn.
   * Work that is not `needed` to wait, as in a window behind the others, goes on during another's script.
   */
  const during = <P, A, E>(
    claim: Claim,
    prepare: () => P,
    work: (prepared: P) => Effect.Effect<A, E>,
    needed = Effect.succeed(true),
  ) =>
    Effect.gen(function* () {
      let ownerIsSilent = false
      let pinged = false
      for (const end = Date.now() + WAIT_MS; ; yield* pause(20)) {
        if (claim.holding && !heldOf(session).down.some(({ holder }) => holder === holderOf(claim))) {
          return yield* busy("released", "the keys and buttons that were held down have been released")
        }
        const isInBatch = (ownerOf("batch") ?? claim.batchId) !== claim.batchId
        const obstacle = obstacleHere(claim)
        let refusal = isInBatch
          ? busy("busy", "a batch of steps is running")
          : obstacle && (yield* needed)
            ? obstacle
            : undefined
        if (refusal?.reason === "held") return yield* refusal
        if (!refusal && !running) {
          running = true
          const attempt = Effect.gen(function* () {
            const granted = requestName(ownerIsSilent ? REPLACE_EXISTING : 0)
            const prepared = prepare()
            return (yield* granted) ? { result: yield* work(prepared) } : undefined
          })
          const done = yield* Effect.ensuring(
            attempt,
            Effect.sync(() => ((running = false), publish())),
          )
          if (done) return done.result
          refusal = busy("busy", "another client is at work")
          if (!pinged) {
            pinged = true
            // sshd keeps the socket of a client that has lost its network for hours.
            const ping = sessionBus.call(NAME, "/", ["org.freedesktop.DBus.Peer", "Ping"])
            yield* Effect.forkChild(Effect.catch(ping, ({ silent }) => Effect.sync(() => (ownerIsSilent = silent))))
          }
        }
        if (Date.now() > end) return yield* refusal ?? busy("busy", "another action is running")
      }
    })

  return {
    during,
    publish,
    /** Call it during the batch's turn, or with `renewOnly` at any time. */
    keepForBatch: (id: string, keep: boolean, renewOnly = false) => {
      if (!renewOnly || ownerOf("batch") === id) lease("batch", id, keep)
    },
    keepForScript: (claim: Claim, keep: boolean) => {
      const take = () => Effect.sync(() => lease("script", conversationOf(claim), keep))
      if (ownerOf("script") === conversationOf(claim)) return take()
      return keep ? during(claim, () => {}, take) : Effect.void
    },
  }
})
