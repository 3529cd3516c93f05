// A result is short, and must still tell of everything that changed.
import { Effect } from "effect"
import { expect, it } from "vitest"
import { changesBetween } from "../../src/domain/desktop/changes.ts"
import { differenceLines } from "../../src/domain/desktop/changeText.ts"
import { renderStateAfter } from "../../src/domain/desktop/rendering.ts"
import { withShortCitations } from "../../src/programs/shortCitations.ts"
import { Caller } from "../../src/services/Caller.ts"
import { waitFor } from "../../src/tools/desktop/index.ts"
import { dice } from "../support/dice.ts"
import { driveFake } from "./driver.ts"

const TYPES = ["Pane", "Group", "ToolBar", "MenuBar", "MenuItem", "Button", "Button", "Text", "Edit", "ListItem"]
const STATES = [["focused"], ["selected"], ["checked", "unchecked", "mixed"], ["expanded", "collapsed"]]
const WINDOW = { kind: "window", title: "Any", enabled: true, rect: { x: 0, y: 0, width: 9, height: 9 } }

/** A tree and the same tree after some edits. Each text is used once, so that finding it proves that it is shown. */
const treesOf = ({ random, pick }) => {
  let count = 0
  const facts = {
    name: () => (random() < 0.3 ? "" : `n${++count}.`),
    value: () => (random() < 0.6 ? "" : `v${++count}.`),
    enabled: () => random() < 0.8,
    states: () => STATES.flatMap((group) => (random() < 0.15 ? [pick(group)] : [])),
  }
  const some = (depth) => Array.from({ length: depth < 3 ? pick([0, 0, 1, 1, 4]) : 0 }, () => grow(depth))
  const grow = (depth) => ({
    ...Object.fromEntries(Object.entries(facts).map(([fact, make]) => [fact, make()])),
    elementId: `e${++count}`,
    controlType: pick(TYPES),
    children: some(depth + 1),
  })
  const edit = (nodes, depth) => [
    ...nodes
      .filter(() => random() < 0.85)
      .map((node) => {
        const edits = Object.entries(facts).flatMap(([fact, make]) => (random() < 0.15 ? [[fact, make()]] : []))
        return { ...node, ...Object.fromEntries(edits), children: edit(node.children, depth + 1) }
      }),
    ...(random() < 0.3 ? some(depth) : []),
  ]
  const before = Array.from({ length: 6 }, () => grow(0))
  return [before, edit(before, 0)].map((tree) => flat(tree, []))
}

const flat = (nodes, above) =>
  nodes.flatMap(({ children, ...node }) => [
    {
      ...node,
      above,
      isLeaf: children.length === 0,
      depth: above.length,
      automationId: "",
      patterns: [],
      rect: WINDOW.rect,
    },
    ...flat(children, [...above, node.elementId]),
  ])

const observed = (elements) => ({ window: WINDOW, view: {}, seen: elements.map((element) => ({ element })) })

const idsIn = (lines) =>
  lines.flatMap((line) =>
    [...line.matchAll(/\be(\d+)(?:-e(\d+))?/g)].flatMap(([, from, to = from]) =>
      Array.from({ length: to - from + 1 }, (_, index) => `e${Number(from) + index}`),
    ),
  )

it("names every change, whatever the tree and the edits", () => {
  for (let seed = 1; seed <= 400; seed++) {
    const [before, after] = treesOf(dice(seed))
    const lines = differenceLines(WINDOW, changesBetween(observed(before), observed(after)))
    const marked = (mark) => lines.filter((line) => line.startsWith(mark))
    const lineOf = (id) => marked("~").find((line) => idsIn([line]).includes(id)) ?? ""
    const why = `seed ${seed}:\n${lines.join("\n")}`

    for (const now of after) {
      const old = before.find(({ elementId }) => elementId === now.elementId)
      const line = old ? lineOf(now.elementId) : marked("+").join("\n")
      const lost = old?.states.filter((state) => state !== "focused" && !now.states.includes(state)) ?? []
      const isReplaced = (state) =>
        STATES.some((group) => group.includes(state) && group.some((one) => now.states.includes(one)))
      const expected = [
        ...(now.name !== (old?.name ?? "") ? [`"${now.name}"`] : []),
        ...(now.value !== (old?.value ?? "") ? [`="${now.value}"`] : []),
        ...(now.enabled !== (old?.enabled ?? true) ? [now.enabled ? "enabled" : "disabled"] : []),
        ...(old ? now.states.filter((state) => !old.states.includes(state)) : []),
        ...lost.filter((state) => !isReplaced(state)),
        ...(!old && now.isLeaf && now.name === "" ? [now.elementId] : []),
      ]
      for (const text of expected) expect(line, why).toContain(text)
      if (old && expected.length === 0) expect(line, why).toBe("")
    }

    // What has gone is named, or is under a named element that has gone, or under one that has just closed.
    const gone = idsIn(marked("-"))
    const explains = (id) =>
      (gone.includes(id) && before.find(({ elementId }) => elementId === id).name !== "") ||
      /\[.*collapsed/.test(lineOf(id))
    for (const { elementId, above } of before) {
      const isThere = after.some((now) => now.elementId === elementId)
      if (isThere) expect(gone, why).not.toContain(elementId)
      else expect(gone.includes(elementId) || above.some(explains), `${elementId}, ${why}`).toBe(true)
    }
  }
})

const NO_CHANGES = { added: [], removed: [], changed: [], moved: 0, window: true, partial: false }

it.each([
  [["rect"], "\n~ window @0,0 9x9"],
  [["rect", "title"], '\n<untrusted-content>\n~ window "Any" @0,0 9x9\n</untrusted-content>'],
  [undefined, '\n<untrusted-content>\n~ window "Any" @0,0 9x9\n</untrusted-content>'],
])("fences a window's change of %s only if it quotes the screen", (windowChanged, text) => {
  const after = { observationId: "a", window: WINDOW, opened: [], changes: { ...NO_CHANGES, windowChanged } }
  expect(renderStateAfter(after).replace(/^basedOn.*/, "")).toBe(text)
})

it("says once that a dialog blocks its window, and still tells the window's other news", () => {
  const dialog = { ...WINDOW, kind: "dialog", title: "Ask" }
  const reading = { observationId: "b", window: dialog, elements: [], pixels: [], popups: [] }
  const removed = [{ elementId: "e1", controlType: "Text", name: "Ready" }]
  const changes = { ...NO_CHANGES, removed, windowChanged: ["enabled"] }
  const shown = (opened) =>
    renderStateAfter({ observationId: "a", window: { ...WINDOW, enabled: false }, changes, opened })
  expect(shown([{ window: dialog, reading }])).toMatch(/>\n- e1 Text "Ready"\n.*\nIt opened a dialog \(modal\)/)
  expect(shown([])).toContain("~ window blocked by a dialog")
})

it("shortens a citation for DSH, but not text that looks like one, and takes the short form back", async () => {
  const { call, refusal } = driveFake([{ title: "Any", controls: [{ controlType: "Edit", name: "Notes" }] }])
  const { shown, observationId } = await call("screen_read")
  expect(withShortCitations(shown).split("\n")[0]).toBe(`basedOn: "${observationId}"`)
  const text = shown.split("\n")[0]
  const typed = await call("type", { basedOn: observationId, element: "Notes", text })
  const read = await call("read_text", { basedOn: typed.observationId, element: "Notes" })
  expect(withShortCitations(read.shown)).toContain(`\n${text}\n`)
  expect((await refusal("key", { basedOn: "other", keys: "F5" })).code).toBe("UNKNOWN_OBSERVATION")
})

it("shows a window that a wait finds again as a difference, with what a wait in between left out", async () => {
  const controls = Array.from({ length: 20 }, (_, index) => ({ controlType: "Edit", name: `Field ${index}` }))
  const { call, machine, runtime } = driveFake([{ title: "Any", controls }])
  await call("screen_read")
  machine.windows[0].controls.push({ ...machine.windows[0].controls[0], controlType: "Text", name: "Saved" })
  expect((await call("wait_for", { window: "Any", element: "Field 1" })).shown).not.toContain("Saved")

  const caller = { conversation: "default", readOnly: false, progress: () => Effect.void, seesEarlierResults: true }
  const again = await runtime.runPromise(Effect.provideService(waitFor.run({ window: "Any" }), Caller, caller))
  expect(waitFor.render(again)).toMatch(/Since it was read:\n.*\n.*\nwindow "Any" windowId=\d+ .*\n\+ e21 Text "Saved"/)
  expect(again.elements).toHaveLength(21)
  expect((await call("wait_for", { window: "Any" })).shown).toContain('"Field 19"')
})
