/** How the relay's page and the watch page are served. */
import { hash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServerResponse from "effect/http/HttpServerResponse"

export const pageHeaders = {
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
}

/** `style` is the text of the page's one style element. */
export const pageResponse = (html: string, style: string) => {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'sha256-${hash("sha256", style, "base64")}'`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "trusted-types report",
    "require-trusted-types-for 'script'",
  ].join("; ")
  const headers = { ...pageHeaders, "content-security-policy": policy }
  return HttpServerResponse.text(html, { contentType: "text/html; charset=utf-8", headers })
}

/** For a route that ends in `*`. `undefined` when the page has no such module. */
export const scriptResponse = Effect.fnUntraced(function* (load: () => Promise<{ pageFiles: Record<string, string> }>) {
  const { "*": path = "" } = yield* HttpRouter.params
  const { pageFiles } = yield* Effect.promise(load)
  if (!Object.hasOwn(pageFiles, path)) return undefined
  return HttpServerResponse.text(pageFiles[path]!, {
    contentType: "text/javascript; charset=utf-8",
    headers: pageHeaders,
  })
})
