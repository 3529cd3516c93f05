import { it as propertyTest } from "@effect/vitest"
import { Schema } from "effect"
import { describe, expect, it } from "vitest"
import { likeliest } from "../../src/domain/desktop/rules/selectors.ts"
import { parseElement } from "../../src/domain/desktop/elementText.ts"
import { quoted } from "../../src/domain/desktop/labels.ts"
import { driveFake, idIn } from "./driver.ts"

const rows = (count, offscreen = false) =>
  Array.from({ length: count }, (_, index) => ({ controlType: "ListItem", name: `Row ${index}`, offscreen }))

const shop = () => ({
  title: "Order",
  controls: [
    { controlType: "Text", name: "Name" },
    { controlType: "Edit", name: "Name", automationId: "txtName" },
    { controlType: "CheckBox", name: "Edit" },
    { controlType: "Button", name: "Send", onClick: ({ control }) => (control.name = "Sent") },
  ],
})

describe("an element in one string", () => {
  it.for([
    ["e12", "e12"],
    ["Save", { name: "Save" }],
    ["Edit", { name: "Edit" }],
    ["Save As...", { name: "Save As..." }],
    ['"e12"', { name: "e12" }],
    ['Button "Save"', { controlType: "Button", name: "Save" }],
    ["#save", { automationId: "save" }],
    ['Edit "Name" #txtName', { controlType: "Edit", name: "Name", automationId: "txtName" }],
    ['Edit #"a b"', { controlType: "Edit", automationId: "a b" }],
    ["Document *", { controlType: "Document" }],
    ["*", { name: "*" }],
    ["#1 priority", { name: "#1 priority" }],
    ['say "hi"', { name: 'say "hi"' }],
    ['"C:\\"', { name: "C:\\" }],
  ])("reads %s", ([text, meant]) => expect(parseElement(text)).toEqual(meant))

  propertyTest.prop(
    "reads any name back as a read prints it",
    [Schema.NonEmptyString, Schema.Array(Schema.Literals(['"', "\\", " #", "\n"]))],
    ([start, rest]) => {
      const name = start + rest.join("")
      expect(parseElement(`Button ${quoted(name)}`)).toEqual({ controlType: "Button", name })
    },
    { arbitrary: { seed: 1, runs: 300 } },
  )
})

describe("the forms that a model is shown", () => {
  it("do a job, in single calls and in a batch", async () => {
    const { call, machine } = driveFake([{ title: "Other", controls: [] }, shop()])
    const seen = await call("screen_read", { window: "ord" })
    const { basedOn } = await call("screen_read", { window: seen.window.windowId })
    await call("type", { basedOn, element: "#txtName", text: "Ann" })
    await call("click", { basedOn, element: idIn(seen, "Edit") })
    const steps = [
      { kind: "click", element: 'Button "Send"' },
      { kind: "wait_for", element: "Sent" },
    ]
    expect((await call("multi_action", { basedOn, steps })).ok).toBe(true)
    expect((await call("wait_for", { window: "Order", element: "Name", value: "An" })).met).toBe(true)
    expect((await call("wait_for", { window: "Nothing", gone: true })).met).toBe(true)
    expect((await call("wait_for", { window: "Order", element: "Missing", timeoutMs: 500 })).met).toBe(false)
    expect((await call("read_text", { basedOn, element: "Name" })).text).toBe("Ann")
    expect(machine.control("Edit").checked).toBe(true)
  })

  it.for([
    ["click", { element: "Send", name: "Edit" }],
    ["click", { element: "Send", target: { element: "Edit" } }],
    ["click", { x: 1, target: { name: "Send" } }],
    ["move", { element: "Send", drag: { toElement: "Edit", toElementId: "e1" } }],
    ["multi_action", { steps: [{ kind: "wait_for", element: "e1" }] }],
    ["multi_action", { steps: [{ kind: "wait_for", gone: true, condition: { kind: "window" } }] }],
  ])("%s refuses %j, which names two things or none", async ([tool, input]) => {
    const { call, refusal, asked } = driveFake([shop()])
    const { basedOn } = await call("screen_read")
    expect((await refusal(tool, { basedOn, ...input })).code).toBe("INVALID_INPUT")
    expect(asked).toEqual([])
  })
})

describe("an outline", () => {
  const controls = () => [
    { controlType: "Text", name: "Rows" },
    { controlType: "List", name: "Rows", children: [...rows(2), ...rows(300, true)] },
    { controlType: "ComboBox", name: "Size", children: rows(7, true) },
    { controlType: "Button", name: "" },
  ]

  it("puts rows on one line, counts those out of sight, and places what has no name", async () => {
    const { shown } = await driveFake([{ title: "Lists", controls: controls() }]).call("screen_read", {
      includePixels: false,
    })
    expect(shown.split("\n").slice(3, -1)).toEqual([
      expect.stringMatching(/^e2 List "Rows"/),
      ' e3 ListItem "Row 0", e4 "Row 1"',
      ' out of sight: e5 ListItem "Row 0", e6 "Row 1", e7 "Row 2", e8 "Row 3", e9 "Row 4" and 295 more',
      'e305 ComboBox "Size" (7 choices)',
      expect.stringMatching(/^e313 Button @\d+,\d+ \d+x\d+$/),
    ])
  })

  it("leaves out a wrapper round one branch, and keeps one that groups several", async () => {
    const named = (controlType, ...names) => names.map((name) => ({ controlType, name }))
    const pane = (...children) => ({ controlType: "Pane", name: "", children })
    const choices = rows(3, true)
    const tree = [
      { controlType: "MenuBar", name: "", children: named("MenuItem", "File", "Edit") },
      pane(pane({ controlType: "ComboBox", name: "Size", value: "Row 1", children: choices })),
      pane(...named("Text", "Tea"), ...named("Button", "Edit", "Delete")),
      pane(...named("Button", "OK")),
      pane(...named("Button", "Help")),
    ]
    const { shown } = await driveFake([{ title: "Any", controls: tree }]).call("screen_read", { includePixels: false })
    expect(shown.split("\n").slice(3, -1)).toEqual([
      'e1 MenuBar: "File", "Edit"',
      'e6 ComboBox "Size" ="Row 1" or "Row 0", "Row 2"',
      "e10 Pane",
      ' e11 Text "Tea"',
      ' e12 Button "Edit", e13 "Delete"',
      'e15 Button "OK"',
      'e17 Button "Help"',
    ])
  })

  it("gives the place of a window that has only menus, and points to its picture", async () => {
    const bar = { controlType: "MenuBar", name: "", children: [{ controlType: "MenuItem", name: "Game" }] }
    const { shown } = await driveFake([{ title: "Board", controls: [bar] }], { config: { ocr: false } }).call(
      "screen_read",
    )
    expect(shown).toMatch(/^window .*@\d+,\d+[^]*No elements but menus\. screen_shot/m)
  })

  it("has every element on a line of its own with `full`", async () => {
    const { shown, elements } = await driveFake([{ title: "Lists", controls: controls() }]).call("screen_read", {
      full: true,
    })
    expect(shown.match(/^ *e\d+/gm).map((id) => id.trim())).toEqual(elements.map(({ elementId }) => elementId))
    expect(shown).toMatch(/^e1 Text "Rows" @\d+,\d+ \d+x\d+$/m)
  })
})

describe("a name that is not quite the element's", () => {
  const open = async (...controls) => {
    const tools = driveFake([{ title: "Setup", controls }])
    const { basedOn } = await tools.call("screen_read")
    return { ...tools, basedOn }
  }
  const button = (name, more = {}) => ({
    controlType: "Button",
    name,
    onClick: ({ control }) => (control.name = `${name} was clicked`),
    ...more,
  })

  it.for([
    ["Next", ["< Back", "Next >"], "Next >"],
    ["back", ["< Back", "Next >"], "< Back"],
    ["Add", ["Add >", "Add"], "Add"],
    ["Save", ["💾 Save", "➕ Save as"], "💾 Save"],
    ["delete", ["🗑️ Delete"], "🗑️ Delete"],
    ["Add >", ["Add >>", "Add >"], "Add >"],
  ] as const)("takes %j among %j for %j", async ([element, names, meant]) => {
    const { call, basedOn } = await open(...names.map((name) => button(name)))
    expect((await call("click", { basedOn, element })).shown).toContain(`"${meant} was clicked"`)
  })

  it.for([
    ["Add", ["Add >", "Add >>"], "AMBIGUOUS"],
    ["Save", ["Don't Save >"], "NOT_FOUND"],
    ["保存", ["不保存", "𠀀保存"], "NOT_FOUND"],
    ["Save", ["✅ Save", "❌ Save"], "AMBIGUOUS"],
    ["Row 1", ["Row 12, Not sorted."], "NOT_FOUND"],
  ] as const)("refuses %j among %j", async ([element, names, code]) => {
    const { refusal, basedOn } = await open(...names.map((name) => button(name)))
    expect((await refusal("click", { basedOn, element })).code).toBe(code)
  })

  it("takes an expander's name for its button", async () => {
    const rect = { x: 10, y: 10, width: 200, height: 20 }
    const children = [button("More", { rect })]
    const { call, basedOn } = await open({
      controlType: "Group",
      name: "More",
      patterns: ["expand-collapse"],
      rect,
      children,
    })
    expect((await call("click", { basedOn, element: "More" })).shown).toContain('"More was clicked"')
  })
})

it.for(["add", "remove", "toggle"])("clicks nothing for selectionMode %s on what is no row", async (selectionMode) => {
  const { call, refusal, machine } = driveFake([
    { title: "Orders", controls: [{ controlType: "Text", name: "1,298" }] },
  ])
  const { basedOn, window } = await call("screen_read")
  for (const target of [{ element: "1,298" }, { x: window.rect.x + 50, y: window.rect.y + 50 }]) {
    expect((await refusal("click", { basedOn, selectionMode, ...target })).message).toContain("needs a row")
  }
  expect(machine.received).toEqual([])
})

it("waits in the window of a basedOn, unless another is named", async () => {
  const { call } = driveFake([{ title: "Other", controls: [] }, shop()])
  const { basedOn } = await call("screen_read", { window: "Order" })
  expect((await call("wait_for", { basedOn, element: "Send" })).met).toBe(true)
  expect((await call("wait_for", { basedOn, window: "Other" })).window.title).toBe("Other")
})

describe("a name that several elements have", () => {
  const open = async (...types) => {
    const controls = types.map((controlType) => ({ controlType, name: "Name" }))
    const { call, refusal } = driveFake([{ title: "Save", controls }])
    const { basedOn } = await call("screen_read", { window: "Save" })
    const input = { basedOn, element: "Name" }
    return { controls, call, refusal, input }
  }

  it("means the field for a text, and is still ambiguous for a click", async () => {
    const { controls, call, refusal, input } = await open("HeaderItem", "Edit")
    expect((await refusal("click", input)).code).toBe("AMBIGUOUS")
    await call("type", { ...input, text: "notes" })
    expect(controls[1].value).toBe("notes")
  })

  it("is ambiguous between two fields", async () => {
    const { refusal, input } = await open("HeaderItem", "Edit", "ComboBox")
    expect((await refusal("type", { ...input, text: "notes" })).code).toBe("AMBIGUOUS")
  })

  it("means the one with a colon only if that is written out", async () => {
    const controls = [
      { controlType: "Edit", name: "Pages" },
      { controlType: "RadioButton", name: "Pages:" },
    ]
    const { call, refusal } = driveFake([{ title: "Print", controls }])
    const { basedOn } = await call("screen_read")
    expect((await refusal("click", { basedOn, element: "Pages" })).code).toBe("AMBIGUOUS")
    await call("click", { basedOn, element: "pages:" })
    expect(controls[1].selected).toBe(true)
  })

  it("means the tick box in a row, unless the row can be selected too", () => {
    const box = { controlType: "CheckBox", patterns: ["toggle"], rect: { x: 10, y: 10, width: 200, height: 20 } }
    const meant = (patterns) => likeliest({ elements: [{ ...box, controlType: "ListItem", patterns }, box] })
    expect(meant([])).toEqual([box])
    expect(meant(["selection-item"])).toHaveLength(2)
  })

  it("is shown with an id that its neighbours share only once", async () => {
    const controls = ["a", "b", "c"].map((name) => ({ controlType: "DataItem", name, automationId: "treeView" }))
    const { shown } = await driveFake([{ title: "Files", controls }]).call("screen_read")
    expect(shown).toContain('DataItem "a" #treeView, e2 "b", e3 "c"')
  })

  it("means a tab, not the bar that is named after it", async () => {
    const { controls, call, input } = await open("Tab", "TabItem")
    await call("click", input)
    expect(controls[1].selected).toBe(true)
  })
})

it.for([
  ["of two lines", "?\nCustom"],
  ["that is cut short", `${"Long words ".repeat(300)}end`],
  ["that holds a secret", "Use api_key=k7Qw92LmZx41"],
])("clicks a name %s as a read shows it", async ([, name]) => {
  let clicks = 0
  const controls = [
    { controlType: "Text", name },
    { controlType: "Button", name, onClick: () => clicks++ },
  ]
  const { call } = driveFake([{ title: "Names", controls }])
  const { basedOn, elements } = await call("screen_read")
  expect(elements.at(-1).name).not.toBe(name)
  await call("click", { basedOn, element: elements.at(-1).name })
  expect(clicks).toBe(1)
})
