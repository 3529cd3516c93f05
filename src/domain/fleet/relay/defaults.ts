// Imports nothing, because `farhand --help` loads it.
export const RELAY_DEFAULTS = {
  host: "127.0.0.1",
  port: 8787,
  basePath: "",
  /** Take the client's address from the last entry of `X-Forwarded-For`. */
  trustProxy: false,
  heartbeatMs: 10_000,
  graceMs: 30_000,
  /** Wrong pairing codes a minute from one address; 0 for no limit. */
  pairRateLimit: 5,
  keepDays: 30,
  keepRuns: 1000,
  maxBlobBytes: 2 * 2 ** 30,
  maxStorageBytes: 20 * 2 ** 30,
}
