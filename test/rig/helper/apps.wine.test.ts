// Programs that this project did not write: Wine's own, and its stand-in for a locked or constrained machine.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, it } from "vitest"
import { constrainPowerShell, lockDesktop, toWindowsPath } from "../support/index.ts"
import { click, drive, named, press, sharedHelper } from "./support/drive.ts"
import { clientOver, installHelper, runLoader } from "./support/helper.ts"

const helper = sharedHelper()
const launch = async (name: string) => {
  const { processId, window } = await helper.request("launch", { name, waitMs: 30_000 })
  return {
    ...(await drive(helper, window!)),
    [Symbol.asyncDispose]: async () => void (await helper.request("kill", { pid: processId!, force: true })),
  }
}

it("writes a file with Notepad and its Save dialog", async () => {
  await using notepad = await launch("notepad")
  const file = helper.inFolder("note.txt")
  const { steps } = await notepad.act(
    [
      { kind: "type", text: "Hello\nthere", mode: "insert" },
      press("s", "ctrl"),
      { kind: "wait", until: { kind: "element", selector: { name: "File name" } }, timeoutMs: 30_000 },
      { kind: "type", target: named("File name"), text: toWindowsPath(file), mode: "replace" },
      click("Save", "Button"),
      { kind: "wait", until: { kind: "window", window: { title: "note.txt" } }, timeoutMs: 30_000 },
    ],
    { input: "fallback" },
  )
  expect(steps).toMatchObject(Array(6).fill({ ok: true }))
  expect(readFileSync(file, "utf8")).toContain("Hello\r\nthere")
})

it("types into WordPad and lists its tool buttons", async () => {
  await using wordpad = await launch(String.raw`%ProgramFiles%\Windows NT\Accessories\wordpad`)
  const target = { selector: { controlType: "Document" } }
  await wordpad.do({ kind: "type", target, text: "one\ntwo", mode: "replace" })
  expect(await wordpad.do({ kind: "type", target, text: " 三", mode: "append" })).toMatchObject({ confirmed: true })
  expect(await helper.request("readText", { window: wordpad.window, target, maxLength: 99 })).toMatchObject({
    text: "one\r\ntwo 三",
  })
  const { elements } = await wordpad.read({ search: { controlType: "Button" } })
  expect(elements.length).toBeGreaterThan(10)
})

it("walks the registry editor's tree and reads its table and status bar", async () => {
  await using regedit = await launch("regedit")
  const expand = (name: string) => ({ kind: "invoke", target: named(name), pattern: "expand" }) as const
  const { snapshot, steps } = await regedit.act([
    expand("My Computer"),
    expand("HKEY_CURRENT_USER"),
    click("Environment"),
  ])
  expect(steps).toMatchObject(Array(3).fill({ ok: true }))
  expect(snapshot?.elements.at(-1)?.name).toContain("HKEY_CURRENT_USER\\Environment")
  const table = await helper.request("readTable", {
    window: regedit.window,
    target: { selector: { controlType: "List" } },
    maxCells: 99,
  })
  expect([table.columnHeaders, table.cells.map(([name]) => name)]).toEqual([
    ["Name", "Type", "Data"],
    expect.arrayContaining(["TEMP"]),
  ])
})

it.for([
  ["winecfg", "Graphics", "Slider"],
  ["taskmgr", "Processes", "HeaderItem"],
])("changes the page of %s", async ([name, tab, shown]) => {
  await using app = await launch(name)
  await app.do(click(tab, "TabItem"))
  await app.do({ kind: "wait", until: { kind: "element", selector: { controlType: shown } }, timeoutMs: 30_000 })
})

it("notices a real change of input desktop", async () => {
  await using _ = await lockDesktop()
  expect(await helper.request("status", {})).toMatchObject({ desktop: "secure" })
})

it("names Constrained Language Mode in either mode", async () => {
  await using _ = await constrainPowerShell()
  const folder = installHelper()
  const [resident, stdio] = [runLoader(folder), runLoader(folder, "-Mode", "stdio")]
  expect(JSON.parse(/FARHAND_ERROR (.*)/.exec(await text(stdio.stderr!))![1])).toMatchObject({
    reason: "constrained-language",
  })
  await resident.exited
  expect(JSON.parse(readFileSync(join(folder, "error.json"), "utf8"))).toMatchObject({ reason: "constrained-language" })
})

it("goes on answering over its standard output after it has joined a console to read it", async () => {
  await using shell = await launch("cmd.exe")
  const child = runLoader(installHelper(), "-Mode", "stdio")
  const client = await drive(clientOver(child.stdout!, child.stdin!), shell.window)
  await client.do({ kind: "type", text: "set /a 6*7\n", mode: "insert" })
  await client.do({ kind: "wait", until: { kind: "element", selector: { value: "42" } }, timeoutMs: 30_000 })
  expect((await client.read()).elements).toMatchObject([
    { controlType: "Terminal", value: expect.stringMatching(/\n42/) },
  ])
  child.stdin!.end()
  expect(await child.exited).toBe(0)
})
