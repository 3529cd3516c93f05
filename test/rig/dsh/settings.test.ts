import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { expect, it } from "vitest"
import { chromiumPath, createDshHome, waitFor } from "../support/index.ts"
import { dshWithPlugin, packedTarball } from "../support/packed.ts"
import { endsWell } from "./support.ts"

it("edits the config on DSH's settings page, which never gets a password", async () => {
  using home = await createDshHome()
  home.addPlugin(packedTarball(), "web")
  await using dsh = await home.start({
    profile: "web",
    config: { ssh: { host: "127.0.0.2", user: "ann", password: "pear-window-63" } },
  })
  await using browser = await chromium.launch({ executablePath: await chromiumPath() })
  const page = await browser.newPage({ locale: "en-US" })
  page.setDefaultTimeout(60_000)
  const received = []
  page.on("response", (response) => response.url().includes("settings") && received.push(response.text()))
  await page.goto(await waitFor("the web address", () => /http:\/\/127\.0\.0\.1:\d+/.exec(dsh.output.stdout)?.[0]))
  const press = async (...names) => {
    for (const name of names) await page.getByRole("button", { name, exact: true }).click()
  }
  const open = (name) => page.locator("summary").getByText(name, { exact: true }).click()
  const field = (path) => page.getByLabel(path, { exact: true })
  await press("Continue", "Choose workspace", "work", "Open")
  await page.getByPlaceholder(/describe|message/i).fill("List my machines.")
  await press("Send message")
  await dsh.call("pc_control")

  await press("Settings", "Plugins")
  await open("Farhand")
  await open("ssh")
  expect(await field("ssh.host").inputValue()).toBe("127.0.0.2")
  expect(await field("ssh.password").getAttribute("placeholder")).toContain("Set")
  await field("ssh.port").fill("70000")
  await press("Save")
  await page.getByRole("status").getByText("ssh.port").waitFor()

  await field("ssh.port").fill("")
  await page.getByPlaceholder("Machine name").fill("lab")
  await press("Add machine")
  await open("hosts.lab")
  for (const [key, text] of [
    ["host", "127.0.0.3"],
    ["user", "ann"],
    ["password", "moss-ladder-27"],
  ])
    await field(`hosts.lab.${key}`).fill(text)
  await press("Save")
  await page.getByText("Saved.").waitFor()
  expect(await field("hosts.lab.password").getAttribute("placeholder")).toContain("Set")
  expect(await dsh.call("machines")).toMatch(/127.0.0.2.*lab.*127.0.0.3/s)

  await press("Remove what was saved here")
  await field("hosts.lab.host").waitFor({ state: "detached" })
  expect(await dsh.call("machines")).not.toContain("lab")

  const seen = (await Promise.all(received)).join()
  expect(seen).toContain("127.0.0.3")
  expect(seen).not.toMatch(/pear-window|moss-ladder/)
})

it.each([
  ["requireAproval: false", 'Did you mean "requireApproval"?'],
  ["secrets: { crm: misplaced-password }", "secrets.crm: Expected object"],
])("boots with the bad saved setting %s, and reports it in each call", async (line, fault) => {
  using home = await dshWithPlugin()
  writeFileSync(join(home.folder, "settings.yaml"), `farhand:\n  ${line}\n`)
  await using dsh = await home.start()
  expect(await dsh.call("pc_control")).toContain(fault)
  expect(dsh.output.stdout + dsh.output.stderr).not.toContain("misplaced-password")
  expect(await dsh.finish()).toMatchObject(endsWell)
})
