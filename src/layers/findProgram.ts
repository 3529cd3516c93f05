import { accessSync, constants, lstatSync } from "node:fs"
import { basename, delimiter, extname, isAbsolute, join, resolve } from "node:path"
import type { Settings } from "../services/Settings.ts"
import { isFile } from "./isFile.ts"

export type Env = Settings["Service"]["env"]

export const onWindows = process.platform === "win32"

/** Windows ignores the case of variable names, and a copy of `process.env` does not. */
export const variableName = (env: Env, name: string): string =>
  (onWindows ? Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase()) : undefined) ?? name

const WINDOWS_EXTENSIONS = [".com", ".exe", ".bat", ".cmd"]

const isProgram = (file: string) => {
  try {
    accessSync(file, constants.X_OK)
    return isFile(file)
  } catch {
    return false
  }
}

/** How Store apps such as Python, PowerShell and winget get onto PATH. They run, but Node's `stat` and `realpath` fail. */
const isAppAlias = (file: string) =>
  /[\\/]Microsoft[\\/]WindowsApps[\\/][^\\/]+\.exe$/i.test(file) &&
  lstatSync(file, { throwIfNoEntry: false }) !== undefined

export const isBareName = (program: string) => basename(program) === program

/**
 * The file that a program name stands for. Probing, the allow-list and spawning all use this, so they cannot disagree.
 * A bare name is looked up only in PATH's absolute folders: a file in the project never stands in for `node`.
 */
export const findProgram = (program: string, cwd: string, env: Env): string | undefined => {
  const folders = (env[variableName(env, "PATH")] ?? "")
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
  const stems = isBareName(program)
    ? folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, program))
    : [resolve(cwd, program)]
  const extensions =
    onWindows && !WINDOWS_EXTENSIONS.includes(extname(program).toLowerCase()) ? WINDOWS_EXTENSIONS : [""]
  const candidates = stems.flatMap((stem) => extensions.map((extension) => stem + extension))
  // An alias comes last, because Windows ships one for Python that only advertises it.
  return candidates.find(isProgram) ?? candidates.find(isAppAlias)
}

/**
 * A program that Farhand runs for its own needs, such as git. `npx` and `npm run` put the project's `node_modules/.bin`
 * on PATH, where any dependency could supply one of that name, so such folders are passed over.
 */
export const findOwnProgram = (program: string, env: Env): string | undefined => {
  const path = variableName(env, "PATH")
  const folders = (env[path] ?? "").split(delimiter).filter((folder) => !/node_modules[\\/]\.bin[\\/"]*$/i.test(folder))
  return findProgram(program, ".", { [path]: folders.join(delimiter) })
}

/** A program of Windows itself, by its full path: a bare name would be looked for in the current folder first. */
export const systemProgram = (name: string) => join(process.env.SystemRoot ?? "C:\\Windows", "System32", name)

export const powershellCommand = (script: string): [program: string, ...args: Array<string>] => [
  systemProgram("WindowsPowerShell\\v1.0\\powershell.exe"),
  "-NoProfile",
  "-NonInteractive",
  "-EncodedCommand",
  Buffer.from(script, "utf16le").toString("base64"),
]
