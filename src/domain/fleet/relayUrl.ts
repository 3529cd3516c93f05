import * as Result from "effect/Result"

export const isLoopback = (hostname: string) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/**
 * The relay's address with no trailing slash, ready for a route to be appended, or why no token may be sent there.
 * `insecureHint` names the caller's own way to allow plain HTTP.
 */
export const relayBaseUrl = (
  text: string,
  insecure: boolean,
  insecureHint = "--insecure",
): Result.Result<string, string> => {
  const url = URL.parse(text.trim())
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
  return Result.succeed(url.origin + url.pathname.replace(/(?<!\/)\/+$/, ""))
}
