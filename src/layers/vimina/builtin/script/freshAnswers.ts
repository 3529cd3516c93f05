/** Tells the app's answer to this run from a text, such as "Saved", that the record before it left. */
import * as Effect from "effect/Effect"
import type { WindowInfo } from "../../../../domain/desktop/protocol/shapes.ts"
import type { Selector } from "../../../../domain/desktop/steps.ts"
import type { ScriptContext } from "./ScriptContext.ts"

const MAX_KEPT = 50

interface Before {
  /** The window's texts before each press. */
  sights: Array<ReadonlyArray<string>>
  /** The field that was last given a text. */
  filled?: Selector
  isAnswered?: boolean
}

export const freshAnswers = (
  { desktop, host }: ScriptContext,
  textsIn: (window: WindowInfo) => Effect.Effect<ReadonlyArray<string>, { readonly message: string }>,
) => {
  const windows = new Map<number, Before>()
  const beforeIn = ({ windowId }: WindowInfo) => {
    if (!windows.has(windowId)) windows.set(windowId, { sights: [] })
    return windows.get(windowId)!
  }

  const look = Effect.fnUntraced(function* (window: WindowInfo) {
    const [before, texts] = [beforeIn(window), yield* textsIn(window)]
    if (before.sights.at(-1)?.join("\n") !== texts.join("\n"))
      before.sights = [...before.sights, texts].slice(-MAX_KEPT)
    return texts
  })

  const isEmptied = ({ windowId }: WindowInfo, selector: Selector) =>
    desktop.read(host, { window: { windowId }, root: { selector }, maxElements: 1 }).pipe(
      Effect.map(({ elements }) => elements[0]?.value === ""),
      Effect.orElseSucceed(() => false),
    )

  return {
    noteFilled: (window: WindowInfo, field: Selector) => void (beforeIn(window).filled = field),
    noteAnswered: (window: WindowInfo) => void (beforeIn(window).isAnswered = true),
    beforePress: (window: WindowInfo) =>
      Effect.suspend(() => {
        if (beforeIn(window).isAnswered) Object.assign(beforeIn(window), { sights: [], isAnswered: false })
        return look(window)
      }),
    /** Whether the texts that fit have stood unchanged since before the presses, with the form still filled in. */
    isLeftOver: Effect.fnUntraced(function* (window: WindowInfo, fits: (text: string) => boolean) {
      const before = beforeIn(window)
      if (before.sights.length === 0) return false
      const fitting = (texts: ReadonlyArray<string>) => texts.filter(fits).join("\n")
      const now = fitting(yield* look(window))
      if (now === "" || before.sights.some((texts) => fitting(texts) !== now)) return false
      return !(before.filled && (yield* isEmptied(window, before.filled)))
    }),
  }
}
