import { hash } from "node:crypto"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { script } from "./script.ts"
import { style } from "./style.ts"

const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Farhand relay</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<header><h1>Farhand relay</h1><span id="status" role="status"></span><button id="signOut" hidden>Sign out</button></header>
<form id="signIn" class="card" hidden>
  <label for="token"><strong>Operator token</strong></label>
  <p class="soft">It is in operator-token.txt in the relay's state folder. This tab keeps it until you close it.</p>
  <input id="token" type="password" autocomplete="off" pattern="\\s*[!-~]+\\s*" required autofocus>
  <p id="problem" class="bad" role="alert"></p>
  <button>Show the fleet</button>
</form>
<main id="fleet" hidden>
  <nav>
    <section><h2>Machines</h2><div id="machines" class="card list"></div></section>
    <section><h2>Runs</h2><div id="runs" class="card list"></div></section>
  </nav>
  <div id="run"></div>
</main>
<script type="module">${script}</script>
</html>
`

const only = (source: string) => `'sha256-${hash("sha256", source, "base64")}'`

const policy = [
  "default-src 'none'",
  `script-src ${only(script)}`,
  `style-src ${only(style)}`,
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ")

/** The page itself holds no data. It reads the operator's routes with the token that its user types in. */
export const PageRoute = HttpRouter.add(
  "GET",
  "/",
  HttpServerResponse.text(page, {
    contentType: "text/html; charset=utf-8",
    headers: {
      "content-security-policy": policy,
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    },
  }),
)
