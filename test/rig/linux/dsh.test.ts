// Whole jobs through the real DSH under default settings, judged by the saved file or by the server that got the form.
import { afterAll, expect, it } from "vitest"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { browserArgs, endAfterTest, fileInHome, orderForm, servePage, sh, uniqueName, writeInHome } from "./support.ts"

const home = await dshWithPlugin()
afterAll(home.remove)

/** Plays a model, which knows only the text of each result, and a user who says yes. */
const startModel = async () => {
  const dsh = await home.start({ config: linuxInfo().config, approve: () => true })
  await dsh.call("pc_control")
  let basedOn
  const call = async (name, input) => {
    const text = await dsh.call(name, input)
    expect(text, `${name}: ${text}`).not.toMatch(/^Error/)
    basedOn = JSON.parse([...text.matchAll(/^basedOn: (.*)/gm)].at(-1)?.[1] ?? "null") ?? basedOn
    return text
  }
  const waitFor = (condition) => call("wait_for", { condition, timeoutMs: 90_000 })
  return {
    ...dsh,
    call,
    waitFor,
    act: (name, input) => call(name, { basedOn, ...input }),
    launch: async (name, args, title, match) => {
      await call("app_launch", { name, args })
      endAfterTest(/pid=(\d+)/.exec(await waitFor({ kind: "window", match: { title } }))[1])
      await waitFor({ kind: "element", target: { windowTitle: title }, match })
      return call("screen_read", { target: { windowTitle: title } })
    },
  }
}

it("writes a file in Mousepad and saves it under a Chinese name", async () => {
  await using model = await startModel()
  const name = uniqueName("txt")
  await model.launch("mousepad", [], "Mousepad", { controlType: "Document" })
  expect(await model.act("type", { controlType: "Document", text: "你好, Zoë 😀\nline 2" })).toContain("confirmed")
  await model.act("click", { target: { name: "File" } })
  await model.act("click", { target: { name: "Save As" } })
  await model.waitFor({ kind: "window", match: { title: "Save As" } })
  await model.act("type", { name: "Name", controlType: "Edit", text: `/home/farhand/${name}` })
  // GTK keeps the button disabled until it has looked at the typed folder.
  await expect
    .poll(() =>
      model.call("screen_read", {
        target: { windowTitle: "Save As" },
        search: { name: "Save", controlType: "Button" },
      }),
    )
    .toMatch(/(?:Button|\d) "Save"(?![^,\n]*disabled)/)
  await model.act("click", { target: { name: "Save" } })
  await expect.poll(() => fileInHome(name).toString()).toBe("你好, Zoë 😀\nline 2")
  expect(model.questions.at(-1)).toMatch(/127\.0\.0\.1.*click .*"Save".*mousepad/)
})

it.for(["chromium", "firefox-esr"])("fills in and sends a form in %s", async (browser) => {
  await using model = await startModel()
  const page = await servePage(orderForm)
  await model.launch(browser, browserArgs(browser, page.url), page.title, { name: "Send order" })
  const name = "Zoë 你好，这是一个比空闲键码还要长得多的中文句子，用来试验分批输入。"
  await model.act("type", { name: "Name", text: name })
  await model.act("type", { name: "Password", controlType: "Edit", text: "hunter2-Secret" })
  await model.act("type", { name: "Notes", controlType: "Edit", text: "one\ntwo" })
  await model.act("click", { target: { name: "Gift" } })
  await model.act("click", { target: { name: "Air" } })
  await model.act("type", { name: "Size", controlType: "ComboBox", text: "Large" })
  const seen = await model.act("read_text", { controlType: "Document" })
  await model.act("click", { target: { name: "Send order" } })
  await expect
    .poll(() => page.posts)
    .toEqual([
      { name, password: "hunter2-Secret", code: "", notes: "one\r\ntwo", gift: "on", by: "air", size: "Large" },
    ])
  expect(seen).toContain(name)
  const results = JSON.parse(await model.conversation()).filter(({ role }) => role === "tool")
  expect(JSON.stringify([results, model.questions])).not.toContain("hunter2")
})

it("reads a sheet in Calc, changes cells and saves it", async () => {
  await using model = await startModel()
  const stem = `stock-${crypto.randomUUID().slice(0, 8)}`
  writeInHome(`${stem}.csv`, "Item,Count\napple,3\npear,4\n")
  sh(`soffice --headless --convert-to ods ${stem}.csv && rm ${stem}.csv`)
  await model.launch("LibreOffice Calc", [`/home/farhand/${stem}.ods`], stem, { name: "B2" })
  expect(await model.act("read_table", { controlType: "Table" })).toContain("Item\tCount\napple\t3\npear\t4\n")
  // Calc would complete "app" to "apple".
  for (const [name, text] of Object.entries({ B2: "30", A4: "app", B4: "=B2+B3", D9: "中文" })) {
    expect(await model.act("type", { name, text })).toContain("Done and confirmed")
  }
  expect(await model.act("read_table", { controlType: "Table" })).toMatch(/^9 rows, 4 columns[^]*app\t34/)
  const before = fileInHome(`${stem}.ods`)
  await model.act("key", { keys: "Ctrl+S" })
  await expect.poll(() => fileInHome(`${stem}.ods`).equals(before)).toBe(false)
  const asCsv = () =>
    sh(
      `soffice -env:UserInstallation=file:///tmp/converter --headless --convert-to 'csv:Text - txt - csv (StarCalc):44,34,76' ${stem}.ods >&2; cat ${stem}.csv`,
    )
  await expect.poll(asCsv).toBe("Item,Count,,\napple,30,,\npear,4,,\napp,34,,\n,,,\n,,,\n,,,\n,,,\n,,,中文\n")
})
