// Screenshots of real apps on both rigs, in English and Chinese, each with the labels that its own tree gives.
import { setTimeout as sleep } from "node:timers/promises"
import { spawnWindows, useRig, waitFor } from "../../scripts/rig/index.ts"
import { linuxInfo, runLinux, spawnLinux, upLinux } from "../../scripts/rig/linux/instance.ts"
import { centreOf, contains } from "../../src/domain/desktop/geometry.ts"
import { parseChord } from "../../src/domain/desktop/keyChord.ts"
import { bareRequests, scratchHome } from "../desktop/callers.ts"

/** `keys` each open a dialog. With `tabs`, every page is taken. `heldOut` apps played no part in tuning. */
const onWindows = [
  { command: ["winecfg.exe"], tabs: true },
  { command: ["notepad.exe"], keys: ["ctrl+h", "ctrl+o"] },
  { command: ["taskmgr.exe"] },
  { command: ["regedit.exe"], keys: ["ctrl+f"], heldOut: true },
  { command: ["control.exe", "inetcpl.cpl"], tabs: true, heldOut: true },
  { command: ["control.exe", "appwiz.cpl"], heldOut: true },
]

const onLinux = [
  { command: ["mousepad", "--disable-server", "--preferences"], tabs: true },
  { command: ["GTK_THEME=Adwaita:dark", "mousepad", "--disable-server"], keys: ["ctrl+r"], heldOut: true },
  { command: ["featherpad", "--standalone"], keys: ["ctrl+shift+p"], heldOut: true, onlyEnglish: true },
]

const LABELLED = "Text Button CheckBox RadioButton TabItem MenuItem Group HeaderItem ListItem TreeItem".split(" ")

/** The names that are drawn. A toolbar's buttons, and others too narrow for their name, show an icon instead. */
const labelsOf = ({ elements }, picture) => {
  const above = []
  const labels = elements.filter(({ controlType, name, rect, states, depth }, index) => {
    above.splice(depth, Infinity, controlType)
    const isIcon = above.includes("ToolBar") || (controlType === "Button" && rect.width < 1.7 * rect.height)
    const isShown = rect.width > 0 && rect.height > 7 && !states.includes("offscreen")
    // A frame or a row may only repeat the name of the label inside it.
    const repeats =
      elements[index + 1]?.depth > depth && elements.slice(index + 1, index + 4).some((next) => next.name === name)
    return (
      LABELLED.includes(controlType) &&
      /\p{L}/u.test(name) &&
      isShown &&
      !isIcon &&
      !repeats &&
      contains(picture, centreOf(rect))
    )
  })
  return labels.map(({ name, states, rect }) => ({
    name,
    states,
    rect: { ...rect, x: rect.x - picture.x, y: rect.y - picture.y },
  }))
}

async function* shotsOf(request, start, { command, keys = [], tabs = false, heldOut = false }, language) {
  const ask = async (op, params = {}) => (await request(op, params)).result
  const open = async () => (await ask("windows")).windows
  const opening = async (cause) => {
    const known = (await open()).map(({ windowId }) => windowId)
    await cause()
    return waitFor(`a window of ${command}`, async () =>
      (await open()).find(({ windowId }) => !known.includes(windowId)),
    )
  }
  const step = (window, step) => ask("step", { window, input: "real", step })
  const press = (window, chord) => step(window, { kind: "key", chord: parseChord(chord).success })
  const read = ({ windowId }) => ask("read", { window: { windowId } })
  const take = async ({ windowId }, part) => {
    for (let last: Buffer | undefined; ;) {
      await sleep(400)
      const { result, bytes } = await request("capture", { window: { windowId } })
      const labels = labelsOf(await read({ windowId }), result.rect)
      if (last?.equals(bytes) && labels.length > 0) {
        return { name: `${command.join(" ")} ${part} ${language}`, language, heldOut, png: bytes, labels }
      }
      last = Buffer.from(bytes)
    }
  }
  let stop
  const main = await opening(() => (stop = start(command, language)))
  try {
    yield await take(main, "start")
    const pages = tabs ? (await read(main)).elements.filter(({ controlType }) => controlType === "TabItem") : []
    for (const [index, { key }] of pages.slice(1).entries()) {
      await step(main, { kind: "click", target: { key } })
      yield await take(main, `page ${index + 2}`)
    }
    for (const chord of keys) {
      const dialog = await opening(() => press(main, chord))
      yield await take(dialog, chord)
      await step(dialog, { kind: "window", action: "close" })
    }
  } finally {
    await stop(main)
    // X gives the next app the same window id.
    await waitFor(`${command} to end`, async () => (await open()).every(({ windowId }) => windowId !== main.windowId))
  }
}

const startOnWindows = (command, language) =>
  spawnWindows(command, { stdio: "ignore", env: language === "zh" ? { LC_ALL: "zh_CN.UTF-8" } : {} }).stop

/** The rig has no Chinese locale, and gettext asks only that one of that name exists. */
const startOnLinux = (command, language) => {
  runLinux(["sh", "-c", "mkdir -p /tmp/locales && ln -sfn /usr/lib/locale/C.utf8 /tmp/locales/zh_CN.UTF-8"])
  const locale = language === "zh" ? ["LOCPATH=/tmp/locales", "LC_ALL=zh_CN.UTF-8"] : []
  spawnLinux(["env", ...locale, ...command], { stdio: "ignore" })
  return ({ processId }) => runLinux(["kill", "-9", `${processId}`])
}

async function* fromRig(config, start, apps) {
  using home = scratchHome()
  await using engine = bareRequests(home.path, { ...config, ocr: false })
  for (const app of apps) {
    for (const language of app.onlyEnglish ? ["en"] : ["en", "zh"]) yield* shotsOf(engine.request, start, app, language)
  }
}

export async function* windowsScreenshots() {
  yield* fromRig((await useRig()).config, startOnWindows, onWindows)
}

export async function* linuxScreenshots() {
  await upLinux()
  yield* fromRig(linuxInfo().config, startOnLinux, onLinux)
}
