// A job each in the apps that come with Windows, over SSH, judged by what the app leaves behind. Only the GitHub
// workflow runs it, on the machine that it drives; the SSH_* variables name that machine.
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { basename, join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { click, eventually, press, startModel, until } from "../realWork/model.ts"

vi.mock("../support/index.ts", () => ({
  useRig: async () => ({ config: { ssh: { strictHostKeyChecking: false }, focusFallback: "allow" } }),
}))

it("adds a line to a file in Notepad", async () => {
  const file = join(scratchFolder(), "list.txt")
  writeFileSync(file, "Milk")
  const { launch, steps } = await startModel()
  await launch("notepad", "list", [file])
  await steps(press("Ctrl+End"), { kind: "type", text: ", bread and 茶", mode: "insert" }, press("Ctrl+S"))
  await eventually(() => readFileSync(file, "utf8")).toContain("Milk, bread and 茶")
})

it("multiplies in Calculator", async () => {
  const { launch, steps } = await startModel()
  await launch("calc", "Calculator")
  await steps([..."12*34="].map(press), press("Ctrl+C"))
  const clipboard = () => execFileSync("powershell.exe", ["-NoProfile", "Get-Clipboard"], { encoding: "utf8" })
  await eventually(() => clipboard().trim()).toBe("408")
})

it("renames a file in Explorer", async () => {
  const folder = scratchFolder()
  writeFileSync(join(folder, "draft"), "")
  // Not `launch`, which would end the process, and with it the taskbar.
  const { call, steps, waitForWindow } = await startModel()
  await call("app_launch", { name: "explorer", args: [folder] })
  await waitForWindow(basename(folder))
  await steps(until({ name: "draft" }), click("draft", { controlType: "ListItem" }), press("F2"))
  await steps({ kind: "type", text: "final", mode: "insert" }, press("Enter"))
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
