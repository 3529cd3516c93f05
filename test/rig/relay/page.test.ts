import { chromium } from "playwright-core"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { embeddedRelay } from "../../relay/support/relay.ts"
import { EXTENDED } from "../../relay/support/wire.ts"
import { chromiumPath } from "../support/index.ts"

let browser
beforeAll(async () => void (browser = await chromium.launch({ executablePath: await chromiumPath() })))
afterAll(() => browser.close())

const openPage = async (options) => {
  const relay = await embeddedRelay(options)
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } })
  const seen = { errors: [], methods: new Set() }
  page.on("pageerror", (error) => seen.errors.push(error.message))
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && seen.errors.push(message.text()),
  )
  page.on("request", (request) => seen.methods.add(request.method()))
  onTestFinished(() => page.close().then(relay.stop))
  await page.goto(relay.url)
  const signIn = async (token = relay.token) => {
    await page.getByLabel("Operator token").fill(token)
    await page.getByRole("button", { name: "Show the fleet" }).click()
  }
  return { relay, page, seen, signIn }
}

const print = (machine, { task_id, index }, text, stream = "stdout") =>
  machine.ok("POST", "/v1/output", { task_id, index, chunks: [{ stream, text }] })

it("shows nothing without the operator token, also under a base path", async () => {
  const { relay, page, signIn } = await openPage({ basePath: "fleet" })
  const machine = await relay.join("secret-box")
  await signIn(machine.token)
  await page.getByText("That is not this relay's operator token.").waitFor()
  expect(await page.content()).not.toContain("secret-box")
  await signIn()
  await page.getByText("secret-box").waitFor()
  await page.reload()
  await page.getByText("1 of 1 machine online").waitFor()
  await page.getByRole("button", { name: "Sign out" }).click()
  await expect.poll(() => page.content()).not.toContain("secret-box")
})

it("follows a run to its verdict, only reads, and keeps names and output as text", async () => {
  const { relay, page, seen, signIn } = await openPage()
  const markup = `<img src=x onerror="document.title='ran'"><b>bold</b></pre><script>document.title='ran'</script>`
  const [one, two] = [await relay.join(markup, EXTENDED), await relay.join("two", EXTENDED)]
  await relay.submit({ command_argv: ["echo", markup] })
  const offer = await one.offer()
  await one.beat(offer)
  await print(one, offer, "printed before the page opened\n")
  await signIn()
  await page.getByText("printed before the page opened").waitFor()
  await print(one, offer, `\u001b[31m${markup}\u001b[0m`)
  await expect.poll(() => page.locator("pre").first().textContent()).toBe(`printed before the page opened\n${markup}`)

  await one.report(offer, { stdout: `${markup}\n` })
  await two.work({ stdout: "other\n" })
  await page.locator("#run .badge", { hasText: "divergent" }).waitFor()
  await expect.poll(() => page.locator("#run").textContent()).toContain("Differences")
  expect(await page.locator("main img, main b, main script").count()).toBe(0)
  expect([await page.title(), seen.errors, [...seen.methods]]).toEqual(["Farhand relay", [], ["GET"]])
})

// With FARHAND_PICTURES set to a folder, this also takes the pictures for the docs.
it("lists machines and runs, and opens the run that is clicked", async () => {
  const { relay, page, signIn } = await openPage()
  const picture = (name) =>
    process.env.FARHAND_PICTURES && page.screenshot({ path: `${process.env.FARHAND_PICTURES}/${name}.png` })
  const on = (os, arch, more) => ({ ...EXTENDED, platform: { os, arch }, ...more })
  const fleet = [
    await relay.join("win-desktop", on("windows", "x64", { labels: ["gpu"] })),
    await relay.join("mac-mini", on("macos", "arm64")),
    await relay.join("linux-builder", on("linux", "x64", { slots: 4 })),
  ]
  const run = async (command_argv, resultOn) => {
    await relay.submit({ command_argv, created_by: "linux-builder" })
    for (const [place, machine] of fleet.entries())
      await machine.work({ duration_ms: 2400 - 500 * place, ...resultOn(place) })
  }
  await run(["npm", "run", "lint"], () => ({}))
  await run(["npm", "run", "build"], (place) => (place === 0 ? { status: "nonzero_exit", exit_code: 1 } : {}))
  await run(["node", "scripts/invoice.js"], (place) => ({
    stdout: `orders: 12\nshipping: 4.90\ntotal: ${place === 0 ? 41 : 42}.00\n`,
  }))
  await relay.submit({ command_argv: ["npm", "test"], created_by: "linux-builder" })
  await relay.pair("old-laptop", on("windows", "x64"))
  const files = ["cart", "checkout", "currency", "invoice", "paths", "search", "shipping"]
  for (const [place, machine] of fleet.entries()) {
    const offer = await machine.offer()
    await machine.beat(offer)
    await print(
      machine,
      offer,
      `> shop@1.4.0 test\n\n${files
        .slice(0, 4 + place)
        .map((file) => ` ✓ test/${file}.test.ts\n`)
        .join("")}`,
    )
    if (place === 0) await print(machine, offer, " ✗ test/paths.test.ts\n   expected 'a\\b' to be 'a/b'\n", "stderr")
  }
  await signIn()
  await page.getByText("test/search.test.ts").waitFor()
  await expect
    .poll(() => page.locator("#machines .badge").allTextContents())
    .toEqual(["online", "online", "online", "offline"])
  await expect
    .poll(() => page.locator("#runs .badge").allTextContents())
    .toEqual(["running", "divergent", "partial: mixed", "consistent"])
  await picture("relay-page-live")

  await page.getByRole("link", { name: "scripts/invoice.js" }).click()
  await page.locator("pre .bad", { hasText: "total: 4" }).waitFor()
  await picture("relay-page-verdict")
})
