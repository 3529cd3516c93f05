import { RELAY_DEFAULTS } from "./defaults.ts"

export interface RelayOptions extends Partial<typeof RELAY_DEFAULTS> {
  /** The folder for the operator token and the SQLite database. Without it, all is in memory. */
  readonly state?: string | undefined
  /** False keeps the SQLite database in memory even with `state`. */
  readonly persist?: boolean | undefined
  /** A `postgres://` URL, in place of SQLite. */
  readonly database?: string | undefined
  readonly operatorToken?: string | undefined
  /** A code of your own, good for one machine after each start. */
  readonly pairingCode?: string | undefined
  /** Paths of PEM files, or `auto` for a certificate of the relay's own, which it keeps in `state`. */
  readonly tls?: "auto" | { readonly cert: string; readonly key: string } | undefined
  /** Called with a new code after each pairing. */
  readonly onPairingCode?: ((code: string) => void) | undefined
}

export const resolveOptions = ({ tls: _, ...options }: RelayOptions) => {
  const given = { ...RELAY_DEFAULTS, ...options }
  return {
    ...given,
    basePath: given.basePath
      .split("/")
      .filter(Boolean)
      .map((part) => `/${part}`)
      .join(""),
    leaseMs: 2 * given.heartbeatMs + given.graceMs,
    sweepMs: Math.min(given.heartbeatMs, 1000),
    /** A machine that has been silent for this long is offline. */
    presenceMs: Math.max(2.5 * given.heartbeatMs, 5000),
  }
}
export type ResolvedOptions = ReturnType<typeof resolveOptions>
