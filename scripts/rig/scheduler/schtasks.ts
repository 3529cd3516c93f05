// What schtasks.exe does with its arguments. Triggers never fire: a task runs on /Run only.
import type { ChildProcess } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { win32 } from "node:path"
import { user } from "../components.ts"
import { holds } from "../conditions.ts"
import { toHostPath } from "../paths.ts"
import { recordCall } from "./history.ts"
import { readTaskXml, Refusal, type TaskDefinition } from "./taskXml.ts"

export type StartAction = (commandLine: string, folder: string, inSession0: boolean) => ChildProcess

interface Task extends TaskDefinition {
  readonly name: string
  readonly xml?: string
  readonly running: Set<ChildProcess>
  lastResult: number
}

const results = { running: 0x41301, neverRan: 0x41303, notLoggedOn: 0x800704dd | 0, failed: 1 }
const notFound = "The system cannot find the file specified."

/** A trailing `=` marks an option that takes a value. */
const verbOptions: Record<string, ReadonlyArray<string>> = {
  create: ["tn=", "xml=", "tr=", "sc=", "st=", "sd=", "ru=", "rl=", "it", "f"],
  run: ["tn=", "i"],
  end: ["tn="],
  delete: ["tn=", "f"],
  query: ["tn=", "fo=", "v", "nh", "xml"],
}

const invalid = (argument: string) => new Refusal(`Invalid argument/option - '${argument}'.`)
const optionName = (argument: string) => /^[/-](\w+)$/.exec(argument)?.[1]?.toLowerCase() ?? ""

const parseArguments = ([first = "/Query", ...rest]: ReadonlyArray<string>) => {
  const verb = optionName(first)
  const allowed = verbOptions[verb]
  if (!allowed) throw invalid(first)
  const options: Record<string, string> = {}
  for (let argument; (argument = rest.shift()) !== undefined;) {
    const name = optionName(argument)
    const value = allowed.includes(name) ? "" : allowed.includes(`${name}=`) ? rest.shift() : undefined
    if (value === undefined) throw invalid(argument)
    options[name] = value
  }
  if (verb !== "query" && !options.tn) throw new Refusal("Invalid syntax. Mandatory option '/tn' is missing.")
  return { verb, options }
}

const fromXmlFile = (path: string) => {
  if (!existsSync(path)) throw new Refusal(notFound)
  const bytes = readFileSync(path)
  return { ...readTaskXml(bytes), xml: bytes.toString("utf16le", 2) }
}

const fromOptions = ({ it, ru, sc, tr }: Record<string, string>): TaskDefinition => {
  if (!tr || !sc) throw new Refusal(`Invalid syntax. Mandatory option '${tr ? "/sc" : "/tr"}' is missing.`)
  if (tr.length > 261) throw new Refusal("Value for '/TR' option cannot be more than 261 character(s).")
  const [, command = "", rest = ""] = /^("[^"]*"|\S*)\s*(.*)$/s.exec(tr) ?? []
  const logonType = ru === undefined || it !== undefined ? "InteractiveToken" : "Password"
  const defaults = { workingDirectory: undefined, instancesPolicy: "IgnoreNew", canRunOnDemand: true }
  return { command, arguments: rest, userId: ru, logonType, ...defaults }
}

/** Wine's one account, by SID or by name. As on Windows, `WORKGROUP\name` does not resolve. */
const knownAccount = new RegExp(String.raw`^(S-1-5-21-0-0-0-1000|((?!WORKGROUP\\)[^\\]+\\)?${user})$`, "i")

const say = (english: string, german: string) => (holds("german") ? german : english)

const describe = ({ lastResult, name, running }: Task, { fo = "", nh, v }: Record<string, string>) => {
  const fields = [
    [say("TaskName", "Aufgabenname"), `\\${name}`],
    [say("Next Run Time", "Nächste Laufzeit"), say("N/A", "Nicht zutreffend")],
    ["Status", running.size > 0 ? say("Running", "Wird ausgeführt") : say("Ready", "Bereit")],
    ...(v === undefined ? [] : [[say("Last Result", "Letztes Ergebnis"), `${lastResult}`]]),
  ]
  if (fo.toUpperCase() !== "CSV") return fields.map(([label, value]) => `${label}: ${value}`).join("\n")
  return (nh === undefined ? [0, 1] : [1]).map((row) => fields.map((field) => `"${field[row]}"`).join(",")).join("\n")
}

export const makeSchtasks = (startAction: StartAction) => {
  const tasks = new Map<string, Task>()
  const keyOf = (name: string) => name.replace(/^\\/, "").toLowerCase()

  const create = (options: Record<string, string>, workingFolder: string) => {
    const name = options.tn!.replace(/^\\/, "")
    if (holds("tasksDenied")) throw new Refusal(say("Access is denied.", "Zugriff verweigert"))
    if (/[<>:"/|?*]/.test(name) || name.length > 238) throw new Refusal("The parameter is incorrect.")
    if (tasks.has(keyOf(name)) && options.f === undefined)
      throw new Refusal("Cannot create a file when that file already exists.")
    const definition = options.xml
      ? fromXmlFile(toHostPath(win32.resolve(workingFolder, options.xml)))
      : fromOptions(options)
    if (!knownAccount.test(definition.userId ?? user))
      throw new Refusal("No mapping between account names and security IDs was done.")
    const running = tasks.get(keyOf(name))?.running ?? new Set()
    tasks.set(keyOf(name), { ...definition, name, running, lastResult: results.neverRan })
  }

  const end = (task: Task) => task.running.forEach((action) => action.kill("SIGKILL"))

  const run = (task: Task) => {
    if (!task.canRunOnDemand)
      throw new Refusal(`The scheduled task "${task.name}" could not run because it is disabled.`)
    const interactive = task.logonType.startsWith("InteractiveToken")
    if (interactive && holds("nobodyLoggedOn")) return (task.lastResult = results.notLoggedOn)
    if (task.running.size > 0 && task.instancesPolicy === "IgnoreNew") return undefined
    if (task.instancesPolicy === "StopExisting") end(task)
    // Wine's conhost.exe takes no command, so the command that it would host is started directly.
    const hosted = /conhost(\.exe)?"?$/i.test(task.command)
      ? /^--headless\s+(.*)$/s.exec(task.arguments)?.[1]
      : undefined
    if (hosted && holds("brokenConhost")) return (task.lastResult = results.failed)
    const commandLine = hosted ?? `"${task.command.replaceAll('"', "")}" ${task.arguments}`
    const action = startAction(commandLine, task.workingDirectory ?? "C:\\windows\\system32", !interactive)
    task.running.add(action)
    action.on("exit", (code) => {
      task.running.delete(action)
      task.lastResult = hosted ? 0 : (code ?? results.failed)
    })
    return (task.lastResult = results.running)
  }

  const perform = (args: ReadonlyArray<string>, workingFolder: string) => {
    const { options, verb } = parseArguments(args)
    if (options.tn === undefined)
      return { output: [...tasks.values()].map((task) => describe(task, options)).join("\n") }
    if (verb === "create") create(options, workingFolder)
    const task = tasks.get(keyOf(options.tn))
    if (!task) throw new Refusal(say(notFound, "Das System kann die angegebene Datei nicht finden."))
    if (verb === "query") return { output: options.xml === undefined ? describe(task, options) : (task.xml ?? "") }
    if (verb === "run") run(task)
    if (verb === "end") end(task)
    if (verb === "delete") {
      if (options.f === undefined) throw new Refusal("Without /F the real schtasks waits for an answer here.")
      tasks.delete(keyOf(options.tn))
    }
    const output = say(`SUCCESS: ${verb} "${task.name}".`, `ERFOLGREICH: "${task.name}" wurde ausgeführt.`)
    return { output, ...(verb === "create" && task.xml ? { xml: task.xml } : {}) }
  }

  const attempt = (args: ReadonlyArray<string>, workingFolder: string) => {
    try {
      return { exitCode: 0, ...perform(args, workingFolder) }
    } catch (error) {
      return { exitCode: 1, output: `${say("ERROR", "FEHLER")}: ${(error as Error).message}` }
    }
  }

  return (args: ReadonlyArray<string>, workingFolder: string) => {
    const reply = attempt(args, workingFolder)
    recordCall({ args, ...reply, tasks: [...tasks.values()].map((task) => task.name) })
    return reply
  }
}
