/** The fake's files, programs and scripts. */
import { win32 } from "node:path"
import * as E from "../../../domain/desktop/errors.ts"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { FakeMachine } from "./FakeMachine.ts"
import { snapshotOf } from "./reading.ts"
import { infoOf, requireUnlocked } from "./windows.ts"

const PROFILE = "C:\\Users\\test"

const fullPath = (path: string) => win32.resolve(PROFILE, path)
const missing = (path: string) => new E.NotFound({ reason: "file", detail: path })

const filesUnder = (machine: FakeMachine, folder: string) =>
  [...machine.files].filter(([path]) => path.startsWith(win32.join(folder, "\\")))

const isFolder = (machine: FakeMachine, path: string) => path === PROFILE || filesUnder(machine, path).length > 0

const filePath = (machine: FakeMachine, given: string) => {
  const path = fullPath(given)
  if (isFolder(machine, path)) throw new E.Unsupported({ detail: `${path} is a folder.` })
  return path
}

export const fileRead = (machine: FakeMachine, { path: given, maxBytes }: OpParams<"fileRead">) => {
  const path = filePath(machine, given)
  const bytes = machine.files.get(path)
  if (bytes === undefined) throw missing(path)
  if (bytes.length > maxBytes) throw new E.FileTooLarge({ path, sizeBytes: bytes.length, maxBytes })
  return { result: { path }, bytes }
}

export const fileWrite = (machine: FakeMachine, params: OpParams<"fileWrite">, bytes: Uint8Array) => {
  const path = filePath(machine, params.path)
  if (!params.createDirectories && !isFolder(machine, win32.dirname(path))) throw missing(win32.dirname(path))
  machine.files.set(path, Uint8Array.from(bytes))
  return { path, bytesWritten: bytes.length }
}

export const fileDelete = (machine: FakeMachine, { path }: OpParams<"fileDelete">) => {
  if (!machine.files.delete(filePath(machine, path))) throw missing(path)
  return {}
}

export const fileList = (machine: FakeMachine, params: OpParams<"fileList">): OpResult<"fileList"> => {
  const path = fullPath(params.path)
  if (!isFolder(machine, path)) throw missing(path)
  const entries = new Map(
    filesUnder(machine, path).map(([file, bytes]) => {
      const [name = "", ...deeper] = win32.relative(path, file).split("\\")
      const kind = deeper.length > 0 ? "directory" : "file"
      return [
        name,
        { name, kind, sizeBytes: kind === "file" ? bytes.length : 0, modifiedAt: new Date(0).toISOString() },
      ] as const
    }),
  )
  return {
    path,
    entries: [...entries.values()].slice(0, params.maxEntries),
    truncated: entries.size > params.maxEntries,
  }
}

export const launch = (machine: FakeMachine, { name, args = [], list }: OpParams<"launch">): OpResult<"launch"> => {
  requireUnlocked(machine)
  const start = machine.apps.get(name.toLowerCase())
  if (start === undefined) throw new E.NotFound({ reason: "app", detail: `"${name}"` })
  const window = machine.open(start(args))
  return {
    processId: window.processId,
    executablePath: window.executablePath,
    window: infoOf(machine, window),
    reused: false,
    ...(list && { snapshot: snapshotOf(machine, window, list) }),
  }
}

export const processes = (machine: FakeMachine) =>
  machine.windows
    .filter(({ owner }) => owner === undefined)
    .map(({ processId, executablePath, title }) => ({
      pid: processId,
      name: win32.parse(executablePath).name,
      executablePath,
      mainWindowTitle: title,
    }))

export const kill = (machine: FakeMachine, { pid, name, force }: OpParams<"kill">): OpResult<"kill"> => {
  const wanted = name?.toLowerCase().replace(/\.exe$/, "")
  const pids = processes(machine)
    .filter((found) => found.pid === pid || found.name.toLowerCase() === wanted)
    .map((found) => found.pid)
  if (pids.length === 0) throw new E.NotFound({ reason: "process", detail: String(name ?? pid) })
  const failed = machine.windows
    .filter((window) => pids.includes(window.processId) && (window.elevated || (window.hung && !force)))
    .map((window) => ({ pid: window.processId, reason: window.elevated ? "access is denied" : "it did not close" }))
  const killedPids = pids.filter((candidate) => failed.every((failure) => failure.pid !== candidate))
  machine.windows = machine.windows.filter(({ processId }) => !killedPids.includes(processId))
  return { killedPids, failed }
}

export const powershell = (
  machine: FakeMachine,
  { script, maxOutputLength }: OpParams<"powershell">,
): OpResult<"powershell"> => {
  const { stdout = "", stderr = "", exitCode = 0, timedOut = false } = machine.runScript(script)
  return {
    exitCode: timedOut ? null : exitCode,
    stdout: stdout.slice(0, maxOutputLength),
    stderr: stderr.slice(0, maxOutputLength),
    truncated: Math.max(stdout.length, stderr.length) > maxOutputLength,
    timedOut,
  }
}

export const messageBox = (machine: FakeMachine, { title, text }: OpParams<"messageBox">): OpResult<"messageBox"> => {
  const box = machine.open({
    title,
    kind: "dialog",
    controls: [
      { controlType: "Text", name: text },
      { controlType: "Button", name: "OK", onClick: ({ window }) => machine.close(window) },
    ],
  })
  return { window: infoOf(machine, box) }
}
