// The helper against WPF's own providers. The app's log is the judge.
import { expect, it } from "vitest"
import { launchSample, launchWpfSample } from "../../../scripts/rig/samples/launch.ts"
import { click, drive, find, named, sharedHelper, type } from "../helper/support/drive.ts"
import { driven, invoke, launchApp } from "./support.ts"

const helper = sharedHelper()
const open = () => driven(helper, launchWpfSample())

it("reads types, values, states and places, and neither a password nor the parts of a control", async () => {
  await using app = await open()
  await app.run("$named.customer.Text = 'Zoë 李'; $named.customer.Focus(); $named.more.IsExpanded = $true")
  const snapshot = await app.read()
  expect(snapshot.source).toBe("uia")
  for (const [name, expected] of Object.entries({
    Customer: { controlType: "Edit", automationId: "customer", value: "Zoë 李", rect: app.rects.customer },
    PIN: { states: ["password"] },
    Colour: { value: "Red", states: ["collapsed"] },
    Urgent: { patterns: ["toggle"], states: ["unchecked"] },
    "By post": { states: ["selected"] },
    Discount: { value: "1.5" },
    Reference: { value: "R-17", states: ["readonly"], depth: 1 },
    Terms: { controlType: "Document", value: expect.stringContaining("thirty days") },
    Antarctica: { patterns: ["selection-item", "scroll-item"], states: [] },
  })) {
    expect(find(snapshot, name), name).toMatchObject(expected)
  }
  expect(find(snapshot, "Customer").states).toEqual(["focused"])
  expect(JSON.stringify(snapshot)).not.toMatch(/hunter2|LineDown|Gripper/)
  expect(snapshot.elements.filter(({ name }) => name === "Submit")).toHaveLength(1)
})

it("uses each pattern, reads it back, and leaves the focus with another app", async () => {
  await using app = await open()
  await using front = await launchSample({ buttons: 1, x: 1000 })
  await (await drive(helper, front)).do({ kind: "window", action: "activate" })
  const { steps } = await app.act([
    invoke("Submit", "invoke"),
    invoke("Urgent", "toggle"),
    invoke("Customer", "setValue", "Ada"),
    invoke("By courier", "select"),
    invoke("Discount", "setRangeValue", 2.5),
    invoke("More", "expand", undefined, "Group"),
    invoke("Europe", "expand"),
    invoke("Europe", "collapse"),
    invoke("Product 1", "select"),
    invoke("Product 2", "addToSelection"),
    invoke("Product 3", "addToSelection"),
    invoke("Product 2", "removeFromSelection"),
    { kind: "scroll", target: named("Map"), direction: "down", amount: 3 },
    { kind: "scroll", target: named("Map"), direction: "up", amount: 1 },
    { kind: "scroll", target: named("Map"), direction: "right", amount: 1, page: true },
  ])
  // Nothing shows that a person could set the slider's fraction.
  const confirmations = [false, true, true, true, false, ...Array(10).fill(true)]
  expect(steps).toMatchObject(confirmations.map((confirmed) => ({ ok: true, delivered: "uia", confirmed })))
  expect(await app.state()).toMatchObject({
    foreground: false,
    focus: "",
    values: {
      urgent: true,
      customer: "Ada",
      courier: true,
      discount: 2.5,
      more: true,
      europe: false,
      products: "Product 1,Product 3",
      map: "283,32",
    },
  })
  expect(app.clicks()).toEqual(["submit"])
  expect((await front.state()).foreground).toBe(true)
})

it("reports a pattern that is missing or refused", async () => {
  await using app = await open()
  const { steps } = await app.act(
    [invoke("Submit", "toggle"), invoke("By courier", "addToSelection"), invoke("Discount", "setRangeValue", 11)],
    { continueOnError: true },
  )
  expect(steps).toMatchObject([
    { error: { detail: expect.stringContaining("does not support toggle") } },
    { error: { _tag: "Unsupported", detail: expect.stringContaining("refused") } },
    { error: { _tag: "Unsupported", detail: expect.stringContaining("takes a number from 0 to 10") } },
  ])
  expect((await app.state()).values).toMatchObject({ courier: false, discount: 1.5 })
})

it("reads a text with its selection, and the far rows of a virtualised grid", async () => {
  await using app = await open()
  await app.run("$named.customer.Text = 'Hello there'; $named.customer.Select(3, 2)")
  const { window } = app
  expect(await helper.request("readText", { window, target: named("Customer"), maxLength: 5 })).toEqual({
    text: "Hello",
    truncated: true,
    selectionText: "lo",
  })
  expect(await helper.request("readTable", { window, target: named("Lines"), maxCells: 4, firstRow: 899 })).toEqual({
    rowCount: 1000,
    columnCount: 2,
    columnHeaders: ["Item", "Quantity"],
    cells: [
      ["Item 900", "1800"],
      ["Item 901", "1802"],
    ],
    truncated: true,
  })
})

it("finds a row that a virtualised list has not made, and scrolls only to act on it", async () => {
  await using app = await open()
  const inSight = async () => (await app.read()).elements.map(({ name }) => name)
  const until = { kind: "element", window: { windowId: app.windowId }, selector: { name: "Product 4321" } }
  expect(await helper.request("wait", { until, timeoutMs: 0 })).toMatchObject({ met: true })
  expect(await inSight()).toContain("Product 1")

  expect(await app.do(invoke("Product 4321", "select"))).toMatchObject({ confirmed: true })
  expect((await app.state()).values.products).toBe("Product 4321")
  expect(await app.do(invoke("Product 77", "scrollIntoView"))).toMatchObject({ confirmed: true })
  expect(await inSight()).toContain("Product 77")
  await app.do(click("Product 2500"), { input: "fallback" })
  expect((await app.state()).values.products).toBe("Product 2500")
  await expect(app.do(click("Product 5001"))).rejects.toMatchObject({ _tag: "NotFound" })

  await app.run("$named.products.ItemsSource = @($named.products.ItemsSource) + [Text.StringBuilder]'Product 1'")
  await app.do(invoke("Product 2", "scrollIntoView"))
  await expect(app.do(click("Product 1"))).rejects.toMatchObject({ _tag: "Ambiguous" })
})

it("refuses an element that was renamed or taken out, and a button whose row holds other data", async () => {
  await using app = await open()
  const before = await app.read()
  const [target, status] = [find(before, "Submit"), find(before, "Ready", "Text")]
  const press = (more = {}) => app.do({ kind: "invoke", pattern: "invoke", target: { ...target, ...more } })
  await app.run("$named.status.Text = 'Invoice 31'")
  await expect(press({ beside: [status] })).rejects.toThrow("Invoice 31")
  await app.run("$named.submit.Content = 'Delete'")
  await expect(press()).rejects.toThrow('Button "Submit" is now Button "Delete"')
  await app.run("$named.submit.Content = 'Submit'; $named.submit.Parent.Children.Remove($named.submit)")
  await expect(press()).rejects.toMatchObject({ _tag: "StaleObservation" })
  await app.state()
  expect(app.clicks()).toEqual([])
})

it("clicks by a pattern only where that comes to the same as the mouse", async () => {
  await using app = await open()
  for (const step of [click("Submit"), click("Urgent"), click("By courier"), type("Customer", "Ada")]) {
    await expect(app.do(step)).rejects.toMatchObject({ _tag: "NeedsRealInput" })
  }
  expect((await app.state()).values).toMatchObject({ urgent: false, courier: false, customer: "" })

  await using plain = await driven(helper, launchApp("plain"))
  expect(await plain.do(click("Go"))).toMatchObject({ delivered: "uia" })
  await plain.waitForEvent({ event: "click", control: "go" })
  await plain.run("$named.panel.Children.Add([Windows.Controls.TextBox]::new())")
  await expect(plain.do(click("Go"))).rejects.toMatchObject({ _tag: "NeedsRealInput" })
})

it("keeps a Tab and a line break in the field that they are for, or types nothing", async () => {
  await using app = await open()
  const real = { input: "fallback" }
  await expect(app.do(type("Customer", "a\tb", "insert"), real)).rejects.toMatchObject({ _tag: "Unsupported" })
  expect((await app.state()).values.customer).toBe("")
  expect(await app.do(type("Customer", "a\tb"), real)).toMatchObject({ confirmed: true })
  expect(await app.do(type("Customer", "\nc", "append"), real)).toMatchObject({ confirmed: true })
  expect((await app.state()).values.customer).toBe("a\tb\r\nc")
})

it("serves a classic menu bar by messages beside the providers' elements", async () => {
  await using app = await driven(helper, launchApp("plain"))
  await app.run(`
    $user = Add-Type -PassThru -Name User -MemberDefinition '
      [DllImport("user32")] public static extern IntPtr CreateMenu();
      [DllImport("user32")] public static extern bool AppendMenu(IntPtr menu, int flags, IntPtr id, string text);
      [DllImport("user32")] public static extern bool SetMenu(IntPtr window, IntPtr menu);'
    $bar = $user::CreateMenu()
    $user::AppendMenu($bar, 0, 11, 'Print')
    $user::SetMenu((Get-State).windowId, $bar)`)
  expect(await app.read()).toMatchObject({
    source: "uia",
    elements: [{ controlType: "MenuBar" }, { name: "Print", depth: 1 }, { name: "Go" }],
  })
  expect(await app.do(click("Print"))).toMatchObject({ delivered: "posted" })
})

it("never invokes for a right click", async () => {
  await using app = await open()
  await app.do({ kind: "click", target: named("Submit"), button: "right" }, { input: "fallback" })
  await app.waitForEvent({ control: "submit", action: "rightDown" })
  expect(app.clicks()).toEqual([])
})

it("finds the focus in a cell whose grid claims it too, as before .NET Framework 4.8", async () => {
  await using app = await driven(helper, launchApp("plain"))
  await app.run(`
    class GreedyPeer : Windows.Automation.Peers.FrameworkElementAutomationPeer {
      GreedyPeer([Windows.FrameworkElement] $owner) : base($owner) {}
      [bool] HasKeyboardFocusCore() { return $true }
      [Windows.Automation.Peers.AutomationControlType] GetAutomationControlTypeCore() { return 'Table' }
    }
    class GreedyGrid : Windows.Controls.Border {
      [Windows.Automation.Peers.AutomationPeer] OnCreateAutomationPeer() { return [GreedyPeer]::new($this) }
    }
    $cell = [Windows.Controls.TextBox] @{ Name = 'cell' }
    $window.Content = [GreedyGrid] @{ Child = $cell }
    $window.UpdateLayout()
    $null = $window.Activate(), $cell.Focus()`)
  const { subject } = await helper.request("look", {
    window: app.window,
    subject: { maxValueLength: 0, ofAnyKind: true },
  })
  expect(subject.element.automationId).toBe("cell")
})

it("finds a name of two lines as a read shows it", async () => {
  await using app = await driven(helper, launchApp("plain"))
  await app.run('$named.go.Content = "Go`nfar away"')
  await app.do(click("Go far away"))
  await app.waitForEvent({ event: "click", control: "go" })
})
