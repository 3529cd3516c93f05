// Stands in for `Vimina.exe serve`. It reads `world.json` before each request and writes what it receives to `journal.jsonl`.
import { appendFileSync, closeSync, readFileSync, writeFileSync } from "node:fs"
import { createInterface } from "node:readline"
import { setTimeout as sleep } from "node:timers/promises"

const world = () => JSON.parse(readFileSync("world.json", "utf8"))
const note = (entry) => appendFileSync("journal.jsonl", `${JSON.stringify({ pid: process.pid, ...entry })}\n`)
const forever = () => new Promise(() => setInterval(() => {}, 1000))

const variables = {}
let labels = new Map()
let pointer = { x: 0, y: 0 }
let inFront

const windowTitled = (title) => {
  const { windows, stuckInFront } = world()
  const found = windows.find((window) =>
    window.title.toLowerCase().includes((title || stuckInFront || inFront || "").toLowerCase()),
  )
  if (!found) throw new Error(`未找到窗口: ${title}`)
  return found
}

const scan = ({ title, all }) => {
  const window = windowTitled(title)
  const controls = window.controls.filter((control) => all || control.type !== "Text")
  labels = new Map(controls.map((control) => [control.label, control]))
  return { windowTitle: window.title, total: controls.length, controls }
}

const controlAt = ({ x, y, window }) =>
  windowTitled(window).controls.find(
    (control) => x >= control.x && x < control.x + control.width && y >= control.y && y < control.y + control.height,
  )

/** Knows just enough VMA for the tests. */
const runVma = async ({ script }) => {
  const log = []
  const lines = script.split("\n")
  for (const [index, line] of lines.entries()) {
    const [, name, argument] = /^(\w+)[ (]+"?(.*?)"?\)?$/.exec(line) ?? []
    if (argument?.startsWith("= ")) variables[name] = Number(argument.slice(2))
    else if (name === "log") log.push(argument)
    else if (name === "sleep") await sleep(Number(argument))
    else if (name === "return") variables._return = variables[argument] ?? argument
    else if (name === "keyDown") note({ down: argument })
    else if (name === "scroll") note({ scrolled: Number(argument) })
    else return { success: false, error: `Line ${index + 1}: 未知命令`, linesExecuted: index + 1, log }
  }
  return { success: true, linesExecuted: lines.length, log, variables }
}

const methods = {
  info: () => ({ version: "9.9", apiPort: 51401, auth: true }),
  getWindows: () => ({
    windows: world().windows.map(({ title, className = "Form" }, index) => ({ title, className, hwnd: 100 + index })),
  }),
  scan,
  scanByTitle: scan,
  getElement: ({ name, window }) => {
    const found = windowTitled(window).controls.find((control) =>
      control.name.toLowerCase().includes(name.toLowerCase()),
    )
    if (!found) throw new Error("未找到元素")
    return found
  },
  getControlAt: (params) => controlAt(params) ?? {},
  activate: ({ title }) => void (inFront = windowTitled(title).title),
  clickLabel: ({ label }) => note({ clicked: labels.get(label).name }),
  clickAt: (params) => note({ clicked: controlAt(params)?.name }),
  getMousePos: () => pointer,
  moveMouse: (at) => void (pointer = at),
  drag: () => {},
  mouseDown: ({ button }) => note({ down: button }),
  mouseUp: ({ button }) => note({ up: button }),
  input: ({ text }) => note({ typed: text }),
  key: () => {},
  keyDown: ({ keys }) => note({ down: keys }),
  keyUp: ({ keys }) => note({ up: keys }),
  runVma,
  screenshot: async ({ filename, x = 0, y = 0, w = 640, h = 480 }) => {
    const { paint } = await import("../../../src/layers/fake/desktop/pictures.ts")
    writeFileSync(filename, paint([], { x, y, width: w, height: h }, w, h))
    return { path: filename, x, y, width: w, height: h }
  },
  exit: () => (world().ignoresExit ? forever() : process.exit(0)),
}

const send = async (reply) => {
  if (!world().messy) return void process.stdout.write(`${JSON.stringify(reply)}\n`)
  process.stderr.write("warn: 日志\n".repeat(20_000))
  const noise = `info: Microsoft.Hosting.Lifetime[14]\r\n\r\n{"level":"info"}\r\n{"id":9999,"ok":true}\r\n{broken\r\n`
  const bytes = Buffer.from(`\uFEFF${noise}\uFEFF${JSON.stringify(reply)}\r\n`)
  // Cuts inside every character of more than one byte.
  let start = 0
  for (let end = 1; end <= bytes.length; end++) {
    if (end < bytes.length && bytes[end - 1] < 0xe0) continue
    process.stdout.write(bytes.subarray(start, end))
    start = end
    await sleep(1)
  }
}

const faults = {
  hang: forever,
  crash: () => {
    process.stdout.write('{"id":', () => process.stderr.write("Unhandled exception: boom\n", () => process.exit(3)))
    return forever()
  },
  flood: async () => {
    for (;;) await new Promise((resolve) => process.stdout.write("x".repeat(1 << 20), resolve))
  },
}

note({ started: process.env, cwd: process.cwd() })
if (world().start === "exit") process.exit(0)
if (world().start === "silent") {
  console.log("info: Now listening")
  await forever()
}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  note({ method, params, line })
  const fault = world().faults?.[method]
  if (fault in faults) await faults[fault]()
  if (fault?.delayMs) await sleep(fault.delayMs)
  if (fault === "closeInput") {
    process.stdin.destroy()
    closeSync(0)
  }
  await send(
    fault?.reply
      ? { id, ...fault.reply }
      : await Promise.resolve(params)
          .then(methods[method])
          .then(
            (result) => ({ id, ok: true, result }),
            (error) => ({ id, ok: false, error: error.message }),
          ),
  )
  if (fault === "closeInput") await forever()
}
if (world().ignoresExit) await forever()
