// Runs inside the Linux rig's session, where Farhand and cua-driver each reach the same windows from this one process.
// Arguments: the folder that has cua-driver, and the windows' titles by toolkit as JSON. Prints one row a line.
import { execFileSync } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { median, onceMs, type Row, sideBySide } from "../measure.ts"

Object.assign(process.env, { CUA_DRIVER_RS_TELEMETRY_ENABLED: "false", CUA_DRIVER_RS_UPDATE_CHECK: "false" })
const [peerFolder, titles] = [process.argv[2], JSON.parse(process.argv[3])]
const { CuaDriver } = await import(`${peerFolder}/node_modules/@trycua/cua-driver/dist/index.js`)
const driver = CuaDriver.create(undefined)
const peer = async (name: string, input: object) => {
  const { isError, text, structuredJson } = await driver.callTool(name, JSON.stringify(input))
  if (isError) throw new Error(`cua-driver's ${name} failed: ${text}`)
  return JSON.parse(structuredJson ?? "{}")
}

using home = scratchHome()
const { call } = await throughDsh(home.path, { requireApproval: false })
const few = { samples: 9, warmUp: 3 }
const report = (name: string, [ours, theirs]: Array<number>, speedup: number, unit = "ms") =>
  console.log(
    JSON.stringify({
      name,
      unit,
      ours,
      baseline: { name: "cua-driver", value: theirs },
      target: { speedup },
    } satisfies Row),
  )

/** Each side's read of a window, with the same limit of 500 elements. */
const readersOf = async (windowTitle: string) => {
  const ours = () => call("screen_read", { target: { windowTitle } })
  const { window, elements } = (await ours()).value
  const place = { pid: window.processId, window_id: window.windowId }
  const theirs = () => peer("get_window_state", { ...place, include_screenshot: false, max_elements: 500 })
  return { ours, theirs, place, elements }
}

/** The names of the controls in cua-driver's tree. Its boxes round them have U+FFFC for a name, or the window's title. */
const namesIn = (tree: string) =>
  [...tree.matchAll(/^\s*- (?:\[\d+\] )?(?!frame|window)[a-z ]+ (?:= )?"([^"\uFFFC]+)"/gm)].map(([, name]) =>
    name.trim(),
  )

const times: Array<Array<number>> = []
for (const [app, title] of Object.entries<string>(titles)) {
  const { ours, theirs, elements } = await readersOf(title)
  const names = [...new Set(namesIn((await theirs()).tree_markdown))]
  const missing = names.filter((name) => !elements.some((element) => element.name === name))
  if (missing.length > names.length / 20) throw new Error(`Only cua-driver lists these in ${app}: ${missing}`)
  const counts = `${elements.length} elements, with ${names.length - missing.length} of cua-driver's ${names.length} names`
  times.push(await sideBySide([ours, theirs], { ...few, warmUp: 10 }))
  report(`Linux: read ${app} (${counts})`, times.at(-1)!, 2)
}
const mean = (side: number) => times.reduce((product, pair) => product * pair[side], 1) ** (1 / times.length)
report("Linux: read, geometric mean", [mean(0), mean(1)], 5)

const { ours, theirs, place } = await readersOf(titles["the GTK sample"])
const { observationId, window, elements } = (await ours()).value
const { elementId } = elements.find(({ name }) => name === "Submit")
let basedOn = { observationId, windowId: window.windowId }
let state = await theirs()
const ourClick = async () => {
  basedOn = { ...basedOn, observationId: (await call("click", { basedOn, target: { elementId } })).value.observationId }
}
const theirClick = async () => {
  const [, row] = /\[(\d+)\] [\w ]+ "Submit"/.exec(state.tree_markdown)
  await peer("click", { ...place, element_token: `${state.snapshot_id}:${row}` })
  state = await theirs()
}
report("Linux: click, with its checks and a new observation", await sideBySide([ourClick, theirClick], few), 3)

// Farhand fetches and deflates only what has changed, so each of its pictures follows a change that is not timed.
const shotsAfter = async (change: (round: number) => unknown) => {
  const shots = [() => call("screen_shot", { wholeScreen: true, maxSide: 1920 }), () => peer("get_desktop_state", {})]
  const times = shots.map((): Array<number> => [])
  for (let round = -few.warmUp; round < 41; round++) {
    for (const [side, shot] of shots.entries()) {
      await change(2 * round + side)
      await sleep(60)
      const ms = await onceMs(shot)
      if (round >= 0) times[side].push(ms)
    }
  }
  return times.map(median)
}
execFileSync("xdotool", ["windowactivate", "--sync", `${window.windowId}`])
const typing = (round: number) =>
  call("type", { basedOn, name: "Name", controlType: "Edit", text: `text ${round}`, mode: "replace" }).then(
    ({ value }) => (basedOn = { ...basedOn, observationId: value.observationId }),
  )
report("Linux: screenshot of 1920x1080, after a field has changed", await shotsAfter(typing), 2)
// Only the last picture is kept to compare with.
const forget = () => call("screen_shot", { region: { left: 0, top: 0, right: 8, bottom: 8 } })
report("Linux: screenshot of 1920x1080, with no earlier one to compare with", await shotsAfter(forget), 2)
process.exit()
