// One call of each tool. A case with a `size` runs at scale 1 and 10; `input`, `before` and `after` get its scene.
import { installSample } from "../../scripts/rig/index.ts"

const CONTROLS = "50 / 500 controls"
const button = { name: "Button 1" }
const notes = { name: "Notes", controlType: "Edit" }

const onWindow = (tool: string, input: object, size?: string) => ({
  tool,
  size,
  input: async (scene) => ({ basedOn: await scene.basedOn(), ...(typeof input === "function" ? input(scene) : input) }),
})
const plain = (tool: string, input: object = {}, size?: string) => ({
  tool,
  size,
  input: typeof input === "function" ? input : () => input,
})

const text = (length: number) => "lorem ipsu".repeat(length / 10)
const file = ({ scale }) => ({ remotePath: `C:\\rig\\apps\\bench-${scale}.txt` })

/** On a window of 50 buttons, then on one of 500, the most that a read lists by default. */
export const onButtons = [
  plain("screen_read", ({ app }) => ({ target: { windowId: app.windowId } }), CONTROLS),
  onWindow("click", { target: button }, CONTROLS),
  onWindow("invoke", { ...button, pattern: "invoke" }, CONTROLS),
  onWindow("move", { target: button }, CONTROLS),
  onWindow("key", { keys: "F6" }, CONTROLS),
  onWindow("window_control", { action: "activate" }, CONTROLS),
  plain(
    "wait_for",
    ({ app }) => ({ condition: { kind: "element", target: { windowId: app.windowId }, match: button } }),
    CONTROLS,
  ),
  plain("screen_shot", ({ app }) => ({ target: { windowId: app.windowId } }), CONTROLS),
  plain("vimina_scanByTitle", ({ app }) => ({ title: app.title }), CONTROLS),
  plain("vimina_scan", { full: true }, CONTROLS),
  // The scan before it gave the label.
  plain(
    "vimina_clickLabel",
    ({ lastText }) => ({ label: /^(\w+) Button/m.exec(lastText("vimina_scan"))![1] }),
    CONTROLS,
  ),
  plain("vimina_getElement", ({ app }) => ({ ...button, window: app.title }), CONTROLS),
]

const spot = ({ app }) => ({ x: app.rects.canvas.x + 20, y: app.rects.canvas.y + 20 })
const heldKey = { keys: "F7" }
const sleeper = { script: "sleep(60000)", background: true }
/** The CLI refuses held keys and background scripts, which would end with the command. */
const acrossCalls = (tool: string, input?: object) => ({ ...plain(tool, input), notFor: "CLI" })
const duringScript = (tool: string) => ({
  ...acrossCalls(tool),
  before: async ({ call }) => {
    await call("vimina_runVma", sleeper)
    if (tool === "vimina_vmaResume") await call("vimina_vmaPause")
  },
  after: ({ call }) => tool === "vimina_vmaStop" || call("vimina_vmaStop"),
})

/** On the sample form. */
export const onForm = [
  onWindow(
    "type",
    ({ scale }) => ({ ...notes, mode: "replace", text: text(1000 * scale) }),
    "1,000 / 10,000 characters",
  ),
  onWindow("read_text", notes, "1,000 / 10,000 characters"),
  onWindow("read_table", { name: "Files" }),
  onWindow("scroll", { name: "Fruit", controlType: "List", direction: "down" }),
  onWindow(
    "multi_action",
    ({ scale }) => ({ steps: Array(2 * scale).fill({ kind: "click", name: "Submit" }) }),
    "2 / 20 steps",
  ),
  plain("filesystem_push", (scene) => ({ ...file(scene), content: text(100_000 * scene.scale) }), "0.1 / 1 MB"),
  plain("filesystem_pull", file, "0.1 / 1 MB"),
  plain("clipboard", ({ scale }) => ({ action: "set", text: text(1000 * scale) }), "1,000 / 10,000 characters"),
  plain("app_grant", { minutes: 0 }),
  plain("machines"),
  plain("app_list"),
  plain("display_list"),
  plain("cursor_location"),
  plain("process", { action: "list" }),
  { ...plain("powershell", { script: "6 * 7" }), slow: true },
  plain("vimina_info"),
  plain("vimina_getWindows"),
  plain("vimina_getMousePos"),
  plain("vimina_getControlAt", spot),
  plain("vimina_activate", ({ app }) => ({ title: app.title })),
  plain("vimina_screenshot"),
  plain("vimina_moveMouse", spot),
  plain("vimina_scroll", { delta: -1 }),
  { ...acrossCalls("vimina_mouseDown", spot), after: (scene) => scene.call("vimina_mouseUp", spot(scene)) },
  { ...acrossCalls("vimina_mouseUp", spot), before: (scene) => scene.call("vimina_mouseDown", spot(scene)) },
  plain("vimina_drag", (scene) => (({ x, y }) => ({ x1: x, y1: y, x2: x + 40, y2: y }))(spot(scene))),
  plain("vimina_clickAt", ({ app }) => ({ x: app.rects.name.x + 9, y: app.rects.name.y + 9 })),
  plain("vimina_input", ({ scale }) => ({ text: text(10 * scale) }), "10 / 100 characters"),
  plain("vimina_key", { keys: "F6" }),
  { ...acrossCalls("vimina_keyDown", heldKey), after: ({ call }) => call("vimina_keyUp", heldKey) },
  { ...acrossCalls("vimina_keyUp", heldKey), before: ({ call }) => call("vimina_keyDown", heldKey) },
  plain("vimina_runVma", ({ scale }) => ({ script: `loop ${2 * scale}\nkey("F6")\nendloop` }), "2 / 20 actions"),
  plain("recorded_script"),
  plain("vimina_vmaStatus"),
  plain("vimina_vmaLog"),
  duringScript("vimina_vmaPause"),
  duringScript("vimina_vmaResume"),
  duringScript("vimina_vmaStop"),
  { ...plain("notify", { title: "Farhand", message: "A benchmark is running." }), slow: true },
  {
    ...plain("app_launch", async () => ({ name: await installSample("launched.exe") })),
    slow: true,
    after: ({ call }) => call("process", { action: "kill", name: "launched.exe", force: true }),
  },
]

const OUTPUT = "10 / 100 kB of output"
const printing = ({ scale }) => ({ command_argv: ["node", "-p", `"123456789\\n".repeat(${1000 * scale})`], wait: true })
const taskId = (text: string) => ({ task_id: /Run ([\w-]+)\./.exec(text)![1] })
const lastRun = ({ lastText }) => taskId(lastText("w2m_run"))

/** On a relay with two agents. */
export const onFleet = [
  plain("w2m_run", printing, OUTPUT),
  plain("w2m_wait", lastRun, OUTPUT),
  plain("w2m_report", lastRun, OUTPUT),
  plain("w2m_devices"),
  plain("w2m_status"),
  plain("w2m_history"),
  plain("w2m_cancel", async ({ call }) => {
    const endless = { command_argv: ["node", "-e", "setInterval(() => {}, 1000)"], wait: false }
    return taskId((await call("w2m_run", endless)).text)
  }),
]
