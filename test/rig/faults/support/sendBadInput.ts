// A program of its own, so that its memory can be capped. Its argument is a config for real machines; without one, they
// are fakes. Generated `host` and `ssh` values go to the fakes only.
import { writeSync } from "node:fs"
import { Effect, Exit, Layer, ManagedRuntime } from "effect"
import { question } from "../../../../src/domain/Change.ts"
import { scriptedApproval } from "../../../../src/layers/fake/ScriptedApproval.ts"
import { failureText } from "../../../../src/programs/failureText.ts"
import { fakeFarhand } from "../../../../src/programs/fakeFarhand.ts"
import { FarhandLive } from "../../../../src/programs/live.ts"
import { Settings } from "../../../../src/services/Settings.ts"
import { ToolLoader } from "../../../../src/services/ToolLoader.ts"
import { toolsOf } from "../../../../src/tools/catalog.ts"
import { plainSchema } from "../../../../src/tools/jsonSchema.ts"
import { pcControl } from "../../../../src/tools/pcControl.ts"
import { openFakeSample } from "../../../desktop/fakeSample.ts"
import { badInputs, plainValue } from "./badValues.ts"
import { cpuMs } from "./cpu.ts"

const LIMITS = { cpuMs: 3000, waitMs: 60_000, error: 3200, result: 100_000, audit: 20_000 }
/** `wait_for` is meant to wait, so it is cancelled early. */
const WAIT_FOR_MS = 50

const config = { enablePowerShellTool: true, allowHardwareInput: true }
const isReal = process.argv[2] !== undefined
/** Real machines take minutes over all inputs, so they get every 13th unless asked for more. */
const every = isReal ? Number(process.env.FARHAND_BAD_INPUT_EVERY ?? 13) : 1

const realMachines = () => {
  const { asked, layer } = scriptedApproval(true)
  return { asked, records: [], layer: Layer.provide(FarhandLive({ ...config, ...JSON.parse(process.argv[2]) }), layer).pipe(Layer.merge(layer)) }
}
const fakeMachines = () => {
  const fake = fakeFarhand({ config, fleet: [{ name: "a" }, { name: "b" }] })
  fake.machine.apps.set("hostname", () => ({ title: "An app", controls: [] }))
  openFakeSample(fake.machine)
  return fake
}

const { layer, asked, records } = isReal ? realMachines() : fakeMachines()
const runtime = ManagedRuntime.make(layer)
const tools = [pcControl, ...toolsOf((await runtime.runPromise(Settings)).config)]
const loader = { load: () => Effect.succeed({ alreadyLoaded: false, tools: [] }) }
const run = (tool, input) => Effect.provideService(tool.run(input), ToolLoader, loader)
const call = (name, input) => runtime.runPromise(run(tools.find((tool) => tool.name === name), input))
const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`)

const [title, remotePath, command_argv] = ["Farhand sample", "C:\\bad-input.txt", ["sh", "-c", "true"]]
const { task_id } = await call("w2m_run", { command_argv, wait: true })
await call("filesystem_push", { remotePath, content: "a" })

/** Inputs that get past each tool's own checks, so that the bad value reaches the code behind them. */
const goodInput = async (tool, schema) => {
  await call("vimina_activate", { title })
  await call("vimina_scan", { title })
  const { observationId, window: { windowId, rect } } = await call("screen_read", { target: { windowTitle: title } })
  const [x, y] = [rect.x + 300, rect.y + rect.height - 15]
  const known = { basedOn: { observationId, windowId }, x, y, x1: x, y1: y, x2: x, y2: y, task_id, command_argv, title, remotePath, keys: "A", label: "Submit" }
  const more = {
    app_launch: { name: "hostname" },
    click: { target: { name: "Submit" } },
    move: { target: { name: "Submit" } },
    type: { name: "Name", controlType: "Edit" },
    scroll: { name: "Notes", controlType: "Edit" },
    invoke: { name: "Submit" },
    read_text: { name: "Name", controlType: "Edit" },
    read_table: { name: "Files", controlType: "List" },
    multi_action: { steps: [{ kind: "click", name: "Submit" }] },
    wait_for: { condition: { kind: "element", match: { name: "Submit" }, target: { windowId } } },
    filesystem_push: { content: "a" },
    vimina_runVma: { script: "log(1)" },
    w2m_run: { wait: true },
  }
  return { ...plainValue(schema, known), ...more[tool.name] }
}

const problemWith = async (tool, input) => {
  asked.length = records.length = 0
  const before = cpuMs()
  const waits = tool.name === "wait_for"
  const exit = await runtime.runPromiseExit(run(tool, input), { signal: AbortSignal.timeout(waits ? WAIT_FOR_MS : LIMITS.waitMs) })
  const text = Exit.isSuccess(exit) ? tool.render(exit.value) : failureText(exit.cause)
  asked.forEach(question)
  const spent = cpuMs() - before
  if (/^(INTERNAL|UNKNOWN_OUTCOME|CONNECTION_LOST|BAD_HELPER_RESPONSE|HELPER_TIMEOUT|W2M_UNREACHABLE)/.test(text)) return text.slice(0, 200)
  if (text.startsWith("ABORTED") && !waits) return "hangs"
  if (spent > LIMITS.cpuMs) return `took ${Math.round(spent)} ms`
  if (text.length > (Exit.isSuccess(exit) ? LIMITS.result : LIMITS.error)) return `answered in ${text.length} characters: ${text.slice(0, 60)}`
  if (records.some((record) => JSON.stringify(record).length > LIMITS.audit)) return "left a huge audit record"
}

for (const tool of tools) {
  const schema = plainSchema(tool.input)
  const plain = await runtime.runPromiseExit(run(tool, await goodInput(tool, schema)))
  if (Exit.isFailure(plain)) say({ problem: `${tool.name} refuses its good input: ${failureText(plain.cause)}` })
  let index = 0
  for (const [what, input] of badInputs(schema, await goodInput(tool, schema))) {
    if ((isReal && /^input\.(host|ssh)\b/.test(what)) || index++ % every !== 0) continue
    const sent = `${tool.name}: ${what}`
    say({ tool: tool.name, sent })
    const problem = await problemWith(tool, input)
    if (problem) say({ problem: `${sent}: ${problem}` })
  }
}
await runtime.dispose()
