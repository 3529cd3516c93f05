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
import { Vimina } from "../../../../src/services/vimina/Vimina.ts"
import { toolsOf } from "../../../../src/tools/catalog.ts"
import { plainSchema } from "../../../../src/tools/jsonSchema.ts"
import { pcControl } from "../../../../src/tools/pcControl.ts"
import { openFakeSample } from "../../../desktop/fakeSample.ts"
import { badInputs, plainValue, usedBy } from "./badValues.ts"
import { cpuMs } from "./cpu.ts"
import { otherForms, usualForms } from "./goodInputs.ts"

const LIMITS = { cpuMs: 3000, waitMs: 60_000, error: 3200, result: 100_000, audit: 20_000 }

const config = { enablePowerShellTool: true, allowHardwareInput: true, focusFallback: "allow" }
const isReal = process.argv[2] !== undefined
/** Real machines take minutes over all inputs, so they get every 13th unless asked for more. */
const every = isReal ? Number(process.env.FARHAND_BAD_INPUT_EVERY ?? 13) : 1

/** A wait or a sleep is meant to take long, so it is cancelled early. The real helper gets time to end a short one. */
const CANCEL_WAITS_MS = isReal ? 2000 : 50

const realMachines = () => {
  const { asked, layer } = scriptedApproval(true)
  return {
    asked,
    records: [],
    layer: Layer.provide(FarhandLive({ ...config, ...JSON.parse(process.argv[2]) }), layer).pipe(Layer.merge(layer)),
  }
}
const fakeMachines = () => {
  const fake = fakeFarhand({ config, fleet: [{ name: "a" }, { name: "b" }] })
  fake.machine.apps.set("hostname", () => ({ title: "An app", controls: [] }))
  openFakeSample(fake.machine)
  return fake
}

const { layer, asked, records } = isReal ? realMachines() : fakeMachines()
const runtime = ManagedRuntime.make(layer)
const onlyOnLinux = ["linux_shell", "enable_accessibility"]
const tools = [pcControl, ...toolsOf((await runtime.runPromise(Settings)).config)].filter(
  ({ name }) => !onlyOnLinux.includes(name),
)
const loader = { load: () => Effect.succeed({ alreadyLoaded: false, tools: [] }) }
const run = (tool, input) => Effect.provideService(tool.run(input), ToolLoader, loader)
const call = (name, input) =>
  runtime.runPromise(
    run(
      tools.find((tool) => tool.name === name),
      input,
    ),
  )
// Node's line reader would also end a line at these two.
const say = (line) => writeSync(1, `${JSON.stringify(line).replace(/[\u2028\u2029]/g, " ")}\n`)

const [title, remotePath, command_argv] = ["Farhand sample", "C:\\bad-input.txt", ["sh", "-c", "true"]]
const { task_id } = await call("w2m_run", { command_argv, wait: true })
await call("filesystem_push", { remotePath, content: "a" })
const { file } = await call("filesystem_pull", { remotePath })

const read = () => call("screen_read", { target: { windowTitle: title } })
const { windowId, rect } = (await read()).window
const [x, y] = [rect.x + 300, rect.y + rect.height - 15]
/** Shared by all inputs, and kept fresh in place. */
const basedOn = { windowId }
const known = {
  basedOn,
  windowId,
  rect,
  file,
  x,
  y,
  x1: x,
  y1: y,
  x2: x,
  y2: y,
  task_id,
  command_argv,
  title,
  remotePath,
  keys: "A",
  label: "Submit",
}

/** Undoes what earlier inputs did to the keyboard, the sample's window and its observation. */
const lookAfresh = async () => {
  await runtime.runPromise(Vimina.use((vimina) => vimina.releaseHeld))
  basedOn.observationId = (await read()).observationId
  const { x, y, width, height } = rect
  for (const input of [
    { action: "move", x, y },
    { action: "resize", width, height },
  ])
    await call("window_control", { basedOn, ...input })
  await call("vimina_activate", { title })
  await call("vimina_scan", { title })
  basedOn.observationId = (await read()).observationId
}

const problemWith = async (tool, input) => {
  asked.length = records.length = 0
  const before = cpuMs()
  const waits = [tool.name, input?.steps?.[0]?.kind].some((kind) => kind === "wait_for" || kind === "sleep")
  const exit = await runtime.runPromiseExit(run(tool, input), {
    signal: AbortSignal.timeout(waits ? CANCEL_WAITS_MS : LIMITS.waitMs),
  })
  const text = Exit.isSuccess(exit) ? tool.render(exit.value) : failureText(exit.cause)
  asked.forEach(question)
  if (Exit.isSuccess(exit) && input?.basedOn === basedOn)
    basedOn.observationId = exit.value.observationId ?? basedOn.observationId
  if (text.startsWith("UNKNOWN_OBSERVATION") && input.basedOn === basedOn) return "never got past its observation"
  const spent = cpuMs() - before
  if (/^(INTERNAL|UNKNOWN_OUTCOME|CONNECTION_LOST|BAD_HELPER_RESPONSE|HELPER_TIMEOUT|W2M_UNREACHABLE)/.test(text))
    return text.slice(0, 200)
  if (text.startsWith("ABORTED") && !waits) return "hangs"
  if (spent > LIMITS.cpuMs) return `took ${Math.round(spent)} ms`
  if (text.length > (Exit.isSuccess(exit) ? LIMITS.result : LIMITS.error))
    return `answered in ${text.length} characters: ${text.slice(0, 60)}`
  if (records.some((record) => JSON.stringify(record).length > LIMITS.audit)) return "left a huge audit record"
}

let index = 0

const sendAll = async (tool, form, schemaOf) => {
  const schema = plainSchema(tool.input)
  const good = { ...plainValue(schema, known), ...form }
  await lookAfresh()
  const plain = await runtime.runPromiseExit(run(tool, good))
  if (Exit.isFailure(plain))
    say({ problem: `${tool.name} refuses its good input ${JSON.stringify(form)}: ${failureText(plain.cause)}` })
  else if (plain.value.steps?.[0]?.error)
    say({ problem: `${tool.name} fails its good step ${JSON.stringify(form)}: ${plain.value.steps[0].error}` })
  await lookAfresh()
  for (const [what, input] of badInputs(schemaOf(schema), good)) {
    if ((isReal && /^input\.(host|ssh)\b/.test(what)) || index++ % every !== 0) continue
    const sent = `${tool.name}: ${what}`
    say({ tool: tool.name, sent })
    const problem = await problemWith(tool, input)
    if (problem) say({ problem: `${sent}: ${problem}` })
  }
}

for (const tool of tools) {
  index = 0
  await sendAll(tool, usualForms(known)[tool.name], (schema) => schema)
  for (const [name, form] of otherForms(known))
    if (name === tool.name) await sendAll(tool, form, (schema) => usedBy(form, schema))
}
await runtime.dispose()
