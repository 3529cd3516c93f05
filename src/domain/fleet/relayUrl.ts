import { X509Certificate } from "node:crypto"
import * as Result from "effect/Result"

export const isLoopback = (hostname: string) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/** A certificate's DER always starts so in base64url, and is longer than any path that a relay is served under. */
const PIN = /\+(MI[\w-]{200,})$/

/** An address is a URL, then perhaps `+` and the one certificate to trust there, whatever name it holds. */
export const splitAddress = (address: string): { readonly url: string; readonly certificate: string | undefined } => ({
  url: address.replace(PIN, ""),
  certificate: PIN.exec(address)?.[1],
})

export const pinnedAddress = (url: string, certificate: string | undefined): string =>
  certificate === undefined ? url : `${url}+${certificate}`

/** All that a machine needs to pair, as one word that no shell changes. */
export const joinLine = (address: string, pairingCode: string): string =>
  `${address}+${encodeURIComponent(pairingCode)}`

/** A line that a terminal has wrapped, or that was pasted with its quotes, reads as it was printed. */
export const parseJoinLine = (line: string): Result.Result<{ rabbit: string; pair: string }, string> => {
  const [, rabbit, code] = /^(https:\/\/.+\+MI[\w-]+)\+([^+]+)$/.exec(line.replace(/[\s"']/g, "")) ?? []
  const pair = Result.getOrUndefined(Result.try(() => decodeURIComponent(code ?? "")))
  return rabbit && pair
    ? Result.succeed({ rabbit, pair })
    : Result.fail(
        "--join takes the whole word that `farhand relay --tls auto` or `farhand pair` printed. Copy it again.",
      )
}

/** The certificate of an address, as PEM. Undefined when it is damaged. */
export const certificatePem = (certificate: string): string | undefined =>
  Result.getOrUndefined(Result.try(() => new X509Certificate(Buffer.from(certificate, "base64url")).toString()))

/**
 * The relay's address with no trailing slash, or why no token may be sent there.
 * `insecureHint` names the caller's own way to allow plain HTTP.
 */
export const relayBaseUrl = (
  text: string,
  insecure: boolean,
  insecureHint = "--insecure",
): Result.Result<string, string> => {
  const { url: plain, certificate } = splitAddress(text.trim())
  if (/\+MI[\w-]{20}/.test(plain) || (certificate && !(plain.startsWith("https:") && certificatePem(certificate)))) {
    return Result.fail(
      "The relay's address must be its https:// URL, + and its whole certificate, and no more. Copy it again.",
    )
  }
  const url = URL.parse(plain)
  if (url === null || !["http:", "https:"].includes(url.protocol)) {
    return Result.fail("The relay's address must be a URL that starts with http:// or https://.")
  }
  if (url.username !== "" || url.password !== "" || url.search !== "") {
    return Result.fail("The relay's address must hold no user name, password or query.")
  }
  if (url.protocol === "http:" && !insecure && !isLoopback(url.hostname)) {
    return Result.fail(
      `Refusing to send a token to ${url.host} over plain HTTP. Use https://, or ${insecureHint} on a network that you trust.`,
    )
  }
  return Result.succeed(pinnedAddress(url.origin + url.pathname.replace(/(?<!\/)\/+$/, ""), certificate))
}
