import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { centreOf } from "../../domain/desktop/geometry.ts"
import * as T from "../../tools/desktop/index.ts"
import { type Check, confirm, displayCheck, machineChecks, pictureCheck, TEXT } from "./commonChecks.ts"
import type { SampleEditor } from "./sampleEditor.ts"

const field = { controlType: "Document" }

/** The checks for Linux, in the order in which they must run. Under Wayland, those that it refuses are left out. */
export const checksOnEditor = (
  editor: SampleEditor,
  on: { readonly host?: string },
  isX11: boolean,
): Record<string, Check> => {
  const { windowId, processId } = editor
  const target = { windowId }
  const read = Effect.map(T.screenRead.run({ ...on, target }), (seen) => ({
    ...seen,
    basedOn: { observationId: seen.observationId, windowId },
  }))
  const shownText = Effect.flatMap(read, ({ basedOn }) => T.readText.run({ basedOn, ...field }))
  const typing = (input: { text: string; mode?: "append"; hardware?: boolean }): Check =>
    Effect.gen(function* () {
      const { confirmed } = yield* T.type.run({ basedOn: (yield* read).basedOn, ...field, ...input })
      // Under Wayland a GTK text area's text may be only sent.
      const isShown = isX11 ? confirmed : (yield* shownText).text.endsWith(input.text)
      yield* confirm(isShown, "the editor does not show it")
    })

  const onX11: Record<string, Check> = {
    display_list: displayCheck(on),
    screen_shot: pictureCheck({ ...on, target, showIds: true }),
    "type: real input": typing({ text: TEXT, mode: "append", hardware: true }),
    "key: Ctrl+S saves the file": Effect.gen(function* () {
      yield* T.key.run({ basedOn: (yield* read).basedOn, keys: "Ctrl+S", hardware: true })
      const isSaved = Effect.flatMap(editor.saved, (text) =>
        confirm(text.trimEnd() === `${TEXT}!${TEXT}`, "the file holds other text"),
      )
      yield* Effect.retry(isSaved, { schedule: Schedule.spaced(100), times: 100 })
    }),
    "move, cursor_location: real input": Effect.gen(function* () {
      const { basedOn, window } = yield* read
      const wanted = centreOf(window.rect)
      yield* T.move.run({ basedOn, target: wanted, hardware: true })
      const { x, y } = yield* T.cursorLocation.run(on)
      yield* confirm(x === wanted.x && y === wanted.y, `the pointer is at (${x}, ${y}), not (${wanted.x}, ${wanted.y})`)
    }),
    // Text that was put back would be lost with this connection where no clipboard manager runs.
    "clipboard: read only": Effect.asVoid(T.clipboard.run({ ...on, action: "get" })),
    "window_control: close": Effect.gen(function* () {
      const { closed } = yield* T.windowControl.run({ basedOn: (yield* read).basedOn, action: "close" })
      yield* confirm(closed, "the editor is still open")
    }),
  }

  return {
    app_list: Effect.flatMap(T.appList.run(on), ({ apps }) =>
      confirm(
        apps.some((app) => app.processId === processId),
        "the editor is not listed",
      ),
    ),
    wait_for: Effect.flatMap(
      T.waitFor.run({ ...on, condition: { kind: "element", target, match: field }, timeoutMs: 30_000 }),
      ({ met }) => confirm(met, "the editor shows no text area"),
    ),
    screen_read: Effect.map(read, ({ elements }) => `${elements.length} elements`),
    type: typing({ text: TEXT }),
    "type: append": typing({ text: "!", mode: "append" }),
    read_text: Effect.gen(function* () {
      const { text } = yield* shownText
      yield* confirm(text === `${TEXT}!`, "other text came back")
    }),
    ...machineChecks(editor.host, on, `${editor.path}.bin`),
    linux_shell: Effect.flatMap(T.linuxShell.run({ ...on, script: `echo '${TEXT}'; exit 3` }), ({ stdout, exitCode }) =>
      confirm(stdout.trim() === TEXT && exitCode === 3, "its output or exit code differs"),
    ),
    ...(isX11 && onX11),
  }
}
