// Runs inside the Linux rig's session, where Farhand and cua-driver each reach the same windows from this one process.
// Arguments: the folder that has cua-driver, and the windows' titles by toolkit as JSON. Prints one row a line.
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { type Row, sideBySide } from "../measure.ts"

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
  return { ours, theirs, place, count: elements.length }
}

const times: Array<Array<number>> = []
for (const [app, title] of Object.entries<string>(titles)) {
  const { ours, theirs, count } = await readersOf(title)
  const theirCount = (await theirs()).returned_element_count
  times.push(await sideBySide([ours, theirs], few))
  report(`Linux: read ${app} (${count} elements; cua-driver ${theirCount})`, times.at(-1)!, 2)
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

const shots = [() => call("screen_shot", { wholeScreen: true, maxSide: 1920 }), () => peer("get_desktop_state", {})]
report("Linux: screenshot of 1920x1080", await sideBySide(shots, few), 2)
process.exit()
