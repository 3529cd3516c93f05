import { createHash, createHmac } from "node:crypto"
import { matchesHostPatterns } from "./hostPatterns.ts"

export interface HostKey {
  /** Such as `ssh-ed25519`. */
  readonly type: string
  readonly fingerprint: string
}

/** What a pin or a line of known_hosts says about one host. A pinned fingerprint has no type. */
export interface HostKeyRecord {
  readonly type: string | undefined
  readonly fingerprint: string
  readonly revoked: boolean
  readonly recordedIn: string
}

export type HostKeyVerdict =
  | { readonly status: "trusted" | "unknown" }
  | { readonly status: "changed" | "revoked"; readonly recordedIn: string }

/** Describes a public key in SSH wire format, which starts with its type. */
export const describeKey = (blob: Buffer): HostKey => ({
  type: blob.length < 4 ? "" : blob.toString("latin1", 4, 4 + blob.readUInt32BE(0)),
  fingerprint: `SHA256:${createHash("sha256").update(blob).digest("base64").replace("=", "")}`,
})

/** The name under which OpenSSH files a host's keys. */
export const knownHostsName = (host: string, port: number): string =>
  port === 22 ? host.toLowerCase() : `[${host.toLowerCase()}]:${port}`

export const knownHostsLine = (name: string, blob: Buffer): string =>
  `${name} ${describeKey(blob).type} ${blob.toString("base64")}`

const namesHost = (hosts: string, name: string) => {
  const [, version, salt, digest] = hosts.split("|")
  if (version !== "1" || salt === undefined) return matchesHostPatterns(hosts.split(","), name)
  return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === digest
}

/**
 * The lines of a known_hosts file that speak of `name`. A damaged key still counts as a record, so that it is
 * refused and not taken for a new host. Certificate authorities are left out: ssh2 asks for no certificates.
 */
export const recordsFor = (name: string, text: string, file: string): Array<HostKeyRecord> =>
  text.split(/\r\n?|\n/).flatMap((line, index) => {
    const fields = line.trim().split(/\s+/)
    const marker = fields[0]?.startsWith("@") ? fields.shift() : undefined
    const [hosts = "", type, key = ""] = fields
    if (hosts.startsWith("#") || type === undefined || (marker && marker !== "@revoked") || !namesHost(hosts, name))
      return []
    const { fingerprint } = describeKey(Buffer.from(key, "base64"))
    return [{ type, fingerprint, revoked: marker !== undefined, recordedIn: `${file} line ${index + 1}` }]
  })

/** Reads the `hostKey` setting, whose shape the config schema has checked. */
export const pinnedRecord = (pin: string): HostKeyRecord => {
  const blob = /(?:^|\s)(AAAA\S+)/.exec(pin)?.[1]
  const key = blob
    ? describeKey(Buffer.from(blob, "base64"))
    : { type: undefined, fingerprint: pin.trim().replace(/=$/, "") }
  return { ...key, revoked: false, recordedIn: "the hostKey setting" }
}

/** The first source that knows the host decides, so a stale record further down cannot vouch for an old key. */
export const decidingRecords = (sources: ReadonlyArray<ReadonlyArray<HostKeyRecord>>): Array<HostKeyRecord> => [
  ...sources.flat().filter((record) => record.revoked),
  ...(sources.map((records) => records.filter((record) => !record.revoked)).find((records) => records.length > 0) ??
    []),
]

/** A known host that shows a key of a new type counts as changed: an impostor could otherwise pass as a new host. */
export const judgeHostKey = (key: HostKey, records: ReadonlyArray<HostKeyRecord>): HostKeyVerdict => {
  const same = records.filter((record) => record.fingerprint === key.fingerprint)
  const revocation = same.find((record) => record.revoked)
  if (revocation) return { status: "revoked", recordedIn: revocation.recordedIn }
  if (same.length > 0) return { status: "trusted" }
  const others = records.filter((record) => !record.revoked)
  const other = others.find((record) => record.type === key.type) ?? others[0]
  return other ? { status: "changed", recordedIn: other.recordedIn } : { status: "unknown" }
}
