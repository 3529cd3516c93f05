// Whole jobs through the tools, in apps that only UI Automation describes, judged by what the app saved.
import { expect, it } from "vitest"
import { click, menu, startModel, until } from "../realWork/model.ts"
import { launchWpfSample } from "../support/index.ts"

it("fills in a WPF order form, whose fields are bound, and the app saves all of it", async () => {
  await using app = await launchWpfSample()
  const { call, steps } = await startModel({ focusFallback: "allow" })
  expect(await call("screen_read", { target: { windowId: app.windowId } })).toContain('"Customer"')
  await steps(
    click("Urgent"),
    click("By courier"),
    click("Colour", { controlType: "ComboBox" }),
    until({ name: "Blue" }),
    click("Blue"),
    click("Product 4321"),
    { kind: "type", name: "Customer", text: "Zoë Smith" },
    { kind: "type", name: "Code", text: "AB1" },
  )
  expect(await steps(click("Submit"))).toContain("Submitted: Zoë Smith")
  await steps(menu("File", "Export"))

  await app.waitForEvent({ event: "click", control: "export" })
  expect(app.clicks()).toEqual(["urgent", "courier", "submit", "export"])
  expect(app.events("click")[2].record).toEqual({ Customer: "Zoë Smith", Code: "AB1" })
  expect((await app.state()).values).toMatchObject({ urgent: true, courier: true, colour: 2, products: "Product 4321" })
})
