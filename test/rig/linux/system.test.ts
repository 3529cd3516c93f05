// Launching, files, processes, scripts, the clipboard and the rules that follow the system.
import { expect, it, onTestFinished } from "vitest"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import * as L from "./support.ts"

const isRunning = (pid) => L.sh(`ps -o stat= -p ${pid}; true`).trim().replace(/^Z.*/, "") !== ""

it("launches by menu name, in the user's home, and the app outlives the connection", async () => {
  const client = L.connect()
  const started = await client.call("app_launch", { name: "text editor" })
  L.endAfterTest(started.processId)
  await client.until({ kind: "window", match: { title: "Text Editor" } })
  expect(L.sh(`readlink /proc/${started.processId}/cwd`)).toBe("/home/farhand\n")
  await client.runtime.dispose()
  expect((await L.connect().call("app_list")).shown).toContain("gnome-text-editor")
})

it("passes each argument as it is, reports an exit code, and names what it cannot find", async () => {
  const { call, refusal } = L.connect()
  const args = ["a b", "$(touch hacked)", 'it\'s \\n "q"\n中', "", "!*"]
  const script = 'printf "[%s]" "$@" > args.txt; exit 7'
  expect(await call("app_launch", { name: "sh", args: ["-c", script, "sh", ...args] })).toMatchObject({
    ok: false,
    exitCode: 7,
  })
  expect(L.fileInHome("args.txt").toString()).toBe(args.map((arg) => `[${arg}]`).join(""))
  expect((await refusal("app_launch", { name: "no such app; touch hacked" })).code).toBe("NOT_FOUND")
  const entry = ".local/share/applications/gone.desktop"
  await call("filesystem_push", { remotePath: entry, content: "[Desktop Entry]\nName=Removed app\nExec=removed %U\n" })
  onTestFinished(() => L.sh(`rm ${entry}`))
  expect((await refusal("app_launch", { name: "Removed app" })).message).toContain('runs "removed"')
  expect(L.sh("ls -A . $XDG_RUNTIME_DIR")).not.toMatch(/hacked|\.farhand/)
})

it("pushes and pulls a file byte for byte, keeps its mode, and lists its folder", async () => {
  const { call, refusal } = L.connect()
  const folder = `it's a $folder\\ ${crypto.randomUUID()}`
  const remotePath = `${folder}/数据.bin`
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index * 7))
  const push = { remotePath, content: bytes.toString("base64"), encoding: "base64", createDirectories: true }
  await call("filesystem_push", push)
  L.runLinux(["chmod", "750", remotePath])
  const { file } = await call("filesystem_pull", { remotePath: `~/${remotePath}` })
  await call("filesystem_push", {
    remotePath,
    file: { attachmentId: file.attachmentId, name: file.name, bytes: file.bytes },
  })
  expect(L.fileInHome(remotePath).equals(bytes)).toBe(true)
  expect(L.runLinux(["stat", "-c", "%a", remotePath])).toBe("750\n")
  expect((await call("filesystem_pull", { remotePath: folder })).entries).toMatchObject([
    { name: "数据.bin", sizeBytes: 300_000 },
  ])
  expect((await refusal("filesystem_pull", { remotePath: remotePath.toUpperCase() })).code).toBe("NOT_FOUND")
  expect((await refusal("filesystem_push", { remotePath: "/etc/hostname", content: "x" })).message).toContain(
    "may not be written",
  )
})

it("shares the clipboard with other programs, long texts too", async () => {
  const { call } = L.connect({ config: { enablePowerShellTool: true } })
  await call("clipboard", { action: "set", text: "Zoë 你好" })
  expect((await call("linux_shell", { script: "xclip -o -selection clipboard" })).stdout).toBe("Zoë 你好")
  await call("clipboard", { action: "set", text: "Zoë" })
  const asLatin1 = "xclip -o -selection clipboard -t STRING | od -An -tx1"
  expect((await call("linux_shell", { script: asLatin1 })).stdout.trim()).toBe("5a 6f eb")
  for (const [type, text] of [
    ["STRING", "caf\u00e9"],
    ["image/png", ""],
    ["text/plain", "caf\ufffd"],
  ]) {
    L.startLinux(["sh", "-c", `printf 'caf\\351' | xclip -selection clipboard -t ${type}`])
    await expect.poll(async () => (await call("clipboard", { action: "get" })).text).toBe(text)
  }
  L.startLinux(["sh", "-c", "seq 400000 | xclip -selection clipboard"])
  await expect.poll(async () => (await call("clipboard", { action: "get" })).text).toMatch(/^1\n2\n3\n/)
  await call("clipboard", { action: "set", text: "" })
})

it("runs a script only when that is turned on, and ends it with its children at its deadline", async () => {
  expect((await L.connect().refusal("linux_shell", { script: "true" }))._tag).toBe("PowerShellDisabled")
  const { call, refusal } = L.connect({ config: { enablePowerShellTool: true } })
  const ran = await call("linux_shell", { script: "echo \"你好 $DISPLAY\"; echo 'it'\\''s' >&2; cat; exit 3" })
  expect(ran).toMatchObject({ stdout: "你好 :4243\n", stderr: "it's\n", exitCode: 3 })
  const late = await call("linux_shell", { script: "sleep 600 & echo $!; wait", timeoutMs: 1500 })
  expect(late).toMatchObject({ ok: false, timedOut: true })
  expect(isRunning(Number(late.stdout))).toBe(false)
  expect(await call("linux_shell", { script: "seq 3000000" })).toMatchObject({ exitCode: 0, truncated: true })
  expect((await refusal("powershell", { script: "1" })).message).toContain("linux_shell")
})

it("lets an app ask about unsaved work before it ends, unless forced", async () => {
  const client = L.connect()
  const pid = (await L.openEditor(client)).window.processId
  await client.act("type", { controlType: "Document", text: "unsaved" })
  expect((await client.call("process", { action: "list", pid })).processes).toMatchObject([{ name: "mousepad" }])
  await client.call("process", { action: "kill", pid }).catch(() => {})
  expect(isRunning(pid)).toBe(true)
  await client.call("process", { action: "kill", pid, force: true })
  expect(isRunning(pid)).toBe(false)
})

it("shows a notification", async () => {
  await L.connect().call("notify", { title: "Done", message: "<b>1 & 2</b>" })
  expect(L.sh("dunstctl close-all; dunstctl history")).toContain("&lt;b&gt;1 &amp; 2")
})

it("matches allow rules in the path's own case, and never for the desktop's chords", async () => {
  const rules = (autoApproveWindows) => L.connect({ config: { autoApproveWindows, focusFallback: "allow" } })
  const [allowed, otherCase] = [rules(["^mousepad$"]), rules(["^Mousepad$"])]
  const { window } = await L.openEditor(L.connect())
  for (const client of [allowed, otherCase]) {
    await client.call("screen_read", { target: { windowId: window.windowId } })
    await client.act("key", { keys: "Ctrl+A" })
  }
  expect([allowed.asked.length, otherCase.asked.length]).toEqual([0, 1])
  await allowed.act("key", { keys: "Ctrl+Alt+J" })
  expect(allowed.asked).toHaveLength(1)
})

it("turns the accessibility setting on only after a question, whatever the config says", async () => {
  const isOn = () =>
    L.sh(
      "dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.Get string:org.a11y.Status string:IsEnabled",
    )
  onTestFinished(() =>
    L.sh(
      "dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.Set string:org.a11y.Status string:IsEnabled variant:boolean:false",
    ),
  )
  const page = await L.servePage(L.orderForm)
  L.startLinux(["firefox-esr", ...L.browserArgs("firefox-esr", page.url)])
  const client = L.connect({ config: { requireApproval: false } })
  await client.until({ kind: "window", match: { title: page.title } })
  const seen = await client.call("screen_read", { target: { windowTitle: page.title } })
  L.endAfterTest(seen.window.processId)
  expect(seen.shown).toContain("enable_accessibility")
  await L.connect({ config: { requireApproval: false }, answer: false }).refusal("enable_accessibility", {})
  expect(isOn()).toContain("false")
  await client.call("enable_accessibility")
  expect([isOn(), client.asked.length]).toEqual([expect.stringContaining("true"), 1])
  await client.until({ kind: "element", target: { windowTitle: page.title }, match: { name: "Send order" } })
})

it("refuses a locked session, and sends it no key", async () => {
  const client = L.connect({ config: { focusFallback: "allow" } })
  const editor = await L.openEditor(client)
  const locker = Number(L.sh("i3lock -n >/dev/null 2>&1 & echo $!"))
  onTestFinished(() => L.sh(`kill ${locker}; true`))
  const read = () =>
    client.call("screen_read", { target: { windowId: editor.window.windowId } }).catch((error) => error)
  await expect.poll(async () => (await read()).code).toBe("DESKTOP_LOCKED")
  expect((await client.refused("key", { keys: "Enter" })).code).toBe("DESKTOP_LOCKED")
  expect((await client.refusal("screen_shot", { wholeScreen: true })).code).toBe("DESKTOP_LOCKED")
  L.sh(`kill ${locker}`)
  await expect.poll(async () => (await read()).ok).toBe(true)
})

it("says that an app hangs, and goes on with the others", async () => {
  const client = L.connect()
  const { window } = await L.openEditor(client)
  L.sh(`kill -STOP ${window.processId}`)
  expect((await client.refused("type", { controlType: "Document", text: "x" })).code).toBe("APP_HUNG")
  expect((await client.call("app_list")).shown).toContain("Mousepad")
})

it("names the cause when nobody is logged on, or sshd forbids forwarding", async () => {
  expect((await L.connect({ ssh: { user: "absent" } }).refusal("app_list")).code).toBe("NOBODY_LOGGED_ON")
  const forbidden = await L.connect({ ssh: { port: linuxInfo().ports.withoutForwarding } }).refusal("app_list")
  expect(forbidden.message).toContain("AllowStreamLocalForwarding")
})
