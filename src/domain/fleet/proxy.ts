/** Which proxy leads to a relay, by the variables that curl and git read. */
import { BlockList, isIP } from "node:net"
import * as Result from "effect/Result"
import { isLoopback } from "./relayUrl.ts"

type Env = Readonly<Record<string, string | undefined>>

export interface Proxy {
  readonly variable: string
  readonly url: URL
}

/** Each is read by name, since Windows' own environment ignores case and a copy of it would not. */
const firstSet = (env: Env, ...names: Array<string>) =>
  names.flatMap((name) => [name.toLowerCase(), name]).find((name) => env[name]?.trim())

/** `10.0.0.0/8` or `10.0.0.1-10.0.0.9`. */
const isInRange = (address: string, range: string) => {
  const family = isIP(address) === 6 ? "ipv6" : "ipv4"
  const [, start = "", kind, end = ""] = /^([^/-]+)([/-])(.+)$/.exec(range) ?? []
  if (isIP(start) === 0 || isIP(start) !== isIP(address)) return false
  const list = new BlockList()
  const added = Result.try(() =>
    kind === "/" ? list.addSubnet(start, Number(end), family) : list.addRange(start, end, family),
  )
  return Result.isSuccess(added) && list.check(address, family)
}

const isExempt = ({ hostname, port, protocol }: URL, entry: string) => {
  const host = hostname.replace(/^\[|\]$/g, "")
  const suffix = `.${entry.replace(/^\*?\./, "")}`
  const names = [host, hostname, `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`]
  return entry === "*" || names.some((name) => `.${name}`.endsWith(suffix)) || isInRange(host, entry)
}

/** `undefined` for a direct connection. A failure never quotes the variable, which may hold a password. */
export const proxyFor = (relay: URL, env: Env): Result.Result<Proxy | undefined, string> => {
  const wanted = relay.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY"
  const variable = firstSet(env, wanted, "ALL_PROXY")
  const exempt = env[firstSet(env, "NO_PROXY") ?? "NO_PROXY"]?.toLowerCase().match(/[^\s,]+/g) ?? []
  if (variable === undefined || isLoopback(relay.hostname) || exempt.some((entry) => isExempt(relay, entry))) {
    return Result.succeed(undefined)
  }
  const value = env[variable]!.trim()
  const url = URL.parse(value.includes("://") ? value : `http://${value}`)
  if (url === null) return Result.fail(`${variable} is not a URL`)
  if (/^(?:https?|socks(?:4a?|5h?)?):$/.test(url.protocol) && url.hostname) return Result.succeed({ variable, url })
  return Result.fail(
    `${variable} must be an http://, https:// or socks5:// URL. Correct it, or add ${relay.hostname} to NO_PROXY`,
  )
}
