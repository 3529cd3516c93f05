import { placedIn } from "../../src/layers/fake/desktop/elements.ts"

let opened = 0

const items = (controlType, ...names) => names.map((name) => ({ controlType, name }))

/** The rig's Win32 sample on a fake machine, with the same means to ask what it received. */
export const openFakeSample = (machine, { buttons = 0, title = `Farhand sample ${++opened}.` } = {}) => {
  const events = []
  const log = (event, control) => events.push({ event, control })
  const button = (automationId, name, react, more) => ({
    controlType: "Button",
    automationId,
    name,
    ...more,
    onClick: (scene) => {
      log("click", automationId)
      react?.(scene)
    },
  })
  const field = (controlType, automationId, name, more) => ({ controlType, automationId, name, ...more })
  const answer = (name, event) => ({
    controlType: "Button",
    name,
    onClick: ({ window }) => {
      log(event, "dialog")
      machine.close(window)
    },
  })
  const status = field("Text", "status", "Ready")
  const name = field("Edit", "name", "Name")
  const target = button("target", "Target")
  const save = () => {
    log("click", "save")
    status.name = "Saved"
  }
  const form = [
    name,
    field("Edit", "password", "Password", { password: true }),
    field("Edit", "digits", "Digits", { accepts: (text) => text.replace(/\D/g, "").slice(0, 5) }),
    field("Edit", "readOnly", "Read only", { readOnly: true, value: "Fixed 你好" }),
    field("Edit", "notes", "Notes", { multiline: true }),
    button("subscribe", "Subscribe", undefined, { controlType: "CheckBox" }),
    field("List", "fruit", "Fruit", { children: items("ListItem", "Apple", "Banana", "Cherry") }),
    field("List", "files", "Files", { table: { headers: ["File"], rows: [["a.txt"], ["b.txt"], ["c.txt"]] } }),
    field("Slider", "volume", "Volume", { value: "0" }),
    field("Pane", "canvas", "Canvas", {
      scrolled: { x: 0, y: 0 },
      color: [0, 120, 215],
      rect: { x: 410, y: 266, width: 230, height: 92 },
    }),
    button("submit", "Submit", () => (status.name = `Submitted: ${name.value ?? ""}`)),
    button("disabled", "Disabled", undefined, { enabled: false }),
    button("dialog", "Open dialog", () =>
      machine.open({
        title: "Confirm",
        kind: "dialog",
        owner: window,
        controls: [answer("OK", "dialogOk"), answer("Cancel", "dialogCancel")],
      }),
    ),
    button("rename", "Rename target", () => (target.name = "Delete everything")),
    button("move", "Move target", () => (target.rect = { x: 530, y: 370, width: 120, height: 26 })),
    button("remove", "Remove target", () => window.controls.splice(window.controls.indexOf(target), 1)),
    status,
    target,
  ]
  const window = machine.open({
    title,
    executablePath: "C:\\rig\\apps\\sample.exe",
    controls: buttons
      ? Array.from({ length: buttons }, (_, index) => button(`button${index + 1}`, `Button ${index + 1}`))
      : form,
    onKey: ({ chord }) => chord.modifiers.includes("ctrl") && chord.key.name === "S" && save(),
    onRightClick: () =>
      machine.open({
        title: "",
        kind: "menu",
        owner: window,
        controls: [
          { controlType: "Menu", children: [button("refresh", "Refresh", undefined, { controlType: "MenuItem" })] },
        ],
      }),
  })

  const valueOf = (control) =>
    control.controlType === "CheckBox"
      ? (control.checked ?? false)
      : control.controlType === "Slider"
        ? Number(control.value)
        : (control.scrolled ??
          control.children?.find((item) => item.selected)?.name ??
          control.value ??
          (control.controlType === "Edit" ? "" : control.name))
  const byId = (pick) => Object.fromEntries(placedIn(window).map((element) => [element.automationId, pick(element)]))
  const inputEvents = () =>
    machine.received
      .filter((input) => input.window === window)
      .flatMap(({ kind, control, at, to, button, count, modifiers, chord }) => {
        const mouse = (action, { x, y }) => ({
          event: "mouse",
          control: control?.automationId,
          action,
          screenX: x,
          screenY: y,
          keys: modifiers?.includes("ctrl") ? 9 : 1,
        })
        if (kind === "click") return [mouse(`${button}${count === 2 ? "Double" : "Down"}`, at)]
        if (kind === "drag") return [mouse("leftDown", at), mouse("leftUp", to)]
        return kind === "key" ? [{ event: chord.key.char ? "char" : "keyDown", value: chord.key.char }] : []
      })

  return {
    title,
    pid: window.processId,
    windowId: window.windowId,
    rects: byId(({ rect }) => rect),
    events: (kind) => [...events, ...inputEvents()].filter(({ event }) => event === kind),
    clicks: () => events.filter(({ event }) => event === "click").map(({ control }) => control),
    state: async () => ({
      values: byId(({ control }) => valueOf(control)),
      rects: { window: window.rect, ...byId(({ rect }) => rect) },
      foreground: machine.foreground === window,
      cursor: machine.cursor,
    }),
    close: async () => machine.close(window),
  }
}
