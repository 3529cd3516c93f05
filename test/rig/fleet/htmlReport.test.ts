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
