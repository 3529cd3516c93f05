import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { expect, onTestFinished } from "vitest"
import { linuxInfo, linuxPath, runLinux, startLinux } from "../../../scripts/rig/linux/instance.ts"
import { waitFor } from "../../../scripts/rig/waitFor.ts"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive } from "../../desktop/driver.ts"

export { runLinux, startLinux, waitFor }

export const sh = (script, account) => runLinux(["sh", "-c", script], account)
export const fileInHome = (name, account = "farhand") => readFileSync(linuxPath(`/home/${account}/${name}`))
export const uniqueName = (extension) => `报告 ${crypto.randomUUID().slice(0, 8)}.${extension}`

export const writeInHome = (name, content, account = "farhand") => {
  runLinux(["touch", name], account)
  writeFileSync(linuxPath(`/home/${account}/${name}`), content)
  return `/home/${account}/${name}`
}

/** Ends, when the test does, the session of processes that a launched app leads. */
export const endAfterTest = (pid) => {
  const session = sh(`ps -o sid= -p ${pid}`).trim()
  onTestFinished(() => {
    const left = () => sh(`ps -o pid= -s ${session}; true`).trim().split(/\s+/).join(" ")
    return waitFor("the app to end", () => !left() || void sh(`kill -9 ${left()}; true`, "root"))
  })
}

/** The desktop tools, over SSH unless a `channel` is given. Each action cites the last result that offered a `basedOn`, as a model would. */
export const connect = ({ ssh = {}, config = {}, channel, ...options } = {}) => {
  const route = channel?.config ?? { ssh: { ...linuxInfo().config.ssh, ...ssh } }
  const settings = { ...route, waitForTimeoutMs: 60_000, ...config }
  const driver = drive(channel?.desktop ?? DesktopLive, { ...options, config: settings })
  let basedOn
  const call = async (name, input, caller) => {
    const result = await driver.call(name, input, caller)
    const cited = [...result.shown.matchAll(/^basedOn: (.*)/gm)].at(-1)
    if (cited) basedOn = JSON.parse(cited[1])
    return result
  }
  const until = async (condition) => expect((await call("wait_for", { condition })).met).toBe(true)
  return {
    ...driver,
    call,
    until,
    act: (name, input, caller) => call(name, { basedOn, ...input }, caller),
    refused: (name, input) => driver.refusal(name, { basedOn, ...input }),
    /** Starts an app, and reads its window once that has `title` and an element that fits `match`. */
    launch: async (name, args, title, match) => {
      endAfterTest((await call("app_launch", { name, args })).processId)
      await until({ kind: "window", match: { title } })
      await until({ kind: "element", target: { windowTitle: title }, match })
      return call("screen_read", { target: { windowTitle: title } })
    },
  }
}

export const openEditor = async (client, content = "", program = "mousepad", account = "farhand") => {
  const name = uniqueName("txt")
  const flags = { mousepad: ["--disable-server"], "gnome-text-editor": ["--standalone"], featherpad: ["--standalone"] }
  const args = [...flags[program], writeInHome(name, content, account)]
  const seen = await client.launch(program, args, name, { controlType: "Document" })
  return { ...seen, basedOn: seen.basedOn, name, saved: () => fileInHome(name, account).toString() }
}

/** Starts one of the rig's Python apps that keep what they hold in the file TITLE.json. */
export const openSample = async (client, script, name) => {
  const title = uniqueName("form")
  const seen = await client.launch("python3", [`/host/project/scripts/rig/linux/${script}.py`, title], title, { name })
  return { seen, windowId: seen.window.windowId, state: () => JSON.parse(fileInHome(`${title}.json`).toString()) }
}

/** Arguments that give a browser a profile of its own. */
export const browserArgs = (browser, url, account) => {
  const profile = sh("mktemp -d", account).trim()
  return browser === "chromium" ? [`--user-data-dir=${profile}`, url] : ["--no-remote", "--profile", profile, url]
}

export const orderForm = `<h1>Order</h1><form method="post" action="/order">
<p><label>Name <input name="name"></label> <label>Password <input type="password" name="password"></label></p>
<p><label>Code <input name="code" maxlength="3"></label> <label>Notes <textarea name="notes"></textarea></label></p>
<p><label><input type="checkbox" name="gift"> Gift</label> <label><input type="radio" name="by" value="air"> Air</label>
<label>Size <select name="size"><option>Small<option>Large</select></label></p>
<div style="height: 2500px"></div><button>Send order</button></form>`

/** Serves one page on loopback, and keeps what is posted to it. */
export const servePage = async (body) => {
  const title = `Page ${crypto.randomUUID().slice(0, 8)}`
  const posts = []
  const server = createServer(async (request, response) => {
    if (request.method === "POST") posts.push(Object.fromEntries(new URLSearchParams(await text(request))))
    response.setHeader("content-type", "text/html; charset=utf-8")
    response.end(`<!doctype html><title>${title}</title>${request.method === "POST" ? "Thank you" : body}`)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}/`, title, posts }
}

/** What the X server itself says. */
export const keysDown = () =>
  sh(`for d in keyboard pointer; do xinput query-state "Virtual core XTEST $d"; done`).match(/\w+\[\d+\](?==down)/g) ??
  []
export const keyboardMap = () => sh("xmodmap -pke")
export const activeWindow = () => Number(sh("xdotool getactivewindow"))

/** Runs Python that calls Xlib. `press` works the user's own keyboard, which is another device than XTEST's. */
export const xlib = (code) => {
  const prelude = `import ctypes as c
x, xi, xtest = (c.CDLL(f"lib{name}.so.6") for name in ["X11", "Xi", "Xtst"])
x.XOpenDisplay.restype = xi.XOpenDevice.restype = c.c_void_p
display, CORE, SHIFT = c.c_void_p(x.XOpenDisplay(None)), 0x100, 50
own = c.c_void_p(xi.XOpenDevice(display, ${ownKeyboard()}))
press = lambda code, down: xtest.XTestFakeDeviceKeyEvent(display, own, code, down, None, 0, 0)`
  runLinux(["python3", "-c", `${prelude}\n${code}\nx.XSync(display, 0)`])
}
export const ownKeyboard = () => Number(sh("xinput list --id-only 'Xvfb keyboard'"))
