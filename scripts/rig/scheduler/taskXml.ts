// Reads a task definition as strictly as Task Scheduler's schema does, for the parts that an on-demand task can use.
import * as Xml from "effect/encoding/Xml"

/** What schtasks prints after "ERROR:". */
export class Refusal extends Error {}

export interface TaskDefinition {
  readonly command: string
  readonly arguments: string
  readonly workingDirectory: string | undefined
  readonly userId: string | undefined
  readonly logonType: string
  readonly instancesPolicy: string
  readonly canRunOnDemand: boolean
}

type Rule = RegExp | "anything" | { readonly [element: string]: Rule }

const boolean = /^(true|false|0|1)$/
const duration = /^P(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+S)?)?$/
const anyText = /^/
const path = /^.{1,260}$/s
const each = (names: string, rule: Rule) => Object.fromEntries(names.split(" ").map((name) => [name, rule]))

const schema: Rule = {
  RegistrationInfo: each("URI SecurityDescriptor Source Date Author Version Description Documentation", anyText),
  Triggers: each(
    "BootTrigger RegistrationTrigger IdleTrigger TimeTrigger EventTrigger LogonTrigger CalendarTrigger",
    "anything",
  ),
  Principals: {
    Principal: {
      ...each("UserId GroupId DisplayName", /./),
      LogonType: /^(S4U|Password|InteractiveToken|InteractiveTokenOrPassword)$/,
      RunLevel: /^(LeastPrivilege|HighestAvailable)$/,
    },
  },
  Settings: {
    ...each("AllowStartOnDemand DisallowStartIfOnBatteries StopIfGoingOnBatteries AllowHardTerminate", boolean),
    ...each("StartWhenAvailable RunOnlyIfNetworkAvailable WakeToRun Enabled Hidden RunOnlyIfIdle", boolean),
    ...each("ExecutionTimeLimit DeleteExpiredTaskAfter", duration),
    MultipleInstancesPolicy: /^(Parallel|Queue|IgnoreNew|StopExisting)$/,
    Priority: /^(\d|10)$/,
    RestartOnFailure: { Interval: duration, Count: /^[1-9]\d{0,2}$/ },
    IdleSettings: { ...each("Duration WaitTimeout", duration), ...each("StopOnIdleEnd RestartOnIdle", boolean) },
  },
  Actions: { Exec: { Command: path, Arguments: anyText, WorkingDirectory: path } },
}

const elementsOf = (parent: Xml.Element | undefined) =>
  parent?.children.filter((node) => typeof node !== "string") ?? []

const find = (root: Xml.Element, names: string) =>
  names
    .split("/")
    .reduce<Xml.Element | undefined>((parent, name) => elementsOf(parent).find((node) => node.name === name), root)

const badValue = (where: string) =>
  new Refusal(`The task XML contains a value which is incorrectly formatted or out of range.\n${where}`)

const check = (element: Xml.Element, rule: Rule | undefined): void => {
  if (rule === "anything") return
  if (rule === undefined) throw new Refusal(`The task XML contains an unexpected node.\n${element.name}:`)
  if (rule instanceof RegExp) {
    for (const child of elementsOf(element)) check(child, undefined)
    if (!rule.test(Xml.text(element))) throw badValue(`${element.name}:${Xml.text(element)}`)
    return
  }
  const seen = new Set<string>()
  for (const child of elementsOf(element)) {
    if (seen.has(child.name))
      throw new Refusal(`The task XML contains too many nodes of the same type.\n${child.name}:`)
    seen.add(child.name)
    check(child, rule[child.name])
  }
}

export const readTaskXml = (bytes: Buffer): TaskDefinition => {
  const source = bytes.toString("utf16le", 2)
  if (bytes[0] !== 0xff || bytes[1] !== 0xfe || /^<\?xml[^>]*encoding=["'](?!utf-16["'])/i.test(source)) {
    throw new Refusal("The task XML is malformed.\n(1,40)::ERROR: unable to switch the encoding")
  }
  const parsed = Xml.parse(source)
  if (parsed._tag === "Failure") throw new Refusal(`The task XML is malformed.\n${parsed.failure.message}`)
  const task = parsed.success
  if (task.name !== "Task" || task.attributes.xmlns !== "http://schemas.microsoft.com/windows/2004/02/mit/task") {
    throw new Refusal("The task XML contains an element or attribute from an unexpected namespace.")
  }
  check(task, schema)
  const context = find(task, "Actions")?.attributes.Context
  if (context !== undefined && context !== find(task, "Principals/Principal")?.attributes.id)
    throw badValue(`Context:${context}`)

  const value = (names: string) => {
    const element = find(task, names)
    return element && Xml.text(element)
  }
  const command = value("Actions/Exec/Command")
  if (!command) throw new Refusal("The task XML is missing a required element or attribute.\nCommand:")
  return {
    command,
    arguments: value("Actions/Exec/Arguments") ?? "",
    workingDirectory: value("Actions/Exec/WorkingDirectory"),
    userId: value("Principals/Principal/UserId"),
    logonType: value("Principals/Principal/LogonType") ?? "InteractiveToken",
    instancesPolicy: value("Settings/MultipleInstancesPolicy") ?? "IgnoreNew",
    canRunOnDemand: !["Enabled", "AllowStartOnDemand"].some((name) => /false|0/.test(value(`Settings/${name}`) ?? "")),
  }
}
