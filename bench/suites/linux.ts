// The Linux driver on real apps: beside cua-driver in the session, and over a slow link.
import { once } from "node:events"
import { cpSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { createInterface } from "node:readline"
import { linuxInfo, linuxPath, onLinuxNode, runLinux, spawnLinux, upLinux } from "../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../scripts/rig/linux/launchSample.ts"
import { peerFolder } from "../../scripts/rig/linux/peer.ts"
import { startProxy } from "../../scripts/rig/tcpProxy.ts"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { medianMs, type Row, sideBySide, type Suite } from "../measure.ts"

const LATENCY_MS = 40
const few = { samples: 9, warmUp: 3 }

/** A page's path is its title and the number of its links, each of which makes three nodes in Chromium. */
const servePages = async () => {
  const server = createServer(({ url }, response) => {
    const [, title, count] = url.split("/")
    const links = Array.from({ length: Number(count) }, (_, row) => `<p><a href="#${row}">row ${row}</a></p>`)
    response.setHeader("content-type", "text/html").end(`<title>${title}</title>${links.join("")}`)
  })
  await once(server.listen(0, "127.0.0.1").unref(), "listening")
  return (title: string, links: number) => `http://127.0.0.1:${server.address().port}/${title}/${links}`
}

export default (async function* (): AsyncIterable<Row> {
  await upLinux()
  const { ssh } = linuxInfo().config
  using home = scratchHome()
  await using opened = new AsyncDisposableStack()
  await using proxy = await startProxy(ssh.port)
  const { call } = opened.use(
    await throughDsh(home.path, { ssh: { ...ssh, port: proxy.port }, requireApproval: false }),
  )
  const pageUrl = await servePages()
  const folder = () => runLinux(["mktemp", "-d"]).trim()

  const open = async (name: string, args: Array<string>, title: string, match: object) => {
    await call("app_launch", { name, args })
    const { window } = (await call("wait_for", { condition: { kind: "window", match: { title } }, timeoutMs: 60_000 }))
      .value
    opened.defer(() => void runLinux(["sh", "-c", `kill -9 ${window.processId}; true`]))
    await call("wait_for", { condition: { kind: "element", target: { windowTitle: title }, match }, timeoutMs: 60_000 })
    return title
  }
  const inChromium = (title: string, links: number) =>
    open("chromium", [`--user-data-dir=${folder()}`, pageUrl(title, links)], title, { name: "row 0" })
  const inCalc = (title: string, rows: number) => {
    runLinux([
      "sh",
      "-ec",
      `seq ${rows} | sed 's/.*/&,b&,c&,d&,e&/' > ${title}.csv; soffice -env:UserInstallation=file:///tmp/converter --headless --convert-to ods ${title}.csv`,
    ])
    return open("localc", [`${title}.ods`], title, { name: "A1" })
  }
  // cua-driver also lists hidden bars. With these shown, both sides read the same controls.
  const withMenuBar = () => {
    const profile = folder()
    const shown = { "chrome://browser/content/browser.xhtml": { "toolbar-menubar": { autohide: "-moz-missing\n" } } }
    writeFileSync(linuxPath(`${profile}/xulstore.json`), JSON.stringify(shown))
    return profile
  }
  const withToolbar = () => {
    const config = folder()
    const settings = "[org/xfce/mousepad/preferences/window]\ntoolbar-visible=true"
    runLinux(["sh", "-ec", `cd ${config}; mkdir -p glib-2.0/settings; echo '${settings}' >glib-2.0/settings/keyfile`])
    return ["GSETTINGS_BACKEND=keyfile", `XDG_CONFIG_HOME=${config}`]
  }
  const text = { controlType: "Document" }
  const sample = await launchGtkSample()
  opened.defer(sample.close)
  const titles = {
    "the GTK sample": sample.title,
    Mousepad: await open("env", [...withToolbar(), "mousepad", "--disable-server"], "Mousepad", text),
    "Text Editor": await open("gnome-text-editor", [], "Text Editor", text),
    FeatherPad: await open("featherpad", [`${folder()}/feather.txt`], "feather.txt", text),
    Chromium: await inChromium("chromium-page", 40),
    Firefox: await open("firefox-esr", ["--profile", withMenuBar(), pageUrl("firefox-page", 40)], "firefox-page", {
      name: "row 0",
    }),
    Calc: await inCalc("small-sheet", 100),
  }

  // Calc opens as it was last left. Narrow, it hides buttons that cua-driver still lists.
  for (const input of [
    { action: "resize", width: 1880, height: 1000 },
    { action: "move", x: 0, y: 30 },
  ]) {
    const { observationId, window } = (await call("screen_read", { target: { windowTitle: titles.Calc } })).value
    await call("window_control", { basedOn: { observationId, windowId: window.windowId }, ...input })
  }
  await call("wait_for", {
    condition: { kind: "element", target: { windowTitle: titles.Calc }, match: { name: "Border Color" } },
    timeoutMs: 60_000,
  })

  cpSync(await peerFolder(), linuxPath("/tmp/peer"), { recursive: true })
  const inSession = spawnLinux(onLinuxNode("bench/linux/besidePeer.ts", "/tmp/peer", JSON.stringify(titles)), {
    stdio: ["ignore", "pipe", "inherit"],
  })
  const exited = once(inSession, "exit")
  for await (const line of createInterface(inSession.stdout)) yield JSON.parse(line)
  if ((await exited)[0] !== 0) throw new Error("The comparison with cua-driver failed.")

  const reader = (windowTitle: string) => () => call("screen_read", { target: { windowTitle } })
  const roundTrips = async (name: string, run: () => unknown, limit: number): Promise<Row> => {
    const near = await medianMs(run, few)
    proxy.latencyMs = LATENCY_MS
    const far = await medianMs(run, few)
    proxy.latencyMs = 0
    return {
      name: `Linux over SSH, ${LATENCY_MS} ms away: ${name}`,
      unit: "round trips",
      ours: (far - near) / LATENCY_MS,
      target: { limit },
    }
  }
  for (const app of ["FeatherPad", "Chromium"])
    yield await roundTrips(`a warm read of ${app}`, reader(titles[app]), 2.5)
  let { value: seen } = await reader(sample.title)()
  const target = { elementId: seen.elements.find(({ name }) => name === "Submit").elementId }
  const click = async () => {
    seen = (await call("click", { basedOn: { observationId: seen.observationId, windowId: sample.windowId }, target }))
      .value
  }
  yield await roundTrips("a click", click, 5)

  for (const [what, large, small] of [
    ["page", await inChromium("large-page", 3400), await inChromium("medium-page", 500)],
    ["sheet", await inCalc("large-sheet", 2000), titles.Calc],
  ]) {
    const [ours, value] = await sideBySide([reader(large), reader(small)], few)
    const baseline = { name: "one that just fills the page", value }
    yield { name: `Linux: first page of a ${what} of 10,000 nodes`, unit: "ms", ours, baseline, target: { ratio: 1.5 } }
  }
}) satisfies Suite
