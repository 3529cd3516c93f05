import { chromium } from "playwright-core"
import { chromiumPath } from "../../../scripts/rig/chromium.ts"
import { waitFor } from "../../../scripts/rig/waitFor.ts"
import { cliFromSource } from "../../entry/support.ts"
import { startNode } from "../../support/nodeProcess.ts"

/** Runs `farhand watch` with that state folder. */
export const startWatcher = async (home, args = [], cli = cliFromSource) => {
  const watcher = startNode([cli, "watch", ...args], { env: { ...process.env, FARHAND_HOME: home, DSH_HOME: home } })
  const ended = watcher.done.then(({ stderr }) => Promise.reject(new Error(`farhand watch ended: ${stderr}`)))
  const url = await Promise.race([
    waitFor("the page's address", () => /http:\S+/.exec(watcher.said())?.[0], 120_000),
    ended,
  ])
  const { origin, hash } = new URL(url)
  const headers = { authorization: `Bearer ${hash.slice(1)}` }
  /** A request as the page makes it. */
  const ask = (path, method = "GET", signal = undefined) => fetch(`${origin}/${path}`, { method, headers, signal })
  return { ...watcher, url, ask, [Symbol.asyncDispose]: async () => void (await watcher.kill("SIGINT")) }
}

/** A page in Chromium, with the errors that it has had. */
export const openBrowser = async () => {
  const browser = await chromium.launch({ executablePath: await chromiumPath() })
  const page = await browser.newPage({ viewport: { width: 1360, height: 720 } })
  const errors = []
  page.on("pageerror", (error) => errors.push(error.message))
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && errors.push(message.text()))
  return { page, errors, [Symbol.asyncDispose]: () => browser.close() }
}
