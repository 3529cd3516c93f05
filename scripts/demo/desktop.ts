import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { ApprovalTerminal } from "../../src/layers/ApprovalTerminal.ts"
import { AttachmentsFolder } from "../../src/layers/AttachmentsFolder.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"
import { ToolsetsLive } from "../../src/programs/live.ts"
import { openSampleEditor } from "../../src/programs/selftest/sampleEditor.ts"
import { openSampleForm } from "../../src/programs/selftest/sampleForm.ts"
import { Attachments } from "../../src/services/Attachments.ts"
import { click, multiAction, screenRead, screenShot, type, waitFor } from "../../src/tools/desktop/index.ts"
import { request, resolveHost } from "../../src/tools/desktop/request.ts"
import { projectRoot } from "../lib/paths.mjs"
import { useRig } from "../rig/index.ts"
import { downLinux, linuxInfo, upLinux } from "../rig/linux/instance.ts"
import { inInstance } from "../rig/paths.ts"

const indented = (text: string) => Console.log(text.replace(/^/gm, "    "))

/** Runs a tool and prints what a model would read. */
const show = Effect.fnUntraced(function* (title: string, tool, input) {
  yield* Console.log(`\n${title}\n  ${tool.name} ${JSON.stringify({ ...input, basedOn: undefined })}`)
  const result = yield* tool.run(input)
  yield* indented(tool.render(result))
  return result
})

const fillInForm = Effect.gen(function* () {
  const { windowId } = yield* openSampleForm()
  const after = ({ observationId }) => ({ observationId, windowId })

  const tree = yield* show("Read the window.", screenRead, { target: { windowId } })
  const element = (controlType: string, name: string) => ({
    elementId: tree.elements.find((found) => found.controlType === controlType && found.name === name)?.elementId,
  })
  const typed = yield* show("Fill it in. Each action returns what changed.", type, {
    basedOn: after(tree),
    ...element("Edit", "Name"),
    text: "Zoë 你好",
  })
  const ticked = yield* show("Tick the box.", click, {
    basedOn: after(typed),
    target: element("CheckBox", "Subscribe"),
  })
  yield* show("Submit. The form also renames a button.", click, {
    basedOn: after(ticked),
    target: element("Button", "Submit"),
  })

  const stale = { basedOn: after(ticked), target: element("Button", "Save draft") }
  yield* show('Click "Save draft", going by what was seen before that.', click, stale).pipe(
    Effect.andThen(Effect.die(new Error("The stale click was not refused."))),
    Effect.catchTag("StaleObservation", (error) => indented(`Refused. ${error.code}: ${error.message}`)),
  )

  const shot = yield* screenShot.run({ target: { windowId } })
  const picture = join(projectRoot, "demo-output", "form.png")
  mkdirSync(join(picture, ".."), { recursive: true })
  writeFileSync(picture, yield* (yield* Attachments).read(shot.image ?? shot.file))
  yield* Console.log(`\nA screenshot of the form is in ${picture}.`)
}).pipe(Effect.scoped)

const fillInWpfForm = Effect.gen(function* () {
  const { windowId, log } = yield* openSampleForm({}, readFileSync(new URL("wpfForm.ps1", import.meta.url), "utf8"))
  const { observationId } = yield* show("Read a WPF form, through UI Automation.", screenRead, { window: windowId })
  yield* show("Fill it in with one call. Its bound fields need the real mouse and keyboard.", multiAction, {
    basedOn: { observationId, windowId },
    steps: [
      { kind: "type", element: "Customer", text: "Zoë 你好" },
      { kind: "click", element: "Delivery" },
      { kind: "wait_for", element: "Courier" },
      { kind: "click", element: "Courier" },
      { kind: "click", element: "Gift" },
      { kind: "click", element: "Save" },
      { kind: "wait_for", element: "Saved order" },
    ],
  })
  const record = (yield* log).find((line) => line.startsWith("saved"))
  if (record !== "saved: Zoë 你好, by Courier, gift: True") {
    return yield* Effect.die(new Error(`The WPF form did not save what was entered: ${record}`))
  }
  yield* Console.log(`\nThe form's own log says: ${record}`)
}).pipe(Effect.scoped)

const editFile = Effect.fnUntraced(function* (host) {
  const { windowId, saved } = yield* openSampleEditor(host)
  const field = { controlType: "Document" }
  yield* waitFor.run({ condition: { kind: "element", target: { windowId }, match: field }, timeoutMs: 30_000 })
  const tree = yield* show("Read the editor's window.", screenRead, { target: { windowId } })
  const basedOn = { observationId: tree.observationId, windowId }
  yield* show("Write in it, without taking the keyboard.", type, { basedOn, ...field, text: "Zoë 你好" })
  yield* show("Open its menu.", click, { basedOn, target: { name: "File", controlType: "MenuItem" } })
  yield* show("Save.", click, { basedOn, target: { name: "Save", controlType: "MenuItem" } })
  const text = yield* Effect.repeat(saved, { until: Boolean, schedule: Schedule.spaced(100), times: 100 })
  if (text === "") return yield* Effect.die(new Error("The editor did not save the file."))
  yield* Console.log(`\nThe saved file holds: ${text}`)
}, Effect.scoped)

const job = Effect.gen(function* () {
  const host = yield* resolveHost({})
  yield* (yield* request(host, "status", {})).result.system === "linux"
    ? editFile(host)
    : Effect.andThen(fillInForm, fillInWpfForm)
})

/** Only the demo's own windows are approved beforehand. A new host key is still a question at the terminal. */
const runOn = (where: string, config = {}, env = process.env) => {
  const autoApproveWindows = [
    { exe: "^powershell\\.exe$", title: "^Farhand sample ", realInput: true },
    { exe: "^/usr/bin/", title: "farhand-sample-" },
  ]
  const services = ToolsetsLive.pipe(
    Layer.provideMerge(Layer.mergeAll(ApprovalTerminal, AttachmentsFolder)),
    Layer.provideMerge(SettingsLive({ ...config, autoApproveWindows }, env)),
  )
  return Effect.andThen(Console.log(`\nDesktop: a sample job on ${where}.`), Effect.provide(job, services))
}

const onRig = Effect.gen(function* () {
  const starting = Effect.tryPromise({ try: useRig, catch: (error) => (error as Error).message })
  const rig = yield* Effect.result(Effect.acquireRelease(starting, ({ release }) => Effect.promise(release)))
  if (rig._tag === "Success") {
    const env = { FARHAND_HOME: inInstance("demo") }
    yield* runOn("the Windows rig (Wine behind sshd)", rig.success.config, env)
    yield* Effect.acquireRelease(Effect.promise(upLinux), (started) =>
      Effect.promise(async () => started && downLinux()),
    )
    return yield* runOn("the Linux rig (an X11 session behind sshd)", linuxInfo().config, env)
  }
  yield* Console.log(`\nThe desktop part is left out, because there is no desktop to drive. ${rig.failure}`)
  yield* Console.log("To see it, set SSH_HOST and SSH_USER to a Windows or Linux machine and run the demo again.")
}).pipe(Effect.scoped)

export const desktopDemo = Effect.suspend(() => {
  if (process.env.SSH_HOST) return runOn(process.env.SSH_HOST)
  return process.platform === "win32" ? runOn("this machine") : onRig
}).pipe(
  Effect.catch((error) => {
    process.exitCode = 1
    return Console.error(`${error.code}: ${error.message}`)
  }),
)
