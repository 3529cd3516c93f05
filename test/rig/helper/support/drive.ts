import { afterAll, beforeAll } from "vitest"
import type { Modifier } from "../../../../src/domain/desktop/keyChord.ts"
import type { Rect, Snapshot } from "../../../../src/domain/desktop/protocol/shapes.ts"
import type { Step } from "../../../../src/domain/desktop/steps.ts"
import { type Client, type Helper, startHelper } from "./helper.ts"

/** One helper for a whole test file. */
export const sharedHelper = (start: () => Promise<Helper> = startHelper) => {
  const helper = {} as Helper
  beforeAll(async () => void Object.assign(helper, await start()))
  afterAll(() => helper.stop())
  return helper
}

export const named = (name: string, controlType?: string) => ({
  selector: { name, ...(controlType && { controlType }) },
})
export const click = (name: string, controlType?: string): Step => ({ kind: "click", target: named(name, controlType) })
export const type = (name: string, text: string, mode: "replace" | "append" | "insert" = "replace") =>
  ({ kind: "type", target: named(name), text, mode }) as const
/** One character, or a key's name. */
export const press = (key: string, ...modifiers: Array<Modifier>) =>
  ({ kind: "key", chord: { modifiers, key: key.length === 1 ? { char: key } : { name: key } } }) as const
export const centre = ({ height, width, x, y }: Rect) => ({ x: x + (width >> 1), y: y + (height >> 1) })

export const find = (snapshot: Snapshot | undefined, name: string, controlType?: string) => {
  const fits = (element: Snapshot["elements"][number]) =>
    controlType ? element.controlType === controlType : element.controlType !== "Text"
  const element = snapshot?.elements.find((element) => element.name === name && fits(element))
  if (!element)
    throw new Error(`No element is named ${name}: ${snapshot?.elements.map((each) => each.name).join(", ")}`)
  return element
}

/** Reads and acts on one window as it is now. */
export const drive = async (helper: Client, { windowId }: { windowId: number }, defaults = {}) => {
  const window = await helper.request("window", { window: { windowId } })
  const act = (steps: ReadonlyArray<Step>, options = {}) =>
    helper.request("act", { window, steps, input: "background", read: {}, ...defaults, ...options })
  return {
    window,
    act,
    read: (options = {}) => helper.request("read", { window: { windowId }, ...defaults, ...options }),
    /** One step's outcome. Throws its error. */
    do: async (step: Step, options = {}) => {
      const [outcome] = (await act([step], options)).steps
      if (!outcome.ok) throw outcome.error
      return outcome
    },
  }
}
