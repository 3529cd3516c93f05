// Each job is done by a person, then through the tools with the window in front and covered. The app must end the same.
import { join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive } from "../../desktop/driver.ts"
import { launchScript } from "../desktop/apps/desk.ts"
import { launchSample, useRig } from "../support/index.ts"
import { type Person, personAt } from "./person.ts"

/** One thing to do, in the two ways. A `place` is PowerShell that the app's Get-Point takes. */
export interface Step {
  /** Steps of `multi_action`. A function gets the elements of the first read. */
  readonly tools: ReadonlyArray<object | ((elements) => object)>
  readonly person: (person: Person) => Promise<unknown>
}

export interface Job {
  /** What the app's Show-Scene builds the control from. The control is then `$it`. */
  readonly scene: string
  /** The events whose handlers must run, as often and in the same order. */
  readonly events?: string
  readonly steps: ReadonlyArray<Step>
  /** PowerShell for what the app ends up with, and what that is after the person's turn. */
  readonly ends: readonly [string, string]
  /** The tools must do it without the real mouse and keyboard, even while the window is covered. */
  readonly quiet?: true
  /** The tools must first ask for the real mouse and keyboard. */
  readonly asks?: true
  /** A known difference: the handlers that run, and the end, while the window is covered. */
  readonly whenCovered?: string
}

const selector = (target: string | object) => (typeof target === "string" ? { name: target } : target)

export const click = (target, place = "$it", { held = [], ...how } = {}): Step => ({
  tools: [{ kind: "click", ...selector(target), ...how, modifiers: held.map((key) => key.toLowerCase()) }],
  person: (person) => person.click(place, { ...how, held }),
})

export const type = (target, text: string, place = "$it"): Step => ({
  tools: [{ kind: "type", ...selector(target), text, mode: "replace" }],
  person: async (person) => {
    await person.click(place)
    await person.press("Ctrl+A")
    await person.type(text)
  },
})

export const typeOn = (text: string): Step => ({
  tools: [{ kind: "type", text }],
  person: (person) => person.type(text),
})

export const press = (keys: string): Step => ({
  tools: [{ kind: "key", keys }],
  person: (person) => person.press(keys),
})

/** One call of a tool that a person needs several steps for. */
export const inOne = ({ tools }: Pick<Step, "tools">, ...steps: Array<Step>): Step => ({
  tools,
  person: async (person) => {
    for (const step of steps) await step.person(person)
  },
})

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`

/** `stage` is a script beside this file. Its window has the control, a field that has the focus, and a Save button. */
export const compareWithPerson = (stage: string, jobs: Record<string, Job>) => {
  const opened = new AsyncDisposableStack()
  let app, cover, person: Person
  beforeAll(async () => {
    await useRig()
    app = opened.use(await launchScript(join(import.meta.dirname, stage)))
    cover = opened.use(await launchSample({ x: 60, y: 40 }))
    person = opened.use(await personAt(app))
  })
  afterAll(() => opened.disposeAsync())

  it.each(Object.entries(jobs))(
    "%s",
    async (_, { scene, events = "", steps, ends: [value, wanted], quiet, asks, whenCovered }) => {
      const { call, asked } = drive(DesktopLive, { config: (await useRig()).config })
      const all = [...steps, click({ name: "Save", controlType: "Button" }, "$save")]
      const outcomeOf = async (front, work: () => Promise<unknown>) => {
        await person.turnTo(app)
        await app.run(`Show-Scene ${[scene, events, value].map(quoted).join(" ")}`)
        await person.turnTo(front)
        const failure = await work()
        const { saved, handlers } = (await app.state()).outcome
        return { saved, story: failure ?? `${handlers} => ${saved}` }
      }
      let tree
      const throughTools = async () => {
        const { basedOn, elements, shown } = await call("screen_read", { window: app.windowId })
        tree = shown
        const calls = all
          .flatMap(({ tools }) => tools)
          .map((step) => (typeof step === "function" ? step(elements) : step))
        const batch = await call("multi_action", { basedOn, steps: calls })
        return batch.ok ? undefined : batch.shown
      }
      const expected = await outcomeOf(app, () => inOne({ tools: [] }, ...all).person(person))
      expect.soft(expected.saved, "by a person").toBe(wanted)
      for (const [where, front] of Object.entries({ "in front": app, covered: cover })) {
        const { story } = await outcomeOf(front, throughTools)
        const same = (front === cover && whenCovered) || expected.story
        expect.soft(story, `${where}: ${story}\nby a person: ${expected.story}\n${tree}`).toBe(same)
      }
      if (quiet || asks) expect(asked.filter(({ act }) => act.includes("with the real"))).toHaveLength(asks ? 2 : 0)
    },
  )
}
