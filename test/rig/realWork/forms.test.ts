// Whole jobs in WPF and Windows Forms apps, judged by what the app saved.
import { join } from "node:path"
import { expect, it } from "vitest"
import { launchDesk } from "../desktop/apps/desk.ts"
import { launchGridSample, launchWpfSample } from "../support/index.ts"
import { click, menu, pick, press, startModel, type, until } from "./model.ts"

it("fills in a WPF order form, whose fields are bound, and the app saves all of it", async () => {
  await using app = await launchWpfSample()
  const { call, steps } = await startModel()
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

it("corrects a cell of a WPF grid, and copies a reference out of a closed section", async () => {
  await using app = await launchWpfSample()
  const { call, steps } = await startModel()
  await call("screen_read", { window: app.windowId })
  const [, reference] = /"Reference".*="(.*?)"/.exec(await steps(pick('Button "More"'), until({ name: "Reference" })))
  await steps(pick("6"), press("F2"), press("Ctrl+A"), type("60"), press("Enter"))
  await steps(type(reference, "Code"), pick("Submit"))

  expect((await app.waitForEvent({ control: "submit" })).record).toEqual({ Customer: "", Code: "R-17" })
  const { values } = await app.run(`$named.status.Text = ($lines.Rows[0..3].Quantity) -join ' '`)
  expect(values.status).toBe("2 4 60 8")
})

it("takes an order in a Windows Forms app, with a mask, a binding, ticks and a grid", async () => {
  await using app = await launchDesk()
  const { call, steps, refusal } = await startModel()
  await call("screen_read", { window: app.windowId })
  await steps(type("李 Ann", "Customer"), type("5551234567", "Phone"), type("12.50", "Price"))
  await steps({ kind: "invoke", element: "SMS", pattern: "toggle" }, pick("Article Row 1, Not sorted"))
  expect(await refusal("type", { text: "Nut\t7" })).toContain("press Tab between them")
  await steps(type("Nut"), press("Tab"), type("7"), pick("Submit"))
  expect(await app.waitForEvent({ event: "submit" })).toMatchObject({
    customer: "李 Ann",
    phone: "(555) 123-4567",
    price: "12.50",
    notify: "SMS Fax",
    cells: "Nut 7",
  })
})

it("looks up a count in a Windows Forms grid, doubles it, and closes the dialog of a menu", async () => {
  await using app = await launchGridSample()
  const { call, act, steps } = await startModel()
  await call("screen_read", { window: app.windowId })
  const [, count] = /Item 1\t(\d+)/.exec(await act("read_table", { element: "Stock" }))
  await steps(pick("Count Row 1, Not sorted"), type(`${count * 2}\n`), pick("Subscribe"))
  await steps(menu("About"), until({ name: "Version 1" }), pick("OK"))
  await app.waitForEvent({ event: "dialogOk" })
  expect((await app.state()).values).toMatchObject({ firstCount: "4", subscribe: true })
})

it("types into no other field when given a label or a picture, and sets a slider by its number", async () => {
  await using app = await launchWpfSample({ xaml: join(import.meta.dirname, "../uia/apps/plain.xaml") })
  await app.run(`
    $named.panel.Children.Add([Windows.Markup.XamlReader]::Parse('
      <StackPanel xmlns="http://schemas.microsoft.com/winfx/2006/xaml/presentation">
        <Label>Town</Label><TextBox Name="town" /><ProgressBar Name="bar" Height="20" /><Slider Name="level" />
      </StackPanel>'))`)
  const { call, act, refusal } = await startModel()
  await call("screen_read", { window: app.windowId })
  await act("type", { element: "#town", text: "Oslo" })
  expect(await refusal("type", { element: "Town", text: "x" })).toContain("is a label")
  expect(await refusal("type", { element: "#bar", text: "x" })).toContain("Nothing was typed")
  expect(await act("type", { element: "#level", text: "7" })).toContain("Done and confirmed")
  expect(await refusal("type", { element: "#level", text: "11" })).toContain("from 0 to 10")
  expect(await call("screen_read", { window: app.windowId })).toMatch(/#town ="Oslo"[^]*#level ="7"/)
  expect(await act("type", { element: "#level", text: "6.7" })).toContain("Sent, not confirmed")
})

const launchLabelledForm = () => launchWpfSample({ xaml: join(import.meta.dirname, "../uia/apps/labels.xaml") })
const filledIn = async (app) =>
  Object.fromEntries(Object.entries((await app.state()).values).filter(([, text]) => text))

it("types into a nameless WPF field by the label above it or to its left, though a column has that name", async () => {
  await using app = await launchLabelledForm()
  const { call, steps } = await startModel()
  await call("screen_read", { window: app.windowId })
  await steps(type("Pay rent", "Title"), type("Oslo", "Town:"), type("Storgata", "street"), type("AB", "Initials"))
  expect(await filledIn(app)).toEqual({ title: "Pay rent", town: "Oslo", street: "Storgata", initials: "AB" })
})

it("asks for no keyboard and types nothing where a label's field is in doubt, and says which it may be", async () => {
  await using app = await launchLabelledForm()
  const { call, refusal, questions } = await startModel()
  await call("screen_read", { window: app.windowId })
  for (const [element, said] of [
    ["Phone", /is a label.*e\d+ Edit #area.*; e\d+ Edit #number/],
    ["kg", /is a label/],
    ["Owner", /is a label/],
    ["To", /is a label/],
    ["Due", /HeaderItem "Due" is not a field/],
  ] as const) {
    expect(await refusal("type", { element, text: "x" })).toMatch(said)
  }
  expect(JSON.stringify(questions)).not.toContain("real mouse")
  expect(await filledIn(app)).toEqual({})
})

it("still reads a WPF window's tree after its file dialog", async () => {
  await using app = await launchWpfSample({ xaml: join(import.meta.dirname, "../uia/apps/plain.xaml") })
  await app.run("$named.go.add_Click({ [Microsoft.Win32.OpenFileDialog]::new().ShowDialog() })")
  const { call, steps } = await startModel()
  await call("screen_read", { window: app.windowId })
  await steps(pick("Go"), until({ name: "File name" }))
  await steps(pick("Cancel"))
  expect(await call("screen_read", { window: app.windowId })).toContain('Button "Go"')
})

const launchBoundForm = () => launchWpfSample({ xaml: join(import.meta.dirname, "../uia/apps/bound.xaml") })

it("tells of a text that a WPF binding rejected, whether at once or when the field is left", async () => {
  await using app = await launchBoundForm()
  const { call, act, steps } = await startModel()
  await call("screen_read", { window: app.windowId })
  const drawn = { kind: "sleep", ms: 500 }
  const good = await steps(type("5", "#atOnce"), type("6", "#onLeaving"), type("7", "#signed"), drawn)
  expect(good).not.toContain("red mark")

  expect(await steps(type("x", "#atOnce"), drawn)).toContain("red mark at Edit #atOnce")
  expect(await act("type", { element: "#atOnce", text: "y" })).toMatch(/^Sent.*not confirmed.*red mark/s)
  expect(await steps(type("x", "#signed"), drawn)).toContain("red mark at Edit #signed")
  expect(await act("type", { element: "#onLeaving", text: "x" })).not.toContain("red mark")
  expect(await steps(press("Tab"), drawn)).toContain("red mark at Edit #onLeaving")
  const { values } = await app.run(
    `$named.status.Text = $named.record | % { $_.TickFrequency, $_.Value, $_.SmallChange }`,
  )
  expect(values.status).toBe("5 6 7")
})

it("says when a WPF window closed before it could mark a text as rejected", async () => {
  await using app = await launchBoundForm()
  const { call, steps } = await startModel()
  await call("screen_read", { window: app.windowId })
  expect(await steps(type("x", "#onLeaving"), press("Alt+F4"))).toContain(
    "closed before it could show whether the app accepted the text in Edit #onLeaving",
  )
})

it("types a choice into a WPF combo box that keys cannot search, and refuses one that it lacks", async () => {
  await using app = await launchBoundForm()
  const { call, act, refusal } = await startModel()
  await call("screen_read", { window: app.windowId })
  expect(await act("type", { element: "#team", text: "Marketing" })).toContain("Done and confirmed")
  expect(await refusal("type", { element: "#team", text: "Legal" })).toContain("NOT_APPLIED")
  const { values } = await app.run(`$named.status.Text = "$($named.team.SelectedIndex) $($named.team.IsDropDownOpen)"`)
  expect(values.status).toBe("1 False")
})
