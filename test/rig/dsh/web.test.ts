import { chromium } from "playwright-core"
import { expect, it } from "vitest"
import { chromiumPath, createDshHome, launchSample, useRig, waitFor } from "../support/index.ts"
import { gitUrl, packedTarball } from "../support/packed.ts"
import { addFromGit, clickInput, clicksOf, slowInstall } from "./support.ts"

const { config } = await useRig()

const startConversation = async (browser, dsh) => {
  const page = await browser.newPage({ locale: "en-US" })
  page.setDefaultTimeout(60_000)
  await page.goto(await waitFor("the web address", () => /http:\/\/127\.0\.0\.1:\d+/.exec(dsh.output.stdout)?.[0]))
  for (const name of ["Continue", "Choose workspace", "work", "Open"])
    await page.getByRole("button", { name, exact: true }).click()
  await page.getByPlaceholder(/describe|message/i).fill("Submit the order form.")
  await page.getByRole("button", { name: "Send message" }).click()
  return page
}

it.for([
  ["the tarball", (home) => home.addPlugin(packedTarball(), "web")],
  ["a git URL", (home) => addFromGit(home, gitUrl(), "web")],
])("installed from %s, dsh web asks about a click and does as the user answers", slowInstall, async ([, install]) => {
  using home = await createDshHome()
  install(home)
  await using app = await launchSample({ title: "Order form" })
  await using dsh = await home.start({ profile: "web", config: { ...config, enablePowerShellTool: true } })
  await using browser = await chromium.launch({ executablePath: await chromiumPath() })
  const page = await startConversation(browser, dsh)
  await dsh.call("pc_control")

  const answer = async (button) => {
    const call = await dsh.send("click", await clickInput(dsh, app))
    await page.getByText(/On .*127\.0\.0\.1.*, click .*"Submit".*Order form/).waitFor()
    await page.getByRole("button", { name: button }).click()
    return dsh.resultOf(call)
  }
  expect(await answer("Reject")).toContain("APPROVAL_DENIED")
  expect(await clicksOf(app)).toEqual([])
  expect(await answer("Allow once")).toContain("Submitted")
  expect(await clicksOf(app)).toEqual(["submit"])

  // The page shows a question as flowing text: a script's lines must stay apart, and its end in sight.
  await dsh.send("powershell", { script: `# note\nGet-Date;${"x".repeat(300)}` })
  const question = page.getByText(/^On .*# note/s)
  expect(await question.innerText()).not.toMatch(/# note +Get-Date/)
  expect(await question.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0)
})
