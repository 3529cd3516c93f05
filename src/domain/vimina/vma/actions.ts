import type { Value } from "./values.ts"

/** The built-ins that work by the names of windows and elements, as recorded scripts do. Vimina's engine has none of them. */
const elementActionParameters = {
  launch: ["name", "args?"],
  useWindow: ["title?", "program?", "timeout?"],
  useDialog: ["title", "timeout?"],
  clickOn: ["element", "name?", "button?", "count?", "modifiers?", "selectionMode?", "real?"],
  fill: ["element", "text", "mode?", "real?"],
  typeText: ["text", "mode?", "real?"],
  secret: ["name"],
  setChecked: ["element", "checked", "real?"],
  pressKey: ["keys", "real?"],
  scrollIn: ["element", "direction", "amount?", "real?"],
  hoverOn: ["element", "real?"],
  dragOnto: ["element", "to", "real?"],
  invokeOn: ["element", "pattern", "value?", "name?"],
  controlWindow: ["action", "width?", "height?"],
  getElement: ["element", "name?"],
  getText: ["element"],
  waitForElement: ["element?", "name?", "value?", "gone?", "timeout?", "fresh?"],
  expectText: ["text", "timeout?", "fresh?"],
  expectClosed: ["title?", "timeout?"],
  fail: ["message"],
  notRecorded: ["what"],
} as const satisfies Record<string, ReadonlyArray<string>>

export const isElementAction = (name: string | undefined): boolean => Object.hasOwn(elementActionParameters, name ?? "")

/** The built-ins that reach outside the script, with their parameters. A `?` marks an optional one. */
export const actionParameters = {
  click: ["x?", "y?", "useBackend?", "useMouse?", "rightClick?", "doubleClick?"],
  rightClick: ["x?", "y?", "useBackend?", "useMouse?"],
  doubleClick: ["x?", "y?", "useBackend?", "useMouse?"],
  clickByTitle: ["title", "x", "y", "useBackend?", "useMouse?", "rightClick?", "doubleClick?", "bringToFront?"],
  clickLabel: ["label"],
  moveTo: ["x", "y"],
  drag: ["x1", "y1", "x2", "y2"],
  scroll: ["delta"],
  getMousePos: [],
  input: ["text"],
  inputSecret: ["name"],
  key: ["key"],
  sendKeys: ["keys"],
  keyDown: ["key"],
  keyUp: ["key"],
  activate: ["title"],
  closeWindow: ["title"],
  minimizeWindow: ["title"],
  maximizeWindow: ["title"],
  restoreWindow: ["title"],
  findWindow: ["title"],
  windowExists: ["title"],
  windowActive: ["title"],
  waitFor: ["title", "timeout?"],
  getWindows: [],
  scan: ["title?", "all?"],
  getLabels: [],
  getControlByTag: ["label"],
  getControlList: [],
  show: [],
  hide: [],
  screenshot: ["filename?", "x?", "y?", "w?", "h?"],
  getScreenSize: [],
  sleep: ["ms"],
  log: ["message?"],
  msg: ["message"],
  beep: ["freq?", "duration?"],
  ...elementActionParameters,
} as const satisfies Record<string, ReadonlyArray<string>>

export type ActionName = keyof typeof actionParameters

/** These need no machine. */
const local: ReadonlyArray<ActionName> = ["log", "sleep", "hide", "fail", "notRecorded"]
/** These send no input and move no window. */
const passive: ReadonlyArray<ActionName> = [
  ...local,
  "getMousePos",
  "findWindow",
  "windowExists",
  "windowActive",
  "waitFor",
  "getWindows",
  "scan",
  "getLabels",
  "getControlByTag",
  "getControlList",
  "show",
  "screenshot",
  "getScreenSize",
  "beep",
  "useWindow",
  "useDialog",
  "getElement",
  "getText",
  "waitForElement",
  "expectText",
  "expectClosed",
]

export const needsMachine = (name: ActionName): boolean => !local.includes(name)
export const needsTurn = (name: ActionName): boolean => !passive.includes(name)

type Required<P> = P extends `${string}?` ? never : P
type Optional<P> = P extends `${infer Name}?` ? Name : never
type ParameterOf<N extends ActionName> = (typeof actionParameters)[N][number]

export type ActionArguments<N extends ActionName> = { readonly [P in Required<ParameterOf<N>>]: Value } & {
  readonly [P in Optional<ParameterOf<N>>]?: Value
}

const aliases: Record<string, ActionName> = {
  clickR: "rightClick",
  dblClick: "doubleClick",
  clickTag: "clickLabel",
  move: "moveTo",
  type: "input",
  keyPress: "key",
  activateWindow: "activate",
  getWindowList: "getWindows",
  scanWindow: "scan",
  getLastScanResult: "getControlList",
}

/** By lower-case name or alias. */
export const actionsByName: ReadonlyMap<string, ActionName> = new Map([
  ...(Object.keys(actionParameters) as Array<ActionName>).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(aliases).map(([alias, name]) => [alias.toLowerCase(), name] as const),
])

/** Variables that built-ins set. */
export const builtInVariables: ReadonlyArray<string> = [
  "_",
  "_return",
  "labels",
  "labelCount",
  "mouseX",
  "mouseY",
  "screenWidth",
  "screenHeight",
  "lastHwnd",
]
