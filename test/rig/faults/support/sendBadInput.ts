// A program of its own, so that its memory can be capped. The machines are fakes: no generated address is ever dialled.
import { writeSync } from "node:fs"
import { Effect, Exit, ManagedRuntime } from "effect"
import { question } from "../../../../src/domain/Change.ts"
import { failureText } from "../../../../src/programs/failureText.ts"
import { fakeFarhand } from "../../../../src/programs/fakeFarhand.ts"
import { Settings } from "../../../../src/services/Settings.ts"
import { toolsOf } from "../../../../src/tools/catalog.ts"
import { plainSchema } from "../../../../src/tools/jsonSchema.ts"
import { pcControl } from "../../../../src/tools/pcControl.ts"
import { ToolLoader } from "../../../../src/services/ToolLoader.ts"
import { openFakeSample } from "../../../desktop/fakeSample.ts"
import { badInputs, plainValue } from "./badValues.ts"
import { cpuMs } from "./cpu.ts"

const LIMITS = { cpuMs: 3000, error: 3200, result: 100_000, audit: 20_000 }
/** A call that is still waiting by then, as `wait_for` may be, is cancelled. */
const WAIT_MS = 100

const fake = fakeFarhand({ config: { enablePowerShellTool: true, allowHardwareInput: true }, fleet: [{ name: "a" }, { name: "b" }] })
const runtime = ManagedRuntime.make(fake.layer)
const tools = [pcControl, ...toolsOf((await runtime.runPromise(Settings)).config)]
const loader = { load: () => Effect.succeed({ alreadyLoaded: false, tools: [] }) }
const run = (tool, input) => Effect.provideService(tool.run(input), ToolLoader, loader)
const named = (name, input) => runtime.runPromise(tools.find((tool) => tool.name === name).run(input))
const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`)

const { task_id } = await named("w2m_run", { command_argv: ["a"], wait: true })
await named("filesystem_push", { remotePath: "C:\\a.txt", content: "a" })
fake.machine.apps.set("a", () => ({ title: "An app", controls: [] }))
let sample

/** Inputs that get past each tool's own checks, so that the bad value reaches the code behind them. */
const goodInput = async (tool, schema) => {
  await sample?.close()
  sample = await openFakeSample(fake.machine)
  const { observationId, window } = await named("screen_read", {})
  await named("vimina_scan", {})
  const known = { basedOn: { observationId, windowId: window.windowId }, task_id, keys: "A", label: "Submit", title: "Farhand", script: "log(1)" }
  const more = {
    click: { target: { name: "Submit" } },
    move: { target: { name: "Submit" } },
    type: { automationId: "name" },
    invoke: { name: "Submit" },
    read_text: { automationId: "name" },
    read_table: { automationId: "files" },
    multi_action: { steps: [{ kind: "click", name: "Submit" }] },
    wait_for: { condition: { kind: "element", match: { name: "Submit" }, target: { windowTitle: "Farhand" } } },
    filesystem_push: { remotePath: "C:\\a.txt", content: "a" },
    filesystem_pull: { remotePath: "C:\\a.txt" },
    w2m_run: { wait: true },
  }
  return { ...plainValue(schema, known), ...more[tool.name] }
}

const problemWith = async (tool, input) => {
  for (const list of [fake.asked, fake.records, fake.submitted]) list.length = 0
  const before = cpuMs()
  const exit = await runtime.runPromiseExit(run(tool, input), { signal: AbortSignal.timeout(WAIT_MS) })
  const text = Exit.isSuccess(exit) ? tool.render(exit.value) : failureText(exit.cause)
  fake.asked.forEach(question)
  const spent = cpuMs() - before
  if (text.startsWith("INTERNAL")) return text.slice(0, 200)
  if (spent > LIMITS.cpuMs) return `took ${Math.round(spent)} ms`
  if (text.length > (Exit.isSuccess(exit) ? LIMITS.result : LIMITS.error)) return `answered in ${text.length} characters: ${text.slice(0, 60)}`
  if (fake.records.some((record) => JSON.stringify(record).length > LIMITS.audit)) return "left a huge audit record"
}

for (const tool of tools.filter(({ name }) => new RegExp(process.argv[2] ?? "").test(name))) {
  const schema = plainSchema(tool.input)
  const plain = await runtime.runPromiseExit(run(tool, await goodInput(tool, schema)))
  if (Exit.isFailure(plain)) say({ problem: `${tool.name} refuses its good input: ${failureText(plain.cause)}` })
  for (const [what, input] of badInputs(schema, await goodInput(tool, schema))) {
    const sent = `${tool.name}: ${what}`
    say({ tool: tool.name, sent })
    const problem = await problemWith(tool, input)
    if (problem) say({ problem: `${sent}: ${problem}` })
  }
}
await runtime.dispose()
