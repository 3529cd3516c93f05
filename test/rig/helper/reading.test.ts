import { crc32, inflateSync } from "node:zlib"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { runPowerShell, runWindows, spawnWindows } from "../../../scripts/rig/guest.ts"
import { launchSample } from "../../../scripts/rig/samples/launch.ts"
import { centre, click, drive, find, named, sharedHelper, type } from "./support/drive.ts"

const helper = sharedHelper()
const win32 = { accessibility: "win32" } as const
let app: Awaited<ReturnType<typeof launchSample>>
let form: Awaited<ReturnType<typeof drive>>
beforeAll(async () => {
  app = await launchSample({ title: "Reading [1] 你好" })
  form = await drive(helper, app, win32)
})
afterAll(() => app.close())

/** Checks the checksums, and gives the colour at a pixel. */
const decodePng = (png: Buffer) => {
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)]
  const end = 41 + png.readUInt32BE(33)
  expect(png.readUInt32BE(end)).toBe(crc32(png.subarray(37, end)))
  const rows = inflateSync(png.subarray(41, end))
  const stride = 1 + 3 * width
  expect(rows.length).toBe(stride * height)
  for (let i = stride; i < rows.length; i++) if (i % stride) rows[i] += rows[i - stride]
  return { width, height, at: (x: number, y: number) => [...rows.subarray(y * stride + 1 + 3 * x).subarray(0, 3)] }
}
const blue = [0, 120, 215]

it("lists a window with its process, and finds it by a title with brackets", async () => {
  await using untitled = await launchSample({ title: "", buttons: 1, x: 900 })
  const { windows } = await helper.request("windows", {})
  expect(windows.find((window) => window.windowId === app.windowId)).toMatchObject({
    title: app.title,
    processId: app.pid,
    kind: "window",
    executablePath: expect.stringMatching(/sample\.exe$/),
    hung: false,
  })
  expect(windows.map((window) => window.windowId)).toContain(untitled.windowId)
  expect(await helper.request("window", { window: { processId: untitled.pid } })).toMatchObject({ title: "" })
  expect(await helper.request("window", { window: { title: "ING [1]" } })).toMatchObject({ windowId: app.windowId })
  await expect(helper.request("window", { window: { title: "Reading [2]" } })).rejects.toMatchObject({
    _tag: "NotFound",
  })
})

it("takes a process for its titled window, although it has an untitled one too", async () => {
  const script = `Add-Type -AssemblyName System.Windows.Forms
    (New-Object Windows.Forms.Form).Show()
    [Windows.Forms.Application]::Run((New-Object Windows.Forms.Form -Property @{ Text = 'Two windows' }))`
  spawnWindows(["powershell.exe", "-NoProfile", "-EncodedCommand", Buffer.from(script, "utf16le").toString("base64")])
  const titled = async () => (await helper.request("windows", {})).windows.find(({ title }) => title === "Two windows")
  await expect.poll(titled, { timeout: 60_000 }).toBeDefined()
  const { processId, windowId } = await titled()
  onTestFinished(() => runWindows(["taskkill.exe", "/f", "/pid", `${processId}`]))
  const { windows } = await helper.request("windows", {})
  expect(windows.filter((window) => window.processId === processId)).toHaveLength(2)
  expect(await helper.request("window", { window: { processId } })).toMatchObject({ windowId })
})

it("refuses a title that fits two windows, unless one has it whole", async () => {
  await using other = await launchSample({ title: "Reading [1]", buttons: 1, x: 900 })
  await expect(helper.request("window", { window: { title: "Reading" } })).rejects.toMatchObject({
    _tag: "Ambiguous",
    matches: { length: 2 },
  })
  expect(await helper.request("window", { window: { title: "reading [1]" } })).toMatchObject({
    windowId: other.windowId,
  })
})

it("reads types, labels, values, states and positions", async () => {
  const snapshot = await form.read()
  expect(find(snapshot, "Read only")).toMatchObject({
    controlType: "Edit",
    value: "Fixed 你好",
    states: ["readonly"],
    rect: app.rects.readOnly,
  })
  expect(find(snapshot, "Subscribe")).toMatchObject({
    controlType: "CheckBox",
    states: ["unchecked"],
    patterns: ["toggle"],
  })
  expect(find(snapshot, "Small").states).toEqual(["selected"])
  expect(find(snapshot, "Colour").value).toBe("Red")
  expect(find(snapshot, "Disabled").enabled).toBe(false)
  expect(find(snapshot, "Mango")).toMatchObject({ depth: 1, states: ["offscreen"] })
  expect(find(snapshot, "Documents")).toMatchObject({ controlType: "TreeItem", states: ["collapsed"] })
  expect(find(snapshot, "General")).toMatchObject({ controlType: "TabItem", states: ["selected"] })
  expect(snapshot.cut).toBeUndefined()
})

it("finds by type exactly the elements of that type that a whole read lists", async () => {
  const { elements } = await form.read()
  const types = new Set(elements.map(({ controlType }) => controlType))
  expect([...types]).toEqual(expect.arrayContaining(["ListItem", "HeaderItem", "TreeItem", "TabItem", "MenuItem"]))
  for (const controlType of types) {
    const found = await form.read({ search: { controlType: controlType.toLowerCase() } })
    const expected = elements.filter((element) => element.controlType === controlType)
    expect(found.elements.map(({ key }) => key)).toEqual(expected.map(({ key }) => key))
  }
})

it("finds by name each element just as a whole read describes it", async () => {
  const { elements } = await form.read()
  for (const name of ["a", "e", "o", "fig", "elderberry"]) {
    const expected = elements.filter((element) => element.name.toLowerCase().includes(name))
    expect((await form.read({ search: { name } })).elements).toEqual(expected)
  }
})

it("never gives a password away, by reading or by searching", async () => {
  const result = await form.act([type("Password", "hunter2")])
  expect((await app.state()).values.password).toBe("hunter2")
  expect(result.steps).toMatchObject([{ ok: true, confirmed: false }])
  expect(JSON.stringify(result)).not.toContain("hunter2")
  expect((await form.read({ search: { text: "hunter" } })).elements).toEqual([])
  await expect(
    helper.request("readText", { ...win32, window: form.window, target: named("Password"), maxLength: 99 }),
  ).rejects.toMatchObject({ _tag: "Unsupported" })
})

it("pages, searches and reads subtrees, and says when it cut", async () => {
  await using many = await launchSample({ buttons: 200, x: 900 })
  const { read } = await drive(helper, many)
  const names = ({ elements }: Awaited<ReturnType<typeof read>>) => elements.map((element) => element.name)
  expect(await read({ maxElements: 199 })).toMatchObject({ source: "win32", cut: "elements" })
  const last = await read({ offset: 198, maxElements: 2 })
  expect([names(last), last.cut]).toEqual([["Button 199", "Button 200"], undefined])
  expect(names(await read({ search: { name: "button 20" } }))).toEqual(["Button 20", "Button 200"])
  const fromThe61st = Array.from({ length: 100 }, (_, index) => `Button ${index + 61}`)
  expect(names(await read({ search: { name: "button" }, offset: 60, maxElements: 100 }))).toEqual(fromThe61st)
  expect(names(await form.read({ root: named("Tabs", "Text") }))).toEqual(["Tabs"])
  expect(names(await form.read({ root: named("Colour") }))).toEqual(["Colour", "Red", "Green", "Blue"])
  expect((await form.read({ maxDepth: 1 })).cut).toBe("depth")
})

it("notices a control that is not standard in a window that had none at its last read", async () => {
  await using plain = await launchSample({ buttons: 2, x: 900 })
  await using donor = await launchSample()
  const { read } = await drive(helper, plain)
  const canvas = (await (await drive(helper, donor, win32)).read()).elements.find((one) => one.controlType === "Pane")!
  const { elements, note } = await read()
  expect([elements.length, note]).toEqual([2, undefined])
  await runPowerShell(`$native = Add-Type -PassThru -Name Adopt -MemberDefinition '[DllImport("user32")] public static extern IntPtr SetParent(IntPtr child, IntPtr parent);'
    $native::SetParent(${canvas.key.slice(1)}, ${plain.windowId})`)
  const after = await read()
  expect(after.source === "uia" || after.note?.includes("UI Automation failed")).toBe(true)
})

it("gives a control's new id after an action if its name has changed too, and in any read", async () => {
  await using plain = await launchSample({ buttons: 3, x: 900 })
  const { read, act } = await drive(helper, plain)
  const [, renamed, other] = (await read()).elements.map(({ key }) => key.slice(1))
  await runPowerShell(`$native = Add-Type -PassThru -Name Relabel -MemberDefinition '[DllImport("user32")] public static extern int SetWindowLong(IntPtr window, int index, int value);
    [DllImport("user32")] public static extern IntPtr SendMessage(IntPtr window, int message, IntPtr w, string text);'
    $native::SendMessage(${renamed}, 12, 0, 'Finish'); $native::SetWindowLong(${renamed}, -12, 77); $native::SetWindowLong(${other}, -12, 78)`)
  expect(find((await act([click("Button 1")])).snapshot, "Finish").automationId).toBe("77")
  expect((await read()).elements.slice(1).map(({ automationId }) => automationId)).toEqual(["77", "78"])
})

it("reads text and tables within their limits", async () => {
  await form.do(type("Notes", "one\ntwo 😀"))
  const on = (name: string) => ({ ...win32, window: form.window, target: named(name) })
  expect(await helper.request("readText", { ...on("Notes"), maxLength: 99 })).toEqual({
    text: "one\r\ntwo 😀",
    truncated: false,
  })
  expect(await helper.request("readText", { ...on("Notes"), maxLength: 10 })).toEqual({
    text: "one\r\ntwo ",
    truncated: true,
  })
  expect(await helper.request("readTable", { ...on("Files"), maxCells: 2 })).toEqual({
    rowCount: 3,
    columnCount: 1,
    columnHeaders: ["File"],
    cells: [["a.txt"], ["b.txt"]],
    truncated: true,
  })
  expect(await helper.request("readTable", { ...on("Files"), maxCells: 2, firstRow: 2 })).toMatchObject({
    cells: [["c.txt"]],
    truncated: false,
  })
})

it("states an image's origin and scale, so that a point in a shrunken image maps back", async () => {
  const target = centre(app.rects.canvas)
  for (const where of [{ window: { windowId: app.windowId } }, { maxSide: 500 }, { region: app.rects.canvas }]) {
    const { bytes, height, rect, width } = await helper.request("capture", where)
    const image = decodePng(bytes)
    expect(image).toMatchObject({ width, height })
    expect(
      image.at(
        Math.floor(((target.x - rect.x) * width) / rect.width),
        Math.floor(((target.y - rect.y) * height) / rect.height),
      ),
    ).toEqual(blue)
  }
  expect((await form.read({ pixels: true })).elements.find((element) => element.automationId === "114")?.color).toBe(
    "rgb(0, 120, 215)",
  )
})

it("shrinks an image to a byte limit, draws marks, and refuses an empty region", async () => {
  const window = { windowId: app.windowId }
  const full = await helper.request("capture", { window })
  const small = await helper.request("capture", { window, maxBytes: full.bytes.length >> 1 })
  expect(small.bytes.length).toBeLessThanOrEqual(full.bytes.length >> 1)
  const marked = await helper.request("capture", {
    region: app.rects.canvas,
    marks: [{ label: " e12", rect: app.rects.canvas }],
  })
  expect(decodePng(marked.bytes).at(0, 0)).toEqual([255, 255, 0])
  await expect(helper.request("capture", { region: { x: -90_000, y: 0, width: 5, height: 5 } })).rejects.toMatchObject({
    _tag: "Unsupported",
  })
})

it("shows a covered window or says what covers it", async () => {
  const target = centre(app.rects.canvas)
  await using cover = await launchSample({ buttons: 50, x: target.x - 100, y: target.y - 60 })
  await (await drive(helper, cover)).do({ kind: "window", action: "activate" })
  const { bytes, coveredBy, rect } = await helper.request("capture", { window: { windowId: app.windowId } })
  const showsWindow =
    decodePng(bytes)
      .at(target.x - rect.x, target.y - rect.y)
      .join() === blue.join()
  expect(coveredBy.map((window) => window.windowId)).toEqual(showsWindow ? [] : [cover.windowId])
})

it("waits for a value, and reports running out of time as a result", async () => {
  const until = { kind: "element", window: { windowId: app.windowId }, selector: { name: "Submitted" } } as const
  expect(await helper.request("wait", { ...win32, until, timeoutMs: 50 })).toMatchObject({ met: false, matches: [] })
  const waiting = helper.request("wait", { ...win32, until, timeoutMs: 30_000, read: {} })
  await form.do(click("Submit"))
  expect(await waiting).toMatchObject({ met: true, matches: [{ name: "Submitted: " }], snapshot: { source: "win32" } })
  expect(
    await helper.request("wait", { until: { kind: "window", window: { title: "No such" }, gone: true }, timeoutMs: 0 }),
  ).toMatchObject({ met: true })
})

it("lists the displays, primary first", async () => {
  expect((await helper.request("displays", {})).displays[0]).toMatchObject({
    index: 0,
    primary: true,
    rect: { x: 0, y: 0 },
  })
  await expect(helper.request("capture", { display: 99 })).rejects.toMatchObject({
    _tag: "NotFound",
    reason: "display",
  })
})
