// Inputs that get past each tool's own checks, so that a bad value in them reaches the code behind those.

/** By tool, what to add to the least that its schema asks for. */
export const usualForms = ({ windowId }) => ({
  app_grant: { minutes: 0 },
  app_launch: { name: "hostname" },
  click: { target: { name: "Submit" } },
  move: { target: { name: "Submit" } },
  type: { name: "Name", controlType: "Edit", text: "a" },
  scroll: { name: "Notes", controlType: "Edit" },
  invoke: { name: "Submit" },
  read_text: { name: "Name", controlType: "Edit" },
  read_table: { name: "Files", controlType: "List" },
  multi_action: { steps: [{ kind: "click", name: "Submit" }] },
  wait_for: { condition: { kind: "element", match: { name: "Submit" }, target: { windowId } }, timeoutMs: 1 },
  filesystem_push: { content: "a" },
  vimina_input: { text: "a" },
  vimina_runVma: { script: "log(1)" },
  w2m_run: { command_argv: ["sh", "-c", "true"], wait: true },
})

/** Pairs of a tool and a form with keys that its usual form rules out. Only those keys are made bad. */
export const otherForms = ({ windowId, title, x, y, rect, file }) => {
  const actions = [
    ["click", { elementId: { name: "Submit" } }],
    ["click", { x, y }],
    ["move", { x, y }, { drag: { toX: x + 5, toY: y } }],
    ["move", { name: "Submit" }, { drag: { toElementId: { name: "Target" } } }],
    ["type", {}, { name: "Notes", controlType: "Edit", text: "a", mode: "replace" }],
    ["key", {}, { keys: "A" }],
    ["scroll", {}, { name: "Notes", controlType: "Edit", direction: "down", amount: 1 }],
    ["invoke", {}, { name: "Name", controlType: "Edit", pattern: "setValue", value: "a" }],
    ["invoke", {}, { controlType: "Slider", pattern: "setRangeValue", value: 1 }],
    ["window_control", {}, { action: "move", x: rect.x, y: rect.y }],
    ["window_control", {}, { action: "resize", width: rect.width, height: rect.height }],
  ]
  const condition = { kind: "window", match: { title }, target: { windowId } }
  const steps = [
    ...actions.map(([kind, target, rest]) => ({ kind, ...target, ...rest })),
    { kind: "wait_for", condition, timeoutMs: 1 },
    { kind: "sleep", ms: 1 },
  ]
  const single = actions.map(([tool, target, rest]) => [
    tool,
    { ...(Object.keys(target).length > 0 && { target }), ...rest },
  ])
  return [
    ...single,
    ...steps.map((step) => ["multi_action", { steps: [step] }]),
    ["wait_for", { condition, timeoutMs: 1 }],
    ["screen_shot", { region: { left: 1, top: 1, right: 9, bottom: 9 } }],
    ["clipboard", { action: "set", text: "a" }],
    ["filesystem_push", { content: "YQ==", encoding: "base64" }],
    ["filesystem_push", { file }],
    ["w2m_run", { command_argv: ["sh", "-c", "true", "{index}"], mode: "split", index_total: 2, wait: true }],
    ["w2m_run", { command_argv: ["sh", "-c", "true", "{items}"], items: ["a"], batch_size: 1, wait: true }],
    ["w2m_run", { command_argv: ["sh", "-c", "true"], write: true, write_scope: ["a"], wait: true }],
  ]
}
