// A job each in the apps that come with Windows, over SSH, with a user who says yes, and judged by what the app leaves
// behind. Only the GitHub workflow runs it, on the machine that it drives; the SSH_* variables name that machine.
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { basename, join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { click, eventually, press, startModel, until } from "../realWork/model.ts"
import { addToListInNotepad } from "./everydayJobs.ts"

vi.mock("../support/index.ts", () => ({ useRig: async () => ({ config: { ssh: { strictHostKeyChecking: false } } }) }))

const powerShell = (command) => execFileSync("powershell.exe", ["-NoProfile", command], { encoding: "utf8" }).trim()

it("starts the helper in a console without a window", async () => {
  await (await startModel()).call("app_list")
  const parents = powerShell(`Get-CimInstance Win32_Process | Where-Object CommandLine -like '*farhand.ps1*resident' |
    Where-Object Name -eq powershell.exe | ForEach-Object { (Get-Process -Id $_.ParentProcessId).Name }`)
  expect(parents).toBe("conhost")
})

it("opens Start from the taskbar, and lists it", async () => {
  const { call, steps } = await startModel()
  await call("screen_read", { window: "Taskbar" })
  await steps(click("Start", { controlType: "Button" }))
  await eventually(() => call("app_list")).toMatch(/StartMenuExperienceHost|SearchHost/)
  await call("screen_read")
  await steps(press("Esc"))
  await eventually(() => call("app_list")).not.toMatch(/StartMenuExperienceHost|SearchHost/)
})

it("adds to a file in Notepad", addToListInNotepad)

it("multiplies in Calculator", async () => {
  const { launch, steps } = await startModel()
  await launch("calc", "Calculator")
  await steps(until({ controlType: "Button", name: "Equals" }), [..."12*34="].map(press), press("Ctrl+C"))
  await eventually(() => powerShell("Get-Clipboard")).toBe("408")
})

it("renames a file in Explorer", async () => {
  const folder = scratchFolder()
  writeFileSync(join(folder, "draft"), "")
  // Not `launch`, which would end the process, and with it the taskbar.
  const { call, steps, waitForWindow } = await startModel()
  await call("app_launch", { name: "explorer", args: [folder] })
  await waitForWindow(basename(folder))
  await steps(
    until({ name: "draft" }),
    click("draft", { controlType: "ListItem" }),
    press("F2"),
    { kind: "sleep", ms: 1000 },
    { kind: "type", text: "final", mode: "insert" },
    press("Enter"),
  )
  await eventually(() => existsSync(join(folder, "final"))).toBe(true)
})

it("sends a form in Edge", async () => {
  const requests = []
  const page = `<!doctype html><meta charset="utf-8"><title>Guest book</title>
    <form><label>Guest <input name="guest"></label><button>Sign the book</button></form>`
  const server = createServer((request, response) => {
    requests.push(decodeURIComponent(request.url))
    response.setHeader("content-type", "text/html").end(page)
  }).listen(0, "127.0.0.1")
  onTestFinished(() => void server.close())
  await once(server, "listening")

  const { launch, steps } = await startModel()
  const args = ["--no-first-run", `--user-data-dir=${scratchFolder()}`, `http://127.0.0.1:${server.address().port}/`]
  await launch("msedge", "Guest book", args)
  await steps(until({ name: "Sign the book" }), { kind: "type", name: "Guest", controlType: "Edit", text: "Zoë" })
  await steps(click("Sign the book", { controlType: "Button" }))
  await expect.poll(() => requests, { timeout: 60_000 }).toContain("/?guest=Zoë")
})
