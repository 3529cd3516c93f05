import type { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import ssh2, { type Client, type ServerHostKeyAlgorithm } from "ssh2"
import type { Credential } from "./credentials.ts"

export type Handshake =
  | { readonly outcome: "ready"; readonly client: Client }
  /** `accepts` said no to this key, so no credential was sent. */
  | { readonly outcome: "key"; readonly blob: Buffer }
  | { readonly outcome: "refused" }
  | { readonly outcome: "broken"; readonly reason: string }

/** ssh2's key types in its order of preference, each with the algorithms that sign with it. */
export const hostKeyAlgorithms = new Map<string, ReadonlyArray<ServerHostKeyAlgorithm>>([
  ["ssh-ed25519", ["ssh-ed25519"]],
  ["ecdsa-sha2-nistp256", ["ecdsa-sha2-nistp256"]],
  ["ecdsa-sha2-nistp384", ["ecdsa-sha2-nistp384"]],
  ["ecdsa-sha2-nistp521", ["ecdsa-sha2-nistp521"]],
  ["ssh-rsa", ["rsa-sha2-512", "rsa-sha2-256", "ssh-rsa"]],
])

interface HandshakeOptions {
  readonly user: string
  readonly keyTypes: ReadonlyArray<string>
  readonly accepts: (blob: Buffer) => boolean
  readonly credentials: ReadonlyArray<Credential>
  readonly keepaliveMs: number
}

/** One try at a login over `socket`, which it leaves to the caller to close. */
export const handshake = (socket: Duplex, options: HandshakeOptions) =>
  Effect.callback<Handshake>((resume) => {
    const finish = (result: Handshake) => resume(Effect.succeed(result))
    const client = new ssh2.Client()
    const waiting = [...options.credentials]
    let keyAccepted = false
    // These listeners stay for the life of the client: an `error` event without one would end the process.
    client.on("ready", () => finish({ outcome: "ready", client }))
    client.on("close", () => finish({ outcome: "broken", reason: "it closed the connection" }))
    client.on("error", (error) => {
      // ssh2 reports an absent agent and goes on to the next credential.
      if (error.level === "agent") return
      const refused =
        error.level === "client-authentication" || (keyAccepted && /authentication failures/i.test(error.message))
      finish(refused ? { outcome: "refused" } : { outcome: "broken", reason: error.message })
    })
    client.connect({
      sock: socket,
      username: options.user,
      readyTimeout: 0,
      keepaliveInterval: options.keepaliveMs,
      // Silence is judged by all traffic, not by these answers, which can wait behind a large transfer.
      keepaliveCountMax: Number.MAX_SAFE_INTEGER,
      algorithms: { serverHostKey: options.keyTypes.flatMap((type) => hostKeyAlgorithms.get(type) ?? []) },
      hostVerifier: (blob: Buffer) => {
        keyAccepted = options.accepts(blob)
        if (!keyAccepted) finish({ outcome: "key", blob })
        return keyAccepted
      },
      authHandler: (offered: Array<string> | null, _partial, next) => {
        // Only a failed try tells what the server offers.
        if (offered === null && waiting[0]?.orElse) return next({ type: "none", username: options.user })
        const { method, orElse } = waiting.shift() ?? {}
        const needsOther = method && orElse && !offered?.includes(method.type) && offered?.includes(orElse.type)
        next((needsOther ? orElse : method) ?? (false as never))
      },
    })
  })
