import { chromium } from "playwright-core"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { htmlReport } from "../../../src/domain/fleet/reports/html.ts"
import { embeddedRelay, relayProcess } from "../../relay/support/relay.ts"
import { EXTENDED, Machine, Operator } from "../../relay/support/wire.ts"
import { scratchFolder } from "../../support/core.ts"
import { chromiumPath } from "../support/index.ts"

let browser
beforeAll(async () => void (browser = await chromium.launch({ executablePath: await chromiumPath() })))
afterAll(() => browser.close())

const PHONE = { width: 390, height: 800 }

const openPage = async (options, start = embeddedRelay) => {
  const relay = await start(options)
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } })
  page.on("dialog", (dialog) => dialog.accept())
  const seen = { errors: [], methods: new Set() }
  page.on("pageerror", (error) => seen.errors.push(error.message))
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && seen.errors.push(message.text()),
  )
  page.on("request", (request) => seen.methods.add(request.method()))
  onTestFinished(() => page.close().then(() => relay.stop()))
  await page.goto(relay.url)
  const signIn = async (token = relay.token) => {
    await page.getByLabel("Operator token").fill(token)
    await page.getByRole("button", { name: "Show the fleet" }).click()
  }
  return { relay, page, seen, signIn }
}

const textOf = (page, selector) => expect.poll(() => page.locator(selector).allTextContents(), { timeout: 15_000 })
const click = (page, name) => page.getByRole("button", { name }).click()
const FAILED = { status: "nonzero_exit", exit_code: 3 }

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

it("follows a run to its verdict, changes nothing by itself, and keeps names and output as text", async () => {
  const { relay, page, seen, signIn } = await openPage()
  const markup = `<img src=x onerror="document.title='ran'"><b>bold</b></pre><script>document.title='ran'</script>`
  const [one, two] = [await relay.join(markup, EXTENDED), await relay.join("two", EXTENDED)]
  await relay.submit({ command_argv: ["echo", markup] })
  const offer = await one.offer()
  await one.beat(offer)
  await one.print(offer, "printed before the page opened\n")
  await signIn()
  await page.getByText("printed before the page opened").waitFor()
  await one.print(offer, `\u001b[31m${markup}\u001b[0m\n`)
  await expect.poll(() => page.locator("pre").first().textContent()).toBe(`printed before the page opened\n${markup}\n`)

  await one.report(offer, { stdout: `${markup}\n` })
  await two.work({ stdout: "other\n" })
  await page.locator("#run .badge", { hasText: "divergent" }).waitFor()
  await expect.poll(() => page.locator("#run").textContent()).toContain("stdout differs")
  expect(await page.locator("main img, main b, main script").count()).toBe(0)
  expect([await page.title(), seen.errors, [...seen.methods]]).toEqual(["Farhand relay", [], ["GET"]])
})

it("adds a machine, cancels a run, runs it again and removes the machine", async () => {
  const { relay, page, signIn } = await openPage()
  await signIn()
  await click(page, "Add a machine")
  const [, url, pairing_code] = /--rabbit (\S+) --pair (\S+)/.exec(await page.locator("#invitation pre").textContent())
  const machine = new Machine(url, "laptop")
  machine.token = (await machine.ok("POST", "/v1/pair", { ...machine.profile, pairing_code })).device_token
  await machine.attach()
  await relay.pair("asleep")

  await relay.submit({ command_argv: ["npm", "test"] })
  await machine.offer()
  await page.getByText("Not taking part: asleep (offline)").waitFor()
  await click(page, "Cancel")
  await page.locator(".report").getByText("Did not take part: asleep (offline)").waitFor()
  await click(page, "Remove asleep")
  await textOf(page, "#machines strong").toEqual(["laptop"])
  await click(page, "Run again")
  expect((await machine.work()).command_argv).toEqual(["npm", "test"])
  await textOf(page, "#runs .badge").toEqual(["consistent", "partial: incomplete"])
  await textOf(page, ".report h1").toEqual(["consistent"])
})

it("reaches older runs, searches all of them, and keeps the focus on a run that is opened", async () => {
  const { relay, page, signIn } = await openPage()
  await relay.join("m")
  for (let n = 0; n < 66; n++) await relay.submit({ command_argv: ["job", `number-${n}.`] })
  await signIn()
  const rows = page.locator("#runs a")
  await expect.poll(() => rows.count()).toBe(50)
  await rows.nth(10).press("Enter")
  await textOf(page, "#run h3").toEqual(["job number-55."])
  await relay.submit({ command_argv: ["newest"] })
  await page.locator("#runs").getByText("newest").waitFor()
  await page.keyboard.press("Tab")
  expect(await page.locator("#runs :focus code").textContent()).toBe("job number-54.")

  await page.getByLabel("Search runs").fill("NUMBER-3. job")
  await textOf(page, "#runs code").toEqual(["job number-3."])
  await page.getByLabel("Search runs").fill("")
  await click(page, "Show older runs")
  await expect.poll(() => rows.count()).toBe(67)
  expect(await page.locator("#older").isHidden()).toBe(true)
})

it("gives a link that reads one run and can do nothing else, and fits a long queue on a phone", async () => {
  const { relay, page, signIn } = await openPage()
  const machine = await relay.join("m", EXTENDED)
  const items = Array.from({ length: 60 }, (_, n) => `test/integration/checkout/paymentGateway${n}.test.js`)
  await relay.submit({ task_id: "other" })
  await machine.work()
  await relay.submit({ task_id: "queue", command_argv: ["t", "{items}"], items, batch_size: 1 })
  await signIn()
  await textOf(page, "#run h3").toEqual(["t {items}"])
  await click(page, "Share a link")
  const link = await page.locator("#run .whole").textContent()

  const guest = await browser.newPage({ viewport: PHONE })
  onTestFinished(() => guest.close())
  await guest.goto(`${link}).`)
  await textOf(guest, ".panes .badge").toEqual(["waiting"])
  for (const n of items.keys()) await machine.work({ stdout: `item ${n}\n`, ...(n === 57 && FAILED) })
  await textOf(guest, ".report h1").toEqual(["failed"])
  expect(await guest.locator(".machines tr").nth(1).textContent()).toContain("paymentGateway57")
  expect(await guest.locator("details[open] pre").allTextContents()).toEqual(["item 57\n"])
  expect(await guest.locator("button:visible").count()).toBe(0)

  await page.setViewportSize(PHONE)
  await page.locator(".report").waitFor()
  const report = await browser.newPage({ viewport: PHONE })
  onTestFinished(() => report.close())
  await report.setContent(htmlReport((await relay.view("queue")).aggregate))
  for (const tab of [guest, page, report]) {
    const widths = await tab
      .locator("html, .machines")
      .evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth))
    expect(widths).toEqual([0, 0])
  }
  expect((await page.locator("#run").boundingBox()).y).toBeLessThan(200)

  const reader = new Operator(relay.url, link.split("~")[1])
  const tries = [
    ["GET", "/page/runs/queue"],
    ["GET", "/page/runs/other"],
    ["GET", "/v1/tasks"],
    ["POST", "/v1/tasks/queue/again"],
  ]
  expect(await Promise.all(tries.map(async (how) => (await reader.call(...how)).status))).toEqual([200, 401, 401, 401])
})

it("shows output as a terminal would, a failure at once, and what it had through a frozen and a restarted relay", async () => {
  const [state, port] = [scratchFolder(), String(await freePort())]
  const start = () => relayProcess(state, ["--port", port])
  const { relay, page, signIn } = await openPage({}, start)
  const [quiet, loud] = [await relay.join("quiet", EXTENDED), await relay.join("loud", EXTENDED)]
  await relay.submit()
  const [first, second] = [await quiet.offer(), await loud.offer()]
  await Promise.all([quiet.beat(first), loud.beat(second)])
  await quiet.print(
    first,
    "\x1b]0;title\x07\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\x1b(B\r\n10%\r50%\r100%\n",
  )
  for (let n = 0; n < 8; n++) await loud.print(second, `${"noise ".repeat(9000)}\n`)
  await loud.report(second, FAILED)
  await signIn()
  await textOf(page, ".panes pre").toEqual([
    "link\n100%\n",
    expect.stringMatching(/^\[some output is not shown live\]\nnoise/),
  ])
  await textOf(page, ".panes .badge").toEqual(["running", "failed"])

  const colour = () =>
    page
      .locator("#machines .badge")
      .first()
      .evaluate((badge) => getComputedStyle(badge).color)
  const green = await colour()
  process.kill(relay.pid, "SIGSTOP")
  await textOf(page, "#status").toEqual(["The relay does not answer. Trying again."])
  expect(await colour()).not.toBe(green)
  await relay.stop()
  const restarted = await start()
  onTestFinished(() => restarted.stop())
  await quiet.print(first, "after\n")
  await textOf(page, ".panes .card:first-child pre").toEqual([
    "link\n100%\n[the relay was away; output may be missing here]\nafter\n",
  ])
})

it("shows a failing test's message and an artifact that differs, as the report does", async () => {
  const { relay, page, signIn } = await openPage()
  const [mac, win] = [await relay.join("mac", EXTENDED), await relay.join("win", EXTENDED)]
  await relay.submit({ junit: ["junit.xml"], artifacts: ["dist/*"] })
  const result = (digit, test) => ({
    tests: { cases: [{ file: "sum.test.js", name: "adds", duration_ms: 1, ...test }], unreadable: [] },
    artifacts: [{ path: "dist/app.js", bytes: 1, sha256: digit.repeat(64) }],
  })
  await mac.work(result("1", { status: "passed" }))
  await win.work({ ...result("2", { status: "failed", message: "expected 41 to be 42" }), ...FAILED })
  await signIn()
  await textOf(page, ".report").toEqual([
    expect.stringMatching(/1 passed, 1 failed[^]*expected 41 to be 42[^]*dist\/app\.js/),
  ])
})

it("shows a run's variables, progress and retry, and then what is flaky, new and old, as the report does", async () => {
  const { relay, page, seen, signIn } = await openPage()
  const features = { features: ["extended", "env"] }
  const [mac, win] = [await relay.join("mac", features), await relay.join("win", features)]
  const env = { SEED: "7", API_TOKEN: "made-up-Zq92-vK7" }
  const report = async (machine, failing) => {
    const offer = await machine.offer()
    const cases = ["adds", "rounds"].map((name) => ({
      file: "sum.js",
      name,
      duration_ms: 1,
      status: failing.includes(name) ? "failed" : "passed",
    }))
    await machine.beat(offer)
    await machine.report(offer, {
      command_hash: offer.command_hash,
      tests: { cases, unreadable: [] },
      ...(failing.length > 0 && FAILED),
    })
  }
  await relay.submit({ env, junit: ["junit.xml"] })
  await Promise.all([report(mac, []), report(win, ["adds"])])
  const { task_id } = await relay.submit({ env, junit: ["junit.xml"], retry: 1 })
  await report(mac, ["rounds"])
  await report(mac, [])
  await report(win, ["adds", "rounds"])
  await signIn()
  await textOf(page, "#run h3").toEqual(["API_TOKEN=[redacted] SEED=7 node --test"])
  await textOf(page, ".progress").toEqual([expect.stringMatching(/^1 of 2 machines done after/)])
  await textOf(page, ".panes .badge").toEqual(["ok", "waiting"])
  expect(await page.locator(".panes .soft").last().textContent()).toContain("try 2")

  await report(win, ["adds", "rounds"])
  await textOf(page, ".report").toEqual([
    expect.stringMatching(
      /mac is flaky[^]*adds fails on win only \(old failure: 2 runs[^]*rounds fails on win only \(new failure\)/,
    ),
  ])
  const saved = await browser.newPage()
  onTestFinished(() => saved.close())
  await saved.setContent(htmlReport((await relay.view(task_id)).aggregate))
  expect((await page.locator(".report").textContent()).trim()).toBe((await saved.locator("body").textContent()).trim())
  await page.getByLabel("Search runs").fill("flaky seed=7")
  await textOf(page, "#runs .soft").toEqual([expect.stringContaining("1 new failure · 1 old failure · 1 flaky")])
  expect([seen.errors, (await page.content()).includes("Zq92")]).toEqual([[], false])
  expect(await page.locator(".report li", { hasText: "after a retry" }).first().textContent()).not.toContain("failure")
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
    await machine.print(
      offer,
      `> shop@1.4.0 test\n\n${files
        .slice(0, 4 + place)
        .map((file) => ` ✓ test/${file}.test.ts\n`)
        .join("")}`,
    )
    if (place === 0) await machine.print(offer, " ✗ test/paths.test.ts\n   expected 'a\\b' to be 'a/b'\n", "stderr")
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
  await page.locator(".diff mark", { hasText: "41" }).waitFor()
  await picture("relay-page-verdict")
})
