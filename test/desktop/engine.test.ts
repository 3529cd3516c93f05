// The engine's rules over the driver in memory. Time passes only when a test says so.
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Schema } from "effect"
import { TestClock } from "effect/testing"
import { ConnectionLost } from "../../src/domain/desktop/connectionErrors.ts"
import { pageOf } from "../../src/domain/desktop/ObservationStore.ts"
import { partFilter, passes, wholeFilter } from "../../src/domain/desktop/rules/selectors.ts"
import { aimAtSeen } from "../../src/domain/desktop/targets.ts"
import { memoryDesktop } from "../../src/layers/fake/MemoryDesktop.ts"
import { Caller } from "../../src/services/Caller.ts"
import { Desktop } from "../../src/services/desktop/Desktop.ts"

const host = { id: "default", label: "default" }
const named = (name, controlType) => ({ selector: { name, ...(controlType && { controlType }) } })
const click = (name, controlType) => ({ kind: "click", target: named(name, controlType) })
const rows = (count) => Array.from({ length: count }, (_, index) => ({ controlType: "ListItem", name: `Row ${index}` }))
const as = (conversation) =>
  Effect.provideService(Caller, { conversation, readOnly: false, progress: () => Effect.void })

/** `body` gets the engine and a window with these controls, which has been read. */
const inWindow = (controls, body, more = {}) => {
  const fake = memoryDesktop({ windows: [{ title: "Form", controls, ...more }] })
  return Effect.gen(function* () {
    const desktop = yield* Desktop
    const snapshot = yield* desktop.read(host, { window: {} })
    const { window } = snapshot
    const page = pageOf(snapshot, {}, 200)
    fake.requests.length = 0
    return yield* Effect.fnUntraced(body)({
      ...fake,
      desktop,
      window,
      act: (steps, options) => desktop.act(host, { window, steps, input: "background", read: {}, ...options }),
      seen: (name) =>
        aimAtSeen(
          page,
          page.seen.findIndex(({ element }) => element.name === name),
          true,
        ).target,
      ops: () => fake.requests.splice(0).map(({ op }) => op),
    })
  }).pipe(Effect.provide(fake.layer))
}

const after = Effect.fnUntraced(function* (time, work) {
  const running = yield* Effect.forkChild(work)
  yield* TestClock.adjust(time)
  return yield* Fiber.join(running)
})

describe("requests", () => {
  const form = () => [
    { controlType: "Button", name: "Save" },
    { controlType: "CheckBox", name: "Gift" },
    { controlType: "Edit", name: "Name" },
    { controlType: "TreeItem", name: "Branch", expanded: false },
  ]

  it.effect("are one for an action on an id or a point, with its read-back and the new state", () =>
    inWindow(form(), function* ({ act, seen, ops }) {
      for (const step of [
        { kind: "click", target: seen("Save") },
        { kind: "click", target: seen("Gift") },
        { kind: "type", target: seen("Name"), text: "Ann", mode: "replace" },
        { kind: "click", target: { x: 115, y: 115 } },
        { kind: "window", action: "maximize" },
      ]) {
        expect(yield* act([step])).toMatchObject({ steps: [{ ok: true }], snapshot: { elements: { length: 4 } } })
        expect(ops()).toEqual(["perform"])
      }
    }),
  )

  it.effect("stay one when the app needs the real mouse", () =>
    inWindow(
      form(),
      function* ({ act, ops }) {
        const { steps } = yield* act([{ kind: "click", target: { x: 115, y: 115 } }], { input: "fallback" })
        expect([steps[0].delivered, ops()]).toEqual(["hardware", ["perform"]])
      },
      { needsRealInput: true },
    ),
  )

  it.effect("are planned again when a state has changed that does not make the element stale", () =>
    inWindow(form(), function* ({ act, seen, ops, machine }) {
      machine.control("Branch").expanded = true
      const { steps } = yield* act([{ kind: "invoke", target: seen("Branch"), pattern: "expand" }])
      expect(steps).toEqual([{ ok: true, delivered: "none", confirmed: true, detail: "it already was" }])
      machine.control("Name").readOnly = true
      const refused = yield* act([{ kind: "type", target: seen("Name"), text: "x", mode: "replace" }])
      expect(refused.steps[0].error.message).toBe('Edit "Name" is read-only.')
      expect([machine.received, ops().slice(0, 2)]).toEqual([[], ["perform", "perform"]])
    }),
  )
})

describe("a step by name after another", () => {
  const form = (onClick) => [
    { controlType: "Button", name: "Next", onClick },
    { controlType: "Button", name: "Save" },
  ]
  const steps = [click("Next"), click("Save")]
  /** Changes the window between the two steps, after the first has brought the second one's element. */
  const between = (change) => ({ afterStep: (_, index) => (index === 0 ? change : Effect.void) })

  it.effect("takes no request to find its element", () =>
    inWindow(form(), function* ({ act, ops, machine }) {
      yield* act([...steps, click("Next")])
      expect(ops()).toEqual(["find", "perform", "perform", "perform"])
      expect(machine.received.map(({ control }) => control.name)).toEqual(["Next", "Save", "Next"])
    }),
  )

  it.effect("notices a twin that the step before has made", () =>
    inWindow(
      form(({ window }) => window.controls.push({ controlType: "Button", name: "Save" })),
      function* ({ act }) {
        expect((yield* act(steps)).steps[1].error._tag).toBe("Ambiguous")
      },
    ),
  )

  it.effect("finds an element that has been replaced since, and presses it once", () =>
    inWindow(form(), function* ({ act, machine }) {
      const fresh = { controlType: "Button", name: "Save" }
      const result = yield* act(steps, between(Effect.sync(() => (machine.foreground.controls[1] = fresh))))
      expect([result.steps[1].ok, machine.received.length]).toEqual([true, 2])
      expect(machine.received[1].control).toBe(fresh)
    }),
  )

  it.effect("searches again after a pause", () =>
    inWindow(form(), function* ({ act, machine }) {
      const twin = Effect.sync(() => machine.foreground.controls.push({ controlType: "Button", name: "Save" }))
      const result = yield* after(100, act(steps, between(Effect.delay(twin, 100))))
      expect(result.steps[1].error._tag).toBe("Ambiguous")
    }),
  )
})

describe("a selector beside a long list", () => {
  const form = (...more) => [
    { controlType: "List", name: "Orders", children: rows(2000) },
    { controlType: "Button", name: "Save" },
    ...more,
  ]
  const searches = (requests) => requests.filter(({ op }) => op === "find").map(({ params }) => params.maxRows)

  it.effect("finds a control without looking at all the rows", () =>
    inWindow(form(), function* ({ act, requests, machine }) {
      yield* act([click("Save")])
      expect([searches(requests), machine.received[0].control.name]).toEqual([[50], "Save"])
    }),
  )

  it.effect("still finds the last row, though a label has its name", () =>
    inWindow(form({ controlType: "Text", name: "Row 1999" }), function* ({ act, requests, machine }) {
      yield* act([click("Row 1999")])
      expect([searches(requests), machine.control("Row 1999").selected]).toEqual([[50, undefined], true])
    }),
  )

  it.effect("notices the twin of a row far down", () =>
    inWindow(form(), function* ({ act, machine }) {
      machine.control("Row 1500").name = "Row 3"
      expect((yield* act([click("Row 3")])).steps[0].error._tag).toBe("Ambiguous")
    }),
  )
})

describe("reading back", () => {
  const slowField = () => {
    const field = { controlType: "Edit", name: "Name", value: "old" }
    return Object.assign(field, { accepts: () => field.value })
  }
  const typing = { kind: "type", target: named("Name"), text: "new", mode: "replace", rollback: true }

  it.effect("waits for an app that is late, and then reads the window again", () =>
    inWindow([slowField()], function* ({ act, machine }) {
      const running = yield* Effect.forkChild(act([typing]))
      for (const value of ["n", "ne", "new"]) {
        yield* TestClock.adjust("800 millis")
        machine.control("Name").value = value
      }
      expect(yield* after("1 second", Fiber.join(running))).toMatchObject({
        steps: [{ confirmed: true }],
        snapshot: { elements: [{ value: "new" }] },
      })
    }),
  )

  it.effect("gives up on a field that stays as it was, and on a tick that the app takes back", () =>
    inWindow(
      [slowField(), { controlType: "CheckBox", name: "Gift", onClick: ({ control }) => (control.checked = false) }],
      function* ({ act }) {
        const { steps } = yield* after("3 seconds", act([typing, click("Gift")], { continueOnError: true }))
        expect(steps.map(({ error }) => error.code)).toEqual(["NOT_APPLIED", "NOT_APPLIED"])
        expect(steps[0].error.message).toContain("is unchanged")
      },
    ),
  )

  it.effect("does not call an action undone because the link broke afterwards", () =>
    inWindow([slowField()], function* ({ act, failNext }) {
      const running = yield* Effect.forkChild(act([typing]))
      yield* TestClock.adjust("100 millis")
      failNext(new ConnectionLost({ host: "desk", reason: "reset" }))
      expect((yield* after("1 second", Fiber.join(running))).steps[0].error.code).toBe("UNKNOWN_OUTCOME")
    }),
  )
})

describe("a batch", () => {
  const buttons = (onClick) => ["A", "B"].map((name) => ({ controlType: "Button", name, onClick }))
  const pressed = (machine) => machine.received.map(({ control }) => control.name).join("")
  const slowly = [click("A"), { kind: "sleep", ms: 5000 }, click("A")]

  it.effect("keeps other input out until it ends", () =>
    inWindow(buttons(), function* ({ act, machine }) {
      const batch = yield* Effect.forkChild(act(slowly))
      yield* TestClock.adjust("1 second")
      yield* after("5 seconds", as("other")(act([click("B")])))
      yield* Fiber.join(batch)
      expect(pressed(machine)).toBe("AAB")
    }),
  )

  it.effect("stops, and gives the turn up, when it is interrupted", () =>
    inWindow(buttons(), function* ({ act, machine }) {
      const batch = yield* Effect.forkChild(act(slowly))
      yield* TestClock.adjust("1 second")
      yield* Fiber.interrupt(batch)
      yield* as("other")(act([click("B")]))
      yield* TestClock.adjust("1 minute")
      expect(pressed(machine)).toBe("AB")
    }),
  )

  it.effect("says which steps were done when the link breaks part way, and goes no further", () =>
    inWindow(buttons(), function* ({ act, machine, failNext }) {
      machine.control("A").onClick = () => failNext(new ConnectionLost({ host: "desk", reason: "reset" }))
      const { steps, note } = yield* act([click("A"), click("B"), click("B")], { continueOnError: true })
      expect(steps.map(({ ok, error }) => error?.code ?? ok)).toEqual([true, "CONNECTION_LOST"])
      expect([pressed(machine), note]).toEqual(["A", expect.stringContaining("could not be read")])
    }),
  )
})

describe("a wait", () => {
  const until = { kind: "element", selector: { name: "done" } }

  it.effect("outlasts an app that hangs for a while", () =>
    inWindow([], function* ({ desktop, machine }) {
      machine.windows[0].hung = true
      const waiting = yield* Effect.forkChild(desktop.wait(host, { until, timeoutMs: 10_000 }))
      yield* TestClock.adjust("3 seconds")
      Object.assign(machine.windows[0], { hung: false, controls: [{ controlType: "Text", name: "All done" }] })
      expect(yield* after("100 millis", Fiber.join(waiting))).toMatchObject({
        met: true,
        matches: [{ name: "All done" }],
      })
    }),
  )

  it.effect("looks less often as it goes on, and ends in a result", () =>
    inWindow([], function* ({ desktop, requests }) {
      expect(yield* after("31 seconds", desktop.wait(host, { until, timeoutMs: 30_000 }))).toMatchObject({ met: false })
      expect(requests.length).toBeLessThan(400)
    }),
  )
})

describe("held keys", () => {
  const input = (desktop, ...steps) => desktop.input(host, { holder: "a", steps })
  const shift = { kind: "keyDown", key: { name: "Shift" } }
  const letter = { kind: "text", text: "a" }

  it.effect("that were released behind their holder's back stop its next input, once", () =>
    inWindow([], function* ({ desktop, machine }) {
      yield* input(desktop, shift)
      machine.held.clear()
      expect((yield* Effect.flip(input(desktop, letter))).code).toBe("HELD_INPUT_LOST")
      yield* input(desktop, letter)
      expect(machine.received.map(({ kind }) => kind)).toEqual(["keyDown", "type"])
    }),
  )

  it.effect("are released when the engine closes", () =>
    Effect.map(
      inWindow([], function* ({ desktop, machine }) {
        yield* input(desktop, shift)
        expect([[...machine.held.keys()], yield* desktop.holdsAnything(host)]).toEqual([["Shift"], true])
        return machine
      }),
      (machine) => expect(machine.held.size).toBe(0),
    ),
  )
})

describe("a name", () => {
  const fits = (filter, name) => passes(filter)({ controlType: "Button", name, automationId: "", patterns: [] })

  it.each([
    ["Save", "save...", true],
    ["Name:", " name ", true],
    ["名称", "名称：", true],
    ["Save", "Don't Save", false],
    ["Save", "Save as", false],
    ["a.c", "abc", false],
    ["...", "...", true],
    ["...", "", false],
    ["? Custom", "?\nCustom", true],
    ["a  b", "\u202aa \r\nb\u202c", true],
    ["Open Ctrl+O", "Open\tCtrl+O", true],
    ["Name :", "Name\n:", true],
    ["a b", "ab", false],
    ["a b", "a  b", false],
  ])("%j picks %j: %s", (wanted, name, expected) => expect(fits(wholeFilter({ name: wanted }), name)).toBe(expected))

  it.prop(
    "stays text, whatever characters it has",
    [Schema.String, Schema.String],
    ([name, other]) => {
      expect(fits(wholeFilter({ name }), name)).toBe(true)
      expect(fits(wholeFilter({ name }), `x${name}x`)).toBe(false)
      expect(fits(partFilter({ name }), `${other}${name}`)).toBe(true)
    },
    { arbitrary: { seed: 1, runs: 300 } },
  )
})
