import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { centreOf } from "../../domain/desktop/geometry.ts"
import type { Element } from "../../domain/desktop/results.ts"
import { request } from "../../tools/desktop/request.ts"
import * as T from "../../tools/desktop/index.ts"
import { type Check, confirm, displayCheck, machineChecks, pictureCheck, TEXT } from "./commonChecks.ts"
import type { SampleForm } from "./sampleForm.ts"
import { CANVAS_HEIGHT } from "./sampleScript.ts"

const edit = (name: string) => ({ name, controlType: "Edit" })

/** The checks in the order in which they must run. Each action is judged by the form's own log, not by the tool's word. */
export const checksOn = (form: SampleForm, on: { readonly host?: string }): Record<string, Check> => {
  const { windowId, processId } = form
  const target = { windowId }
  const read = T.screenRead.run({ ...on, target })
  const seen = Effect.map(read, ({ observationId, elements }) => ({ basedOn: { observationId, windowId }, elements }))
  const withForm = <A, E, R>(
    act: (
      basedOn: { observationId: string; windowId: number },
      elements: ReadonlyArray<Element>,
    ) => Effect.Effect<A, E, R>,
  ) => Effect.flatMap(seen, ({ basedOn, elements }) => act(basedOn, elements))
  const logged = (line: string) =>
    Effect.flatMap(form.log, (lines) => confirm(lines.includes(line), `the form did not log "${line}"`)).pipe(
      Effect.retry({ schedule: Schedule.spaced(50), times: 100 }),
    )
  const arrives = <A extends { readonly delivered: string }, E, R>(
    line: string,
    act: Parameters<typeof withForm<A, E, R>>[0],
  ) => Effect.flatMap(withForm(act), ({ delivered }) => Effect.as(logged(line), delivered))
  const onCanvas = (elements: ReadonlyArray<Element>, x: number, y: number) => {
    const rect = elements.find(({ name }) => name === "Canvas")?.rect ?? { x: 0, y: 0, height: 0 }
    // On a scaled display Windows stretches the form, which goes on counting in its own pixels.
    const stretched = (length: number) => Math.round((length * rect.height) / CANVAS_HEIGHT)
    return { x: rect.x + stretched(x), y: rect.y + stretched(y) }
  }
  const control = (input: Omit<Parameters<typeof T.windowControl.run>[0], "basedOn">) =>
    withForm((basedOn) => T.windowControl.run({ basedOn, ...input }))

  return {
    app_list: Effect.flatMap(T.appList.run(on), ({ apps }) =>
      confirm(
        apps.some((app) => app.processId === processId),
        "the form is not listed",
      ),
    ),
    display_list: displayCheck(on),
    screen_read: Effect.flatMap(read, ({ elements, note }) =>
      Effect.as(
        confirm(
          elements.some(({ name }) => name === "Submit"),
          "Submit is not among the elements",
        ),
        note ?? `${elements.length} elements`,
      ),
    ),
    screen_shot: pictureCheck({ ...on, target, showIds: true }),
    type: arrives(`name=${TEXT}`, (basedOn) => T.type.run({ basedOn, ...edit("Name"), text: TEXT })),
    "type: append": arrives(`name=${TEXT}!`, (basedOn) =>
      T.type.run({ basedOn, ...edit("Name"), text: "!", mode: "append" }),
    ),
    "type: password stays hidden": Effect.gen(function* () {
      yield* arrives("password=s3cr3t", (basedOn) => T.type.run({ basedOn, ...edit("Password"), text: "s3cr3t" }))
      yield* confirm(!JSON.stringify(yield* read).includes("s3cr3t"), "the password was read back")
    }),
    read_text: Effect.flatMap(
      withForm((basedOn) => T.readText.run({ basedOn, ...edit("Name") })),
      ({ text }) => confirm(text === `${TEXT}!`, "other text came back"),
    ),
    read_table: Effect.gen(function* () {
      const { cells } = yield* withForm((basedOn, elements) =>
        T.readTable.run({
          basedOn,
          elementId: elements.find(({ patterns }) => patterns.includes("grid"))?.elementId ?? { automationId: "stock" },
        }),
      )
      yield* confirm(cells.join(";") === "Apples,3;Pears,5", "other cells came back")
    }),
    "click, then a stale click is refused": withForm(
      Effect.fnUntraced(function* (basedOn, elements) {
        const { delivered } = yield* T.click.run({ basedOn, target: { name: "Submit", controlType: "Button" } })
        yield* logged("submit")
        const elementId = elements.find(({ name }) => name === "Save draft")?.elementId ?? "missing"
        const refused = yield* T.click.run({ basedOn, target: { elementId } }).pipe(
          Effect.as(false),
          Effect.catchTag("StaleObservation", () => Effect.succeed(true)),
        )
        yield* confirm(
          refused && !(yield* form.log).includes("draft"),
          "a button was clicked after its name had changed",
        )
        return delivered
      }),
    ),
    wait_for: Effect.flatMap(
      T.waitFor.run({ ...on, condition: { kind: "element", target, match: { name: "Hello," } } }),
      ({ met }) => confirm(met, "it timed out"),
    ),
    "click: point": arrives("down at 20,30", (basedOn, elements) =>
      T.click.run({ basedOn, target: onCanvas(elements, 20, 30) }),
    ),
    "click: double": arrives("down Left 2", (basedOn) =>
      T.click.run({ basedOn, target: { name: "Canvas" }, count: 2 }),
    ),
    "click: right": arrives("down Right 1", (basedOn) =>
      T.click.run({ basedOn, target: { name: "Canvas" }, button: "right" }),
    ),
    "move: drag": arrives("up at 60,40", (basedOn, elements) => {
      const { x: toX, y: toY } = onCanvas(elements, 60, 40)
      return T.move.run({ basedOn, target: onCanvas(elements, 10, 10), drag: { toX, toY }, hardware: true })
    }),
    invoke: arrives("subscribe=True", (basedOn) => T.invoke.run({ basedOn, name: "Subscribe", pattern: "toggle" })),
    scroll: arrives("scrolled down", (basedOn) =>
      T.scroll.run({ basedOn, name: "Numbers", controlType: "List", direction: "down" }),
    ),
    "multi_action: a dialog": Effect.gen(function* () {
      const { steps } = yield* withForm((basedOn) =>
        T.multiAction.run({
          basedOn,
          steps: [
            { kind: "click", name: "Open dialog" },
            { kind: "wait_for", condition: { kind: "window", target: { processId }, match: { title: "Confirm" } } },
            { kind: "click", name: "OK", controlType: "Button" },
          ],
        }),
      )
      for (const step of steps) if (!step.ok) yield* confirm(false, step.error)
      yield* logged("dialog=OK")
    }),
    "window_control: activate": Effect.flatMap(control({ action: "activate" }), ({ window }) =>
      confirm(window?.foreground, "the form is not in front"),
    ),
    key: arrives("key F6 None", (basedOn) => T.key.run({ basedOn, keys: "F6" })),
    "key: chord, real input": arrives("key F7 Control", (basedOn) =>
      T.key.run({ basedOn, keys: "Ctrl+F7", hardware: true }),
    ),
    "type: real input": arrives(`notes=${TEXT}`, (basedOn) =>
      T.type.run({ basedOn, ...edit("Notes"), text: TEXT, hardware: true }),
    ),
    "move, cursor_location: real input": withForm(
      Effect.fnUntraced(function* (basedOn, elements) {
        const wanted = centreOf({ ...onCanvas(elements, 0, 0), width: 50, height: 50 })
        yield* T.move.run({ basedOn, target: wanted, hardware: true })
        const { x, y } = yield* T.cursorLocation.run(on)
        yield* confirm(
          x === wanted.x && y === wanted.y,
          `the pointer is at (${x}, ${y}), not (${wanted.x}, ${wanted.y})`,
        )
      }),
    ),
    "window_control: move": Effect.flatMap(control({ action: "move", x: 140, y: 120 }), ({ window }) =>
      confirm(window && Math.abs(window.rect.x - 140) <= 2, "the form is elsewhere"),
    ),
    clipboard: Effect.gen(function* () {
      const { text: old } = (yield* request(form.host, "clipboardGet", {})).result
      if (old === null) return "read only: it holds no text that could be put back"
      const roundTrip = Effect.andThen(
        T.clipboard.run({ ...on, action: "set", text: TEXT }),
        T.clipboard.run({ ...on, action: "get" }),
      )
      const { text } = yield* Effect.ensuring(
        roundTrip,
        Effect.ignore(request(form.host, "clipboardSet", { text: old })),
      )
      return yield* confirm(text === TEXT, "other text came back")
    }),
    ...machineChecks(form.host, on, form.scriptPath.replace(/ps1$/, "bin")),
    powershell: Effect.flatMap(T.powershell.run({ ...on, script: `'${TEXT}'; exit 3` }), ({ stdout, exitCode }) =>
      confirm(stdout.trim() === TEXT && exitCode === 3, "its output or exit code differs"),
    ),
    "app_launch, process": Effect.gen(function* () {
      const title = `${form.title} (second)`
      const script = `Add-Type -AssemblyName System.Windows.Forms; [Windows.Forms.MessageBox]::Show('This closes by itself.', '${title}')`
      yield* T.appLaunch.run({
        ...on,
        name: "powershell.exe",
        args: ["-NoProfile", "-WindowStyle", "Hidden", "-Command", script],
      })
      const { window } = yield* T.waitFor.run({
        ...on,
        condition: { kind: "window", match: { title } },
        timeoutMs: 60_000,
      })
      if (window === undefined) return yield* confirm(false, "its window did not appear")
      yield* T.process.run({ ...on, action: "kill", pid: window.processId, force: true })
      const { processes } = yield* T.process.run({ ...on, action: "list", pid: window.processId })
      return yield* confirm(processes?.length === 0, "the process is still there")
    }),
    "window_control: close": Effect.flatMap(control({ action: "close" }), ({ closed }) =>
      confirm(closed, "the form is still open"),
    ),
  }
}
