// What a Qt app hears of each action, judged by what a twin of it hears from xdotool's mouse and keys.
import { expect, it } from "vitest"
import * as L from "./support.ts"

const click = (name: string, more = {}) => ["click", { target: { name }, ...more }] as const
const type = (name: string, text: string) => ["type", { name, text, mode: "replace" }] as const
const at = (x: number, y: number) => `mousemove --window $w ${x} ${y} click 1 sleep 0.2`

/** Farhand's calls, and the same by xdotool. */
type Deed = readonly [calls: ReadonlyArray<readonly [string, object]>, byHand: string]

const expectSameSignals = async (focusFallback: string, deeds: ReadonlyArray<Deed>) => {
  const client = L.connect({ config: { focusFallback } })
  const twin = await L.openSample(client, "qtSignals", "Push")
  L.sh(`w=${twin.windowId}; xdotool windowactivate --sync $w ${deeds.map(([, byHand]) => byHand).join(" ")} sleep 0.5`)
  const wanted = twin.state()
  const { state } = await L.openSample(client, "qtSignals", "Push")
  for (const [tool, input] of deeds.flatMap(([calls]) => calls)) await client.act(tool, input)
  await expect.poll(state, { timeout: 5000 }).toEqual(wanted)
  return wanted
}

it("tells a Qt app in the background what a person's clicks and keys tell it", async () => {
  const { heard, three } = await expectSameSignals("never", [
    [[click("Push")], at(30, 42)],
    [[click("Latch")], at(30, 72)],
    [[click("Tool")], at(30, 102)],
    [[click("Find")], at(30, 132)],
    [[click("Tick")], at(18, 162)],
    [[click("Three")], at(18, 192)],
    [[click("Second")], at(150, 342)],
    [[click("View"), click("Ruler")], `${at(30, 10)} ${at(50, 36)}`],
    [[type("Notes", "a")], `${at(300, 340)} key a`],
  ])
  expect(heard).toEqual(expect.arrayContaining(["Find command triggered", "Ruler triggered", "Notes textChanged"]))
  expect(three).toBe(2)
})

it("takes real input for the Qt controls whose actions tell the app less", async () => {
  const { heard } = await expectSameSignals("allow", [
    [[click("Radio")], at(18, 222)],
    [[click("Group")], at(30, 248)],
    [[click("Far")], `mousemove --window $w 480 70 click --repeat 5 5 sleep 0.2 ${at(420, 42)}`],
    [[click("Pear")], at(300, 58)],
    [[click("Apple", { selectionMode: "select" })], at(300, 40)],
    [[click("Apple", { selectionMode: "remove" })], `sleep 0.5 keydown ctrl ${at(300, 40)} keyup ctrl`],
    [[type("Volume", "1")], `${at(216, 222)} key Up`],
    [[["type", { controlType: "ComboBox", text: "Large" }]], `${at(60, 372)} key Down Return sleep 0.2`],
    [[type("Line", "a")], `${at(300, 282)} key a`],
    // A spin box is left once, to see whether it keeps the number.
    [[type("Count", "7"), ["key", { keys: "Enter" }]], `${at(300, 252)} key ctrl+a 7 Tab shift+Tab Return`],
  ])
  expect(heard).toEqual(expect.arrayContaining(["Radio clicked", "Group clicked", "Far clicked", "Size activated"]))
})

it("refuses the patterns that would change a Qt control without telling its app", async () => {
  const client = L.connect()
  const { state } = await L.openSample(client, "qtSignals", "Push")
  for (const [tool, input] of [
    ["invoke", { name: "Group", pattern: "toggle" }],
    ["invoke", { name: "Radio", pattern: "select" }],
    ["invoke", { name: "Pear", pattern: "select" }],
  ] as const)
    expect((await client.refused(tool, input)).message).toMatch(/real click|mouse/)
  expect(state().heard).toEqual([])
})

it("shows a Qt cell's tick, and confirms a click that changes it and selects nothing", async () => {
  const client = L.connect()
  const { seen, state } = await L.openSample(client, "qtSignals", "Push")
  expect(seen.shown).toContain('"Key" [unchecked]')
  const result = await client.act(...click("Key"))
  expect(result).toMatchObject({ confirmed: true, shown: expect.stringMatching(/"Key" \[[^\]]*\bchecked/) })
  await expect.poll(() => state().heard).toContain("Fields itemChanged")
})

it("moves a Qt slider to a far number, and to either end", async () => {
  const client = L.connect()
  const { state } = await L.openSample(client, "qtSignals", "Push")
  for (const text of ["40", "99", "0"])
    expect(await client.act(...type("Volume", text))).toMatchObject({ confirmed: true })
  await expect.poll(() => state().heard.filter((told) => told === "Volume actionTriggered")).toHaveLength(3)
  expect((await client.refused(...type("Volume", "100"))).message).toContain("from 0 to 99")
})

it("lists only the rows in sight of a long Qt table whose first column is hidden", async () => {
  const args = ["/host/project/scripts/rig/linux/qtTable.py", "hide"]
  const { shown } = await L.connect().launch("python3", args, "Stock table", { name: "Bin 0" })
  expect(shown).toContain('"Bin 5"')
  expect(shown).not.toContain('"Bin 30"')
  expect(shown).not.toContain('HeaderItem "30"')
})

it("lists a folder's files in a Qt list, and types into an editable QTextBrowser", async () => {
  const client = L.connect()
  const { seen, state } = await L.openSample(client, "qtFolder", "Stew")
  expect(seen.elements.filter(({ controlType }) => controlType === "ListItem")).toHaveLength(5)
  expect(seen.shown).toContain('Text "Only to be read"')
  expect(await client.act("type", { controlType: "Document", text: "Two onions" })).toMatchObject({ confirmed: true })
  await expect.poll(state).toEqual({ note: "Two onions" })
})
