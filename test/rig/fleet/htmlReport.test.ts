import { chromium } from "playwright-core"
import { expect, it, onTestFinished } from "vitest"
import { htmlReport } from "../../../src/domain/fleet/reports/html.ts"
import { judged } from "../../fleet/support/records.ts"
import { chromiumPath } from "../support/index.ts"

it("shows a diff side by side in Chromium, with output as text and nothing loaded", async () => {
  const markup = `</td></pre><img src="x.png"><script>document.title = "taken"</script>`
  const report = judged(
    [41, 42].map((total) => ({ name: `<i>m${total}`, stdout: `${markup}\ntotal ${total} ${"wide".repeat(50)}\n` })),
  )
  const browser = await chromium.launch({ executablePath: await chromiumPath() })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 800, height: 600 } })
  await page.setContent(htmlReport(report))

  expect(await page.title()).toBe("divergent: npm test")
  expect(await page.locator("img, script, i, a, link").count()).toBe(0)
  expect(await page.locator("td.same").allInnerTexts()).toEqual([markup, markup])
  expect(await page.locator("mark").allInnerTexts()).toEqual(["41", "42"])
  const [left, right] = [await page.locator("td.removed").boundingBox(), await page.locator("td.added").boundingBox()]
  expect([left.y === right.y, left.x + left.width <= right.x]).toEqual([true, true])
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(800)
})

it("makes a queue's failing item and its missing ones stand out, and fits a phone", async () => {
  const items = Array.from({ length: 120 }, (_, place) => `test/integration/checkout/paymentGateway${place}.test.js`)
  const culprit = items[65]
  const failing = `FAIL ${culprit}\n  ● pays\n\n    declined\n\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 total\n`
  const batches = Array.from({ length: 19 }, (_, index) => ({
    name: "a",
    index,
    lease: { items: items.slice(6 * index, 6 * index + 6) },
    ...(index === 10 ? { exit: 1, stderr: failing } : { stdout: "done" }),
  }))
  const absent = [{ machine_id: "x", machine_name: "laptop", reason: "offline" }]
  const report = judged(batches, { items, command_argv: ["jest", "{items}"] }, { absent, cancelled: true })
  const browser = await chromium.launch({ executablePath: await chromiumPath() })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } })
  await page.setContent(htmlReport(report))

  expect(await page.locator("h1 + p").innerText()).toContain(`Failed: ${culprit} on a #10.`)
  expect(await page.locator(".machines tr").nth(1).innerText()).toContain(culprit)
  const notes = await page.locator("h2:text('Notes') + ul").innerText()
  expect(notes).toContain("laptop (offline)")
  expect(notes).toContain(items[119])
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390)
})
