// The calls, result fields and config keys of dsh-windows-remote-ssh and dsh-click, which must keep working as they are.
import { Result } from "effect"
import { expect, it } from "vitest"
import { decodeConfig } from "../../src/domain/config/decodeConfig.ts"
import { driveFake, idIn } from "./driver.ts"

const config = { allowHardwareInput: true, enablePowerShellTool: true }
const form = () => ({
  title: "Order [1]",
  executablePath: "C:\\shop.exe",
  controls: [
    { controlType: "Button", name: "Send", automationId: "send" },
    { controlType: "Edit", name: "Name", value: "Ann" },
    { controlType: "CheckBox", name: "Gift" },
    { controlType: "Slider", name: "Volume", value: "0" },
    { controlType: "Pane", name: "Page", scrolled: { x: 0, y: 0 } },
    { controlType: "List", name: "Fruit", children: [{ controlType: "ListItem", name: "Apple" }] },
    { controlType: "List", name: "Files", table: { headers: ["File"], rows: [["a.txt"]] } },
  ],
})

const under = (parent, fields) =>
  fields
    .split(" ")
    .map((field) => `${parent}.${field}`)
    .join(" ")
const rect = (parent) => under(`${parent}.rect`, "x y width height")
const window = `${under("window", "windowId processId title className executablePath foreground")} ${rect("window")}`
const reading = `observationId ${window} pixels ${under(
  "elements.0",
  "elementId controlType name automationId enabled patterns",
)} ${rect("elements.0")}`
const outcome = `windowId delivered ${under("process", "before.pid before.executablePath after.pid after.executablePath")}`
const ssh = { host: "10.0.0.5", port: 22, user: "ann", password: "p", privateKeyPath: "key", passphrase: "q" }

/** A tool, the fields of its result, and its inputs, given the observation's `basedOn`, ids and a point. */
const calls = [
  [
    "screen_shot",
    `observationId description ${window} ${under("image", "attachmentId mediaType bytes width height name")}`,
    () => [
      {},
      { target: {} },
      { target: { windowTitle: "order [" }, wholeScreen: false, maxSide: 7680 },
      { wholeScreen: true, display: 0 },
      { region: { left: 0, top: 0, right: 9, bottom: 9 }, wholeScreen: true, target: {} },
    ],
  ],
  ["screen_shot", "scaleNote image.originalDimensions.width", () => [{ wholeScreen: true, maxSide: 320 }]],
  [
    "screen_read",
    `${reading} ${under("pixels.0", "label x y color")}`,
    ({ basedOn: { windowId }, processId }) => [
      {},
      { target: { windowId, windowTitle: "other" } },
      { target: { processId }, includePixels: true },
    ],
  ],
  [
    "app_list",
    `${under("apps.0", "processId name executablePath")} ${under(
      "apps.0.windows.0",
      "windowId processId title className rect executablePath visible minimized maximized",
    )}`,
    () => [{}],
  ],
  ["display_list", `displays.0.index displays.0.primary ${rect("displays.0")}`, () => [{}]],
  ["cursor_location", "x y", () => [{}]],
  [
    "wait_for",
    `met timedOut ${reading}`,
    () => [
      {
        condition: {
          kind: "element",
          target: { windowTitle: "Order" },
          match: { name: "sen", automationId: "se", controlType: "Button" },
        },
        timeoutMs: 1,
      },
      { condition: { kind: "window", match: { title: "order" } }, timeoutMs: 999_999 },
      { condition: { kind: "foreground", target: { windowTitle: "Order" } } },
    ],
  ],
  ["read_text", "text truncated", ({ basedOn, id }) => [{ basedOn, elementId: id("Name") }]],
  [
    "read_table",
    "rowCount columnCount cells.0.0 columnHeaders.0 truncated",
    ({ basedOn, id }) => [{ basedOn, elementId: id("Files") }],
  ],
  [
    "click",
    outcome,
    ({ basedOn, id, point }) => [
      { basedOn, target: point, button: "right", hardware: false },
      { basedOn, target: { elementId: id("Send") }, button: "left", hardware: true },
    ],
  ],
  [
    "type",
    `${outcome} restored`,
    ({ basedOn, id }) =>
      [false, true].map((hardware) => ({ basedOn, elementId: id("Name"), text: "x".repeat(10_000), hardware })),
  ],
  [
    "scroll",
    outcome,
    ({ basedOn, id }) => [
      { basedOn, direction: "down" },
      ...["up", "down", "page-up", "page-down"].map((direction) => ({
        basedOn,
        elementId: id("Page"),
        direction,
        amount: 1,
        hardware: false,
      })),
    ],
  ],
  [
    "key",
    outcome,
    ({ basedOn }) =>
      "Control+shift+s Menu+a Windows+r Return Tab Escape Backspace Del Space Insert Home End PgUp PgDn PageUp PageDown Up Down Left Right F12 ."
        .split(" ")
        .map((keys) => ({ basedOn, keys, hardware: true })),
  ],
  [
    "move",
    outcome,
    ({ basedOn, id, point }) => [
      { basedOn, target: point },
      { basedOn, target: point, drag: { toX: point.x, toY: point.y }, hardware: true },
      { basedOn, target: { elementId: id("Send") }, drag: { toElementId: id("Name") }, hardware: true },
    ],
  ],
  [
    "invoke",
    outcome,
    ({ basedOn, id }) =>
      [
        ["Send", "invoke"],
        ["Gift", "toggle"],
        ["Apple", "select"],
        ["Apple", "addToSelection"],
        ["Apple", "removeFromSelection"],
        ["Name", "setValue", { value: "Bo" }],
        ["Volume", "setRangeValue", { value: 0.5 }],
      ].map(([name, pattern, value]) => ({ basedOn, elementId: id(name), pattern, ...value })),
  ],
  [
    "multi_action",
    `${under("steps.0", `ok ${outcome}`)} steps.2.restored`,
    ({ basedOn, id, point }) => [
      {
        basedOn,
        continueOnError: true,
        steps: [
          { kind: "click", ...point, button: "left" },
          { kind: "click", elementId: id("Apple"), selectionMode: "toggle" },
          { kind: "type", elementId: id("Name"), text: "" },
        ],
      },
    ],
  ],
  [
    "window_control",
    outcome,
    ({ basedOn }) =>
      [
        { action: "minimize" },
        { action: "maximize" },
        { action: "restore" },
        { action: "move", x: -5, y: 0 },
        { action: "resize", width: 400, height: 300 },
      ].map((input) => ({ basedOn, ...input })),
  ],
  ["app_launch", "processId executablePath", () => [{ name: "shop" }, { name: "shop", args: ["a b"] }]],
  [
    "filesystem_push",
    "remotePath bytesWritten",
    () => [
      { remotePath: "C:\\a\\b.txt", content: "x" },
      { remotePath: "C:\\a\\b.txt", content: "eA==", encoding: "base64", createDirectories: false },
    ],
  ],
  ["clipboard", "action text", () => [{ action: "set", text: "x" }, { action: "get" }]],
  ["process", `action ${under("processes.0", "pid name executablePath mainWindowTitle")}`, () => [{ action: "list" }]],
  ["process", "action killedPids.0", () => [{ action: "kill", name: "shop", force: true }]],
  [
    "notify",
    "title message appId",
    () => [
      { title: "a", message: "b" },
      { title: "a", message: "b", appId: "c" },
    ],
  ],
  ["powershell", "exitCode stdout stderr truncated", () => [{ script: "1", timeoutMs: 600_000 }]],
]

it.each(calls)("%s takes its old parameters and returns its old fields (%#)", async (tool, fields, inputsFor) => {
  const { call, machine } = driveFake([form()], { config })
  machine.apps.set("shop", form)
  const seen = await call("screen_read")
  const { x, y } = seen.elements[0].rect
  const scene = {
    basedOn: seen.basedOn,
    processId: seen.window.processId,
    id: (name) => idIn(seen, name),
    point: { x: x + 1, y: y + 1 },
  }
  for (const input of inputsFor(scene)) {
    const result = await call(tool, input)
    if (input.basedOn && result.observationId) scene.basedOn.observationId = result.observationId
    expect(result.ok, result.shown).toBe(true)
    for (const field of fields.split(" ")) expect(result, JSON.stringify(input).slice(0, 200)).toHaveProperty(field)
  }
})

it("pushes an image or a file by a reference of the old shape", async () => {
  const { call } = driveFake([form()])
  const { path: _path, ...image } = (await call("screen_shot", { maxSide: 320 })).image
  expect((await call("filesystem_push", { remotePath: "C:\\a.png", image })).bytesWritten).toBe(image.bytes)
  const pulled = await call("filesystem_pull", { remotePath: "C:\\a.png" })
  expect(pulled).toMatchObject({
    remotePath: "C:\\a.png",
    sizeBytes: image.bytes,
    kind: "image",
    image: { width: 320 },
  })
  const { attachmentId, name, bytes } = pulled.file
  expect(
    (await call("filesystem_push", { remotePath: "C:\\b.png", file: { attachmentId, name, bytes } })).bytesWritten,
  ).toBe(bytes)
})

it("takes a per-call ssh on every tool that has no basedOn", async () => {
  const { refusal } = driveFake([form()], { config })
  const scene = { basedOn: {}, id: () => "e1", point: {} }
  for (const [tool, , inputsFor] of calls) {
    const [input] = inputsFor(scene)
    if (!input.basedOn) expect((await refusal(tool, { ...input, ssh }))._tag, tool).not.toBe("InvalidInput")
  }
})

const flags = {
  lazyToolLoading: true,
  requireApproval: true,
  autoApproveWindows: [],
  auditSessionEvents: true,
  focusFallback: "never",
  allowHardwareInput: false,
  imageMode: "auto",
  staleCheckTree: true,
  staleCheckPixels: true,
  staleCheckPixelsExemptWindows: [],
  rollbackEnabled: true,
  enablePowerShellTool: false,
  notifyAppId: "{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe",
}

it("has the old switches with their documented defaults, and takes the old ssh keys", () => {
  expect(Result.getOrThrow(decodeConfig({}))).toMatchObject({ ...flags, focusFallback: "ask" })
  const written = {
    ...flags,
    ssh: { ...ssh, passphrase: null, strictHostKeyChecking: true, remoteWorkdir: "dsh-rssh" },
  }
  expect(Result.getOrThrow(decodeConfig(written)).ssh).toMatchObject({ host: "10.0.0.5", remoteWorkdir: "dsh-rssh" })
})

it.each([
  ["connectTimeoutMs", 20_000, 1, 120_000],
  ["helperTimeoutMs", 30_000, 1, 300_000],
  ["maxScreenshotSide", 1600, 320, 7680],
  ["maxObservationAgeMs", 300_000, 1000, 600_000],
  ["maxCachedObservations", 8, 1, 64],
  ["maxElements", 500, 1, 2000],
  ["maxTreeDepth", 32, 1, 64],
  ["maxTextLength", 200, 16, 10_000],
  ["powerShellTimeoutMs", 30_000, 1, 600_000],
  ["maxPowerShellOutputLength", 20_000, 1, 200_000],
  ["maxFilesystemTransferBytes", 1e7, 1, 1e8],
  ["maxInlineFilesystemBytes", 100_000, 1, 1e8],
  ["waitForTimeoutMs", 10_000, 500, 120_000],
  ["maxMultiActionSteps", 20, 1, 100],
  ["maxReadTextLength", 20_000, 1, 200_000],
  ["maxTableCells", 500, 1, 5000],
  ["maxHelperOutputBytes", 25_165_824, 1, 2 ** 26],
])("%s is %d unless set, from %d to %d", (key, usual, least, most) => {
  expect(Result.getOrThrow(decodeConfig({}))[key]).toBe(usual)
  const loads = [least - 1, least, most, most + 1].map((value) => Result.isSuccess(decodeConfig({ [key]: value })))
  expect(loads).toEqual([false, true, true, false])
})
