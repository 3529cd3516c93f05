/** What to say when the way to a relay fails at a proxy. Nothing here quotes the proxy's login. */
import * as HttpClientError from "effect/http/HttpClientError"
import * as Predicate from "effect/Predicate"
import type { Proxy } from "../../../domain/fleet/proxy.ts"
import { LinkFailure } from "./retry.ts"

export const PROXY_FAULT = "PROXY_FAULT"

const fault = ({ url, variable }: Proxy, what: string) =>
  new LinkFailure({ status: 0, code: PROXY_FAULT, message: `the proxy ${url.host}, which ${variable} names, ${what}` })

const OR_PASS_BY = "or add the relay's host to NO_PROXY"

export const proxyDown = (proxy: Proxy, why: unknown) =>
  fault(proxy, `cannot be reached: ${why}. Start that proxy, ${OR_PASS_BY}`)

export const proxyLoginRefused = (proxy: Proxy) => {
  const { protocol, host, username } = proxy.url
  const form = `${protocol}//USER:PASSWORD@${host}, with signs such as @ and # percent-encoded`
  return fault(proxy, `${username ? "refused the user or password" : "wants a login"}. Write it as ${form}`)
}

export const proxyNotThrough = (proxy: Proxy, why: string) =>
  fault(
    proxy,
    `did not connect to it: ${why}. Check that the relay runs and that the proxy may reach it, ${OR_PASS_BY}`,
  )

/** With a proxy, that is the only address that is dialled. */
const NOT_DIALLED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH)$/
/** tinyproxy answers a wrong password with 401. */
const isAboutLogin = (status: unknown) => status === 407 || status === 401

/** For a request that got no reply. */
export const blamingProxy = (proxy: Proxy | undefined, error: unknown): LinkFailure | undefined => {
  const cause = HttpClientError.isHttpClientError(error) ? error.reason.cause : undefined
  if (!proxy || !Predicate.hasProperty(cause, "code")) return undefined
  if (NOT_DIALLED.test(String(cause.code))) return proxyDown(proxy, cause.code)
  if (cause.code !== "ERR_PROXY_TUNNEL") return undefined
  if (!Predicate.hasProperty(cause, "statusCode")) return proxyNotThrough(proxy, "it gave no answer")
  return isAboutLogin(cause.statusCode) ? proxyLoginRefused(proxy) : proxyNotThrough(proxy, `HTTP ${cause.statusCode}`)
}

/** Plain HTTP takes no tunnel, so there an HTTP proxy refuses with a reply in the relay's place. */
export const blamingLogin = (proxy: Proxy | undefined, relay: URL, failure: LinkFailure): LinkFailure =>
  proxy?.url.protocol.startsWith("http") &&
  relay.protocol === "http:" &&
  failure.code === "HTTP" &&
  isAboutLogin(failure.status)
    ? proxyLoginRefused(proxy)
    : failure
