// What the engine makes of a picture's text. The recogniser is scripted here; test/rig/ocr/ has the real one.
import { Effect, Layer } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { Unsupported } from "../../src/domain/desktop/errors.ts"
import { contains } from "../../src/domain/desktop/geometry.ts"
import { asSeen } from "../../src/domain/desktop/ocr/likeness.ts"
import { tilesOf } from "../../src/domain/desktop/ocr/tiles.ts"
import { forgetSecrets, holdSecrets } from "../../src/domain/secrets/held.ts"
import { memoryDesktop } from "../../src/layers/fake/MemoryDesktop.ts"
import { Ocr } from "../../src/services/desktop/Ocr.ts"
import { drive, idIn } from "./driver.ts"

const line = (text, x, y) => ({ text, rect: { x, y, width: 7 * text.length, height: 10 } })
const onScreen = ({ rect }) => ({ ...rect, x: rect.x + 100, y: rect.y + 100 })

const open = (lines, { window = {}, config = {}, ...found } = {}) => {
  const fake = memoryDesktop({ windows: [{ title: "Canvas", ...window }] })
  const picture = { lines, ticks: [], fields: [], tones: new Uint8Array(800 * 600), failure: undefined, ...found }
  const scans = []
  const scan = (request) =>
    Effect.suspend(() => {
      scans.push(request)
      const tiles = tilesOf({ width: 800, height: 600, tones: picture.tones }, () => true)
      return picture.failure ? Effect.fail(picture.failure) : Effect.succeed({ ...picture, tiles, cut: false })
    })
  const driver = drive(Layer.provide(fake.layer, Layer.succeed(Ocr, { scan })), { config })
  return { ...fake, ...driver, picture, scans }
}

describe("a read", () => {
  it("takes no picture of a window that its tree describes", async () => {
    const { call, requests } = open([], { window: { controls: [{ controlType: "Button", name: "Save" }] } })
    await call("screen_read")
    await call("screen_read", { search: "nothing" })
    expect(requests.map(({ op }) => op)).toEqual(["list", "list"])
  })

  it("reads only the large bare pane of a window that has a tree", async () => {
    const rect = { x: 0, y: 100, width: 800, height: 400 }
    const controls = [
      { controlType: "Button", name: "Save" },
      { controlType: "Pane", rect },
    ]
    const { call, scans } = open([line("Total 12", 20, 200)], { window: { controls } })
    expect((await call("screen_read")).shown).toMatch(/Button "Save"[^]*Picture \[ocr\]\n e\d+ Text "Total 12"/)
    expect(scans[0].areas).toEqual([rect])
  })

  it("of a launched window waits for its first paint", async () => {
    const { call, machine, picture, scans } = open([])
    machine.apps.set("slow", () => ({ title: "Slow" }))
    const launched = call("app_launch", { name: "slow" })
    await expect.poll(() => scans.length).toBeGreaterThan(0)
    picture.lines = [line("Ready", 20, 60)]
    expect((await launched).shown).toContain('Text "Ready"')
  })

  it("pages and searches through the picture's lines", async () => {
    const { call } = open(Array.from({ length: 5 }, (_, n) => line(`Row ${n}`, 20, 60 + 20 * n)))
    const first = await call("screen_read", { maxElements: 4 })
    const rest = await call("screen_read", { offset: first.nextOffset })
    expect([...first.elements, ...rest.elements].map(({ name }) => name).join()).toBe(",Row 0,Row 1,Row 2,Row 3,Row 4")
    expect((await call("screen_read", { search: "w 3" })).shown).toContain('Text "Row 3" [ocr]')
  })

  it("hides a secret after its label, over several lines, and with a letter misread", async () => {
    holdSecrets(["correct-horse-7Battery"])
    onTestFinished(forgetSecrets)
    const { call } = open([
      line("Password:", 20, 60),
      line("hunter2!x", 200, 60),
      line("correct-h0rse-1Batery", 20, 80),
      line("-----BEGIN RSA PRIVATE KEY-----", 20, 100),
      line("MIIEowIBAAKCAQEAxk1vYt2cXg7uQ0p9LmZr4sWd8Hn3JbKeTqV5yFa6UoCi", 20, 120),
      line("-----END RSA PRIVATE KEY-----", 20, 140),
      line("Plain words", 20, 160),
    ])
    const seen = await call("screen_read")
    const { text } = await call("read_text", { basedOn: seen.basedOn, element: "Picture *" })
    for (const result of [JSON.stringify(seen), text]) {
      expect(result).not.toMatch(/hunter2|h0rse|MIIEow/)
      expect(result).toContain("Plain words")
    }
    expect((await call("screen_read", { search: "hunter" })).elements).toEqual([])
  })

  it("leaves out the title bar, but no heading that repeats a part of the title", async () => {
    const window = { title: "Git Gui (repo): Add Remote" }
    const textsOf = async (top) => (await open([line(top, 20, 4)], { window }).call("screen_read")).elements.slice(1)
    expect(await textsOf("Git Gui (repo): Add Rem")).toEqual([])
    expect(await textsOf("Add New Remote")).toMatchObject([{ name: "Add New Remote" }])
  })

  it("takes the round icon of a message box for no radio button", async () => {
    const ticks = [{ rect: { x: 20, y: 49, width: 32, height: 32 }, round: true, checked: true }]
    expect((await open([line("Go on?", 60, 60)], { ticks }).call("screen_read")).shown).toContain('Text "Go on?"')
  })

  it("keeps the tree, and says why, when the picture cannot be read", async () => {
    const { call } = open([], { failure: new Unsupported({ detail: "No memory." }) })
    expect((await call("screen_read")).shown).toContain("Its picture could not be read: No memory.")
    expect((await call("wait_for", { window: "Canvas", element: "Loading", gone: true, timeoutMs: 100 })).met).toBe(
      false,
    )
  })
})

describe("a click", () => {
  it("goes to a tick box itself, and into an empty text area by its label", async () => {
    const [box, area] = [
      { x: 20, y: 59, width: 12, height: 12 },
      { x: 20, y: 115, width: 300, height: 120 },
    ]
    const lines = [line("Send me the news", 40, 60), line("Message:", 20, 100), line("Files", 400, 100)]
    const found = { ticks: [{ rect: box, round: false, checked: false }], fields: [area, { ...area, x: 400 }] }
    const { call, machine } = open(lines, found)
    const { basedOn, elements } = await call("screen_read")
    expect(elements.filter(({ controlType }) => controlType === "Pane")).toMatchObject([{ name: "Message:" }])
    for (const element of ["Send me the news", "Message"]) await call("click", { basedOn, element })
    expect([box, area].map((rect, n) => contains(onScreen({ rect }), machine.received[n].at))).toEqual([true, true])
  })

  it.for([
    ["> Save", true],
    ["心 Save", true],
    ["中Save", true],
    ["Don't Save", false],
    ["2 Save", false],
    ["不 保存", false],
  ])("on Save or 保存 takes %j for that with an icon: %s", async ([shown, isTaken]) => {
    const { call, machine } = open([line(shown, 20, 60)])
    const { basedOn } = await call("screen_read")
    for (const element of ["Save", "保存"]) await call("click", { basedOn, element }).catch(() => {})
    expect(machine.received).toHaveLength(Number(isTaken))
  })

  it("offers the names that could be a misreading, and clicks none", async () => {
    const { call, refusal, machine } = open([line("Preferenoes", 20, 60), line("Cancel", 20, 80)])
    const { basedOn } = await call("screen_read")
    const { message } = await refusal("click", { basedOn, element: "Preferences" })
    expect(message).toContain('(nearest: Text "Preferenoes")')
    expect(machine.received).toEqual([])
  })

  it("takes no Chinese character for an icon in a Chinese window", async () => {
    const { call, refusal } = open([line("客户类型", 20, 60), line("非 VIP", 20, 80)])
    const { basedOn } = await call("screen_read")
    expect((await refusal("click", { basedOn, element: "VIP" })).code).toBe("NOT_FOUND")
  })

  it("goes to where the text is now, and is never confirmed", async () => {
    const { call, picture, machine } = open([line("Save", 20, 60)])
    const seen = await call("screen_read")
    picture.lines = [line("Save", 300, 200)]
    expect((await call("click", { basedOn: seen.basedOn, element: idIn(seen, "Save") })).confirmed).toBe(false)
    expect(machine.received.map(({ at }) => contains(onScreen(picture.lines[0]), at))).toEqual([true])
  })

  it.for([
    ["has changed", [line("Ann", 20, 60), line("Erase", 200, 60), line("Bob", 20, 80), line("Delete", 200, 80)]],
    ["is in another row", [line("Cy", 20, 60), line("Delete", 200, 60), line("Bob", 20, 80), line("Delete", 200, 80)]],
  ])("is refused when its text %s", async ([, later]) => {
    const rows = [line("Ann", 20, 60), line("Delete", 200, 60), line("Bob", 20, 80), line("Delete", 200, 80)]
    const { call, refusal, picture, machine } = open(rows)
    const { basedOn, elements } = await call("screen_read")
    expect((await refusal("click", { basedOn, element: "Delete" })).code).toBe("AMBIGUOUS")
    picture.lines = later
    expect((await refusal("click", { basedOn, element: elements[2].elementId })).code).toBe("STALE_PIXELS")
    expect(machine.received).toEqual([])
  })

  it("finds a table's cell by its text, and refuses it once another row stands there", async () => {
    const fields = [60, 80].flatMap((y) => [16, 196].map((x) => ({ x, y: y - 4, width: 170, height: 18 })))
    const rows = (...names) => names.flatMap((name, n) => [line(name, 20, 60 + 20 * n), line("Paid", 200, 60 + 20 * n)])
    const { call, refusal, picture, machine } = open(rows("Ann", "Bob"), { fields })
    const { basedOn, elements } = await call("screen_read")
    expect((await call("wait_for", { window: "Canvas", element: "Bob", gone: true, timeoutMs: 100 })).met).toBe(false)
    picture.lines = rows("Bob", "Ann")
    for (const { elementId } of elements.slice(1)) {
      expect((await refusal("click", { basedOn, element: elementId })).code).toBe("STALE_PIXELS")
    }
    await call("click", { basedOn, element: "Ann" })
    expect(machine.received.map(({ at }) => contains(onScreen({ rect: fields[2] }), at))).toEqual([true])
  })

  it("does not call a blank widget gone because text is now read on it", async () => {
    const controls = [{ controlType: "Pane", rect: { x: 10, y: 50, width: 200, height: 30 } }]
    const { call, picture } = open([line("Draw", 20, 160)], { window: { controls } })
    const { basedOn, shown } = await call("screen_read")
    expect(shown).toContain("Pane")
    picture.lines = [line("12", 20, 60), ...picture.lines]
    expect((await call("click", { basedOn, element: "Draw" })).changes).toMatchObject({
      added: [{ name: "12" }],
      removed: [],
    })
  })

  it("says where the picture changed when no text did, and when nothing did", async () => {
    const { call, picture } = open([line("Draw", 20, 60)])
    const { basedOn } = await call("screen_read")
    const same = await call("click", { basedOn, element: "Draw" })
    expect(same.shown).toContain("nor has the picture")
    picture.tones[70 * 800 + 40] = 1
    const drawn = await call("click", { basedOn: same.basedOn, element: "Draw" })
    expect(drawn.shown).toContain("the picture has, within @132,164 32x32")
  })

  it("does not call the picture unchanged when only a part of it is compared", async () => {
    const controls = [
      { controlType: "Button", name: "Save" },
      { controlType: "Pane", rect: { x: 0, y: 100, width: 800, height: 400 } },
    ]
    const { call } = open([line("Draw", 20, 200)], { window: { controls } })
    const { basedOn } = await call("screen_read")
    expect((await call("click", { basedOn, element: "Draw" })).shown).toContain("No element has changed so far.")
  })

  it("names the cover when a text may lie under it", async () => {
    const { call, machine, picture } = open([line("Name", 20, 60), line("Login", 104, 90)])
    const { basedOn } = await call("screen_read")
    const rect = { x: 190, y: 150, width: 300, height: 100 }
    machine.open({ title: "Tip", kind: "popup", owner: machine.windows[0], rect })
    picture.lines = [line("Name", 20, 60)]
    const { shown } = await call("multi_action", { basedOn, steps: [{ kind: "click", element: "Login" }] })
    expect(shown).toMatch(/NOT_FOUND.*Another window covers/)
  })

  it("does not call text gone, or a field empty, because a dialog covers it", async () => {
    const fields = [{ x: 100, y: 55, width: 200, height: 20 }]
    const { call, machine, picture } = open([line("Name", 20, 60), line("Ann", 104, 60), line("Busy", 104, 90)], {
      fields,
    })
    const { basedOn, window } = await call("screen_read")
    machine.open({
      title: "Tip",
      kind: "popup",
      owner: machine.windows[0],
      rect: { x: 190, y: 150, width: 300, height: 100 },
    })
    picture.lines = [line("Name", 20, 60)]
    const { changes } = await call("click", { basedOn, element: 'Text "Name"' })
    expect([changes.removed, changes.changed]).toEqual([[], []])
    const wait = { window: window.windowId, element: "Busy", gone: true, timeoutMs: 100 }
    expect((await call("wait_for", wait)).met).toBe(false)
  })
})

describe("typing", () => {
  const form = () =>
    open([line("Password", 20, 60), line("Help", 20, 120)], { fields: [{ x: 100, y: 55, width: 200, height: 20 }] })

  it("clicks the field, and is not confirmed by what the picture then shows", async () => {
    const { call, machine, picture } = form()
    const { basedOn } = await call("screen_read")
    picture.lines.push(line("tulip", 104, 60))
    expect((await call("type", { basedOn, element: "Password", text: "tulip" })).confirmed).toBe(false)
    // The fake draws no selection, so End and Shift+Home are tried twice, as on a field that shows a hint.
    expect(machine.received.map(({ kind }) => kind).slice(0, 6)).toEqual(["click", "key", "key", "key", "key", "type"])
  })

  it("is refused on what is no field, since the keys would go elsewhere", async () => {
    const { call, refusal, machine } = form()
    const { basedOn } = await call("screen_read")
    expect((await refusal("type", { basedOn, element: "Help", text: "x" })).message).toContain(
      "does not look like a field",
    )
    expect((await refusal("invoke", { basedOn, element: "Help", pattern: "invoke" })).message).toContain("no patterns")
    expect((await refusal("type", { basedOn, element: "Password", text: "a\nb" })).message).toContain("holds one line")
    expect(machine.received).toEqual([])
  })
})

it.for([
  ['已保存Wang, "Jo"', "已保存 Wang. “Jo”", true],
  ["Saved Ilse as 12", "Saved llse as 12", true],
  ["Saved Bo Chen", "Saved Bo Chan", false],
  ["Paid 1,500", "Paid 1.500", false],
  ["Paid 15", "Paid 1 5", false],
])("%j and %j are the same in a picture: %s", ([text, shown, isSame]) => {
  expect(asSeen(text) === asSeen(shown)).toBe(isSame)
})

describe("a wait", () => {
  it.for([
    ["Saving file", "Savinq file", false],
    ["Saving file", "All done", true],
    ["4 files left", "3 files left", true],
  ])("for %j to go, when the picture shows %j, is met: %s", async ([element, shown, met]) => {
    const { call } = open([line(shown, 20, 60)])
    expect((await call("wait_for", { window: "Canvas", element, gone: true, timeoutMs: 100 })).met).toBe(met)
  })

  it("says that it rests on the picture, and confirms no step", async () => {
    const { call } = open([line("Saved", 20, 60)])
    const { shown, basedOn } = await call("wait_for", { window: "Canvas", element: "Saved" })
    expect(shown).toContain("as read from the picture")
    const batch = await call("multi_action", { basedOn, steps: [{ kind: "wait_for", element: "Saved" }] })
    expect(batch.shown).toContain("not confirmed")
  })
})
