import { basename, delimiter, isAbsolute, join } from "node:path"
import * as Result from "effect/Result"
import { ViminaNotFound } from "../../../domain/vimina/errors.ts"
import type { Env } from "../../findProgram.ts"
import { isFile } from "../../isFile.ts"

/** Windows spells these names in any case. */
const variable = (env: Env, name: string) => Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1] ?? ""

const unquoted = (path: string) => path.trim().replace(/^"(.*)"$/, "$1")

/** The absolute path of Vimina.exe. The working directory is never searched: a project could put any program there. */
export const findVimina = (exePath: string | undefined, env: Env): Result.Result<string, ViminaNotFound> => {
  const notFound = (detail: string) => Result.fail(new ViminaNotFound({ detail }))
  const configured = unquoted(exePath ?? "")
  // `Vimina.exe` was dsh-vimina's default, and must not hide the variable.
  const fromEnv = configured === "" || /^vimina\.exe$/i.test(configured) ? unquoted(env.VIMINA_EXE ?? "") : ""
  const [setting, name] = fromEnv ? ["VIMINA_EXE", fromEnv] : ["vimina.exePath", configured || "Vimina.exe"]
  if (isAbsolute(name))
    return isFile(name) ? Result.succeed(name) : notFound(`${setting} names ${name}, which is not a file`)
  if (basename(name) !== name) return notFound(`${setting} names ${name}, which is a relative path`)

  const folders = [
    join(variable(env, "LOCALAPPDATA"), "Programs", "Vimina"),
    join(variable(env, "PROGRAMFILES"), "Vimina"),
    join(variable(env, "PROGRAMFILES(X86)"), "Vimina"),
    ...variable(env, "PATH").split(delimiter).map(unquoted),
  ]
  const found = folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isFile)
  const platform = process.platform === "win32" ? "" : ", and Vimina runs only on Windows"
  return found
    ? Result.succeed(found)
    : notFound(`${name} is neither in the usual install folders nor on PATH${platform}`)
}

const passedOn = new RegExp(
  "^(?:VIMINA_.*|DOTNET_.*|PATH|PATHEXT|SYSTEM(?:ROOT|DRIVE)|WINDIR|COMSPEC|TE?MP|TMPDIR|HOME(?:DRIVE|PATH)?|USER(?:NAME|DOMAIN|PROFILE)|" +
    "(?:LOCAL)?APPDATA|(?:COMMON)?PROGRAM(?:FILES|W6432|DATA).*|ALLUSERSPROFILE|PUBLIC|COMPUTERNAME|SESSIONNAME|OS|PROCESSOR_.*|LANG|WSL_INTEROP)$",
  "i",
)

/** What a Windows program needs to run, and none of the harness's keys. Without a token, Vimina's HTTP port would be open to anyone. */
export const childEnvironment = (env: Env): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => passedOn.test(name))),
  VIMINA_API_TOKEN: env.VIMINA_API_TOKEN || crypto.randomUUID(),
})
