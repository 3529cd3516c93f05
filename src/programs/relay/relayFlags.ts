import type * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { RELAY_DEFAULTS as defaults } from "../../domain/fleet/relay/defaults.ts"
import { optionalFlag, switchFlag } from "../cli/flags.ts"
import { textFlag as text } from "../cli/fleet/flags.ts"

const MiB = 2 ** 20

const whole = (name: string, fallback: number, [least, most]: readonly [number, number], description: string) =>
  Flag.Int(name).pipe(
    Flag.filter(
      (value) => value >= least && value <= most,
      () => `a number from ${least} to ${most}`,
    ),
    Flag.withDescription(description),
    Flag.withDefault(fallback),
  )

export const relayFlags = {
  host: Flag.String("host").pipe(
    Flag.filter(
      (host) => host.trim() !== "",
      () => "an address, such as 0.0.0.0",
    ),
    Flag.withDescription("Address to listen on; 0.0.0.0 for all"),
    Flag.withDefault(defaults.host),
  ),
  port: whole("port", defaults.port, [0, 65_535], "Port; 0 for any free one"),
  state: text("state", "DIR", "Folder for the database and operator token (default: relay in Farhand's state folder)"),
  database: text(
    "database",
    "URL",
    "A postgres:// URL that several relays may share (default: FARHAND_DATABASE_URL, else SQLite)",
  ),
  noPersist: switchFlag("no-persist", "Keep machines and runs in memory only"),
  tls: optionalFlag(
    Flag.Literals("tls", ["auto"]),
    "Serve TLS with a certificate of its own, and print a line for `farhand agent --join`",
  ),
  tlsCert: text("tls-cert", "FILE", "PEM certificate chain"),
  tlsKey: text("tls-key", "FILE", "PEM private key"),
  basePath: Flag.String("base-path").pipe(
    Flag.withDescription("Also serve under this path, for a proxy"),
    Flag.withDefault(""),
  ),
  trustProxy: switchFlag("trust-proxy", "Take a client's address from X-Forwarded-For"),
  operatorToken: text(
    "operator-token",
    "TOKEN",
    "Default: W2M_OPERATOR_TOKEN, else the one in the state folder, else a new one",
  ),
  pairingCode: text("pairing-code", "CODE", "The first pairing code, in place of a random one"),
  pairRateLimit: whole(
    "pair-rate-limit",
    defaults.pairRateLimit,
    [0, 1e6],
    "Wrong pairing codes a minute from one address; 0 for no limit",
  ),
  heartbeatMs: whole("heartbeat-ms", defaults.heartbeatMs, [10, 3_600_000], "Time between heartbeats"),
  graceMs: whole(
    "grace-ms",
    defaults.graceMs,
    [0, 86_400_000],
    "A machine is lost after two missed heartbeats and this long",
  ),
  keepDays: whole("keep-days", defaults.keepDays, [1, 36_500], "Delete finished runs after this many days"),
  keepRuns: whole("keep-runs", defaults.keepRuns, [1, 1e7], "Keep at most this many finished runs"),
  maxBlobMb: whole("max-blob-mb", defaults.maxBlobBytes / MiB, [1, 1e6], "Largest sync pack or artifact, in MiB"),
  maxStorageMb: whole("max-storage-mb", defaults.maxStorageBytes / MiB, [1, 1e8], "Room for all of those, in MiB"),
  json: switchFlag("json", "Print the address and each pairing code as JSON lines"),
}

export type RelayFlags = Command.Command.Config.Infer<typeof relayFlags>
