import { isIPv6 } from "node:net"
import { hostname } from "node:os"
import { pinnedAddress } from "../../../domain/fleet/relayUrl.ts"
import type { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"

const LOOPBACK_OF: Readonly<Record<string, string>> = { "0.0.0.0": "127.0.0.1", "::": "::1" }

/** How a listening relay is reached. */
export const addressesOf = ({ host, tls, basePath }: RelayConfig["Service"], port: number) => {
  const at = (name: string) => `${tls ? "https" : "http"}://${isIPv6(name) ? `[${name}]` : name}:${port}${basePath}`
  const url = at(LOOPBACK_OF[host] ?? host)
  return {
    /** From this machine. */
    url,
    /** The same, with the certificate to pin if it has its own. */
    local: pinnedAddress(url, tls?.pin),
    /** From other machines, as far as the relay can tell. */
    remote: pinnedAddress(host in LOOPBACK_OF ? at(hostname()) : url, tls?.pin),
  }
}
