// Fills in a form on a Windows machine, and starts again if the window changed under it.
//   SSH_HOST=office-pc SSH_USER=me node fill-form.ts "Window title"
import { ApprovalTerminal, click, FarhandLive, screenRead, type } from "dsh-farhand/effect"
import { Console, Effect, Layer } from "effect"

export const fillForm = (windowTitle: string, name: string) =>
  Effect.gen(function* () {
    const { observationId, window, elements } = yield* screenRead.run({ target: { windowTitle } })
    const basedOn = { observationId, windowId: window.windowId }
    const submit = elements.find((element) => element.controlType === "Button" && element.name === "Submit")
    if (!submit) return yield* Effect.fail(new Error(`"${window.title}" has no Submit button`))

    yield* type.run({ basedOn, controlType: "Edit", name: "Name", text: name })
    return yield* click.run({ basedOn, target: { elementId: submit.elementId } })
  }).pipe(
    // A stale action is refused before it touches anything, so it is safe to read again and repeat.
    Effect.retry({ times: 2, while: (error) => "_tag" in error && error._tag === "StaleObservation" }),
  )

if (import.meta.main) {
  // Actions on sample.exe need no question. Any other app is asked about at the terminal.
  const Farhand = FarhandLive({ autoApproveWindows: ["^sample\\.exe$"] }).pipe(Layer.provideMerge(ApprovalTerminal))
  await fillForm(process.argv[2] ?? "", "Ada").pipe(
    Effect.flatMap((result) => Console.log(click.render(result))),
    Effect.provide(Farhand),
    Effect.runPromise,
  )
}
