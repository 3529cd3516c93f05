import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Layer, ManagedRuntime, Schema } from "effect"
import { onTestFinished, vi } from "vitest"
import { fakeVimina } from "../../../src/layers/fake/FakeVimina.ts"
import { memoryDesktop } from "../../../src/layers/fake/MemoryDesktop.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { fakeViminaProcess } from "../../../src/programs/fakeViminaProcess.ts"
import { Caller } from "../../../src/services/Caller.ts"
import * as desktopTools from "../../../src/tools/desktop/index.ts"
import * as exported from "../../../src/tools/vimina/index.ts"
import { coreServices } from "../../support/core.ts"

export const tools = Object.fromEntries(Object.values(exported).map((tool) => [tool.name.replace("vimina_", ""), tool]))

const allTools = { ...Object.fromEntries(Object.values(desktopTools).map((tool) => [tool.name, tool])), ...tools }

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 })

/** Calls Vimina's tools by their short names, which hide the desktop's `key` and `scroll`. Every result is checked against its tool's output schema, and rendered. */
export const clientOf = (layer, core) => {
  const runtime = ManagedRuntime.make(Layer.provideMerge(layer, core.layer))
  onTestFinished(() => runtime.dispose())
  const as = (conversation, readOnly = false) => {
    const program = (name, input) =>
      Effect.provideService(allTools[name].run(input), Caller, { conversation, readOnly, progress: () => Effect.void })
    const call = async (name, input = {}, signal = undefined) => {
      const output = await runtime.runPromise(program(name, input), { signal })
      Schema.decodeUnknownSync(allTools[name].output)(output, { onExcessProperty: "error" })
      return Object.defineProperty(output, "text", { value: allTools[name].render(output) })
    }
    return { call, failure: (name, input = {}) => runtime.runPromise(Effect.flip(program(name, input))) }
  }
  return { ...core, ...as("first"), as, run: (effect) => runtime.runPromise(effect), unload: () => runtime.dispose() }
}

export const form = () => ({
  title: "Order form",
  executablePath: "C:\\Apps\\orders.exe",
  controls: [
    { controlType: "Text", name: "Please fill in" },
    { controlType: "Edit", name: "Name" },
    { controlType: "CheckBox", name: "Subscribe" },
    { controlType: "Button", name: "提交" },
  ],
})

/** What the contract needs to know of `form()` on a machine in memory. */
export const formOn = (machine) => {
  const button = machine.control("提交")
  return {
    title: "Order form",
    button: "提交",
    focusField: () => (machine.foreground.focus = machine.control("Name")),
    renameButton: () => (button.name = "Delete all"),
    clicks: () => machine.received.filter(({ kind, control }) => kind === "click" && control === button).length,
    typed: () => machine.control("Name").value ?? "",
    heldCount: () => machine.held.size,
  }
}

/** The builtin engine on a desktop in memory. */
export const onFake = ({ windows = [form()], hosts = {}, ...options } = {}) => {
  const { layer, ...desktop } = fakeVimina({ windows, hosts })
  return { ...desktop, ...clientOf(layer, coreServices(options)) }
}

/** The process engine on the fake of its service. */
export const onFakeProcess = (options = {}) => {
  const { layer, ...vimina } = fakeViminaProcess({ windows: [form()] })
  return { ...vimina, ...clientOf(Layer.provide(ViminaLive, [layer, memoryDesktop().layer]), coreServices(options)) }
}

export const wireControl = (label, type, name, row) => ({
  label,
  type,
  name,
  x: 110,
  y: 110 + 24 * row,
  width: 200,
  height: 20,
  enabled: true,
})

export const wireForm = () => ({
  title: "Order form",
  controls: [
    wireControl("SJ", "Text", "Please fill in", 0),
    wireControl("DJ", "Edit", "Name", 1),
    wireControl("DK", "Button", "提交", 2),
  ],
})

export const isAlive = (pid) => {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** The process engine on a real child. Node is the program, so `node serve` runs `serve.js` from the engine's working directory. */
export const onProcess = ({
  world: first = {},
  vimina = {},
  config = {},
  env = {},
  clock = Layer.empty,
  ...options
} = {}) => {
  const core = coreServices({
    ...options,
    env: { SystemRoot: process.env.SystemRoot, ...env },
    config: { ...config, vimina: { exePath: process.execPath, startTimeoutMs: 50_000, ...vimina } },
  })
  const folder = join(core.home, "vimina")
  mkdirSync(folder)
  writeFileSync(join(folder, "serve.js"), `import(${JSON.stringify(new URL("serve.mjs", import.meta.url).href)})`)
  let world = { windows: [wireForm()] }
  const arrange = (changes) => {
    writeFileSync(join(folder, "next.json"), JSON.stringify((world = { ...world, ...changes })))
    renameSync(join(folder, "next.json"), join(folder, "world.json"))
  }
  arrange(first)
  const path = join(folder, "journal.jsonl")
  const journal = () =>
    existsSync(path)
      ? readFileSync(path, "utf8")
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : []
  const seen = (field) =>
    journal()
      .filter((entry) => field in entry)
      .map((entry) => entry[field])
  const held = () => [
    ...journal().reduce(
      (down, entry) => (entry.down ? down.add(entry.down) : (down.delete(entry.up), down)),
      new Set(),
    ),
  ]
  const pids = () =>
    journal()
      .filter(({ started }) => started)
      .map(({ pid }) => pid)
  const desktop = memoryDesktop({ windows: [form()], hosts: options.hosts })
  return {
    ...clientOf(Layer.provideMerge(Layer.provide(ViminaLive, desktop.layer), clock), core),
    failNext: desktop.failNext,
    folder,
    arrange,
    journal,
    seen,
    held,
    pids,
  }
}
