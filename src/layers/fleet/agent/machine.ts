import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdtempSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { arch, homedir, hostname, release, tmpdir } from "node:os"
import { basename, delimiter, dirname, join } from "node:path"
import { programName } from "../../../domain/fleet/agent/programs.ts"
import { withoutSecrets } from "../../../domain/fleet/agent/command.ts"
import type { Platform } from "../../../domain/fleet/wire/device.ts"
import type { Facts } from "../../../domain/fleet/wire/envelope.ts"
import { osName } from "../../../domain/fleet/wire/requirements.ts"
import type { FileSystemCaps } from "../../../services/fleet/agent/AgentMachine.ts"
import { type Env, onWindows, variableName } from "../../findProgram.ts"
import { REPOSITORY_VARIABLE } from "../git/git.ts"
import { realPath } from "./admit.ts"
import { dshHome } from "./identity.ts"

export const defaultName = () =>
  `${{ windows: "win", macos: "mac" }[osName(process.platform)] ?? process.platform}-${hostname()}`.slice(0, 128)

export const platformOf = (env: Env): Platform => {
  const shell = env[variableName(env, onWindows ? "ComSpec" : "SHELL")] ?? null
  return {
    os: osName(process.platform),
    os_version: release(),
    arch: arch(),
    shell: shell && basename(shell),
    shell_version: null,
    shell_path: shell,
  }
}

/** Lays variables over an environment. On Windows, `path` replaces `Path`. */
export const withVariables = (env: Env, variables: Env): Env => ({
  ...env,
  ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [variableName(env, name), value])),
})

/** What commands get. The agent's own Node and the runtimes that DSH brings come last in PATH. */
export const commandEnvironment = (env: Env, passEnv: ReadonlyArray<string>): Env => {
  const bundled = env.DSH_RUNTIME_DEPS || join(dshHome(env), "dsh-runtimes", "dsh-primary-runtime", "dependencies")
  const fallbacks = [
    ...(programName(process.execPath) === "node" ? [dirname(process.execPath)] : []),
    ...["", "bin", "node", "node/bin", "python", "python/bin"]
      .map((folder) => join(bundled, folder))
      .filter((folder) => existsSync(folder)),
  ]
  const path = variableName(env, "PATH")
  const inherited = Object.entries(withoutSecrets(env, passEnv)).filter(([name]) => !REPOSITORY_VARIABLE.test(name))
  const ci = variableName(env, "CI")
  return {
    ...Object.fromEntries(inherited),
    // Nobody is there to answer, so runners must not watch, prompt or write the snapshots that they lack.
    [ci]: env[ci] ?? "true",
    [path]: [...new Set([...(env[path]?.split(delimiter) ?? []), ...fallbacks])].join(delimiter),
  }
}

const holds = (attempt: () => void, check = () => true) => {
  try {
    attempt()
    return check()
  } catch {
    return false
  }
}

export const isWritable = (folder: string) => holds(() => accessSync(folder, constants.W_OK))

export const probeFileSystem = (folder: string): FileSystemCaps => {
  const probe = mkdtempSync(join(folder, "probe-"))
  const file = join(probe, "file")
  writeFileSync(file, "")
  const caps = {
    case_sensitive_fs: !existsSync(join(probe, "FILE")),
    symlinks: holds(
      () => symlinkSync("file", join(probe, "link")),
      () => existsSync(join(probe, "link")),
    ),
    exec_bit: holds(
      () => chmodSync(file, 0o755),
      () => (statSync(file).mode & 0o100) !== 0,
    ),
  }
  rmSync(probe, { recursive: true, force: true, maxRetries: 5 })
  return caps
}

const spellings = (...folders: ReadonlyArray<string>) => [
  ...new Set(folders.flatMap((folder) => [folder, realPath(folder) ?? folder])),
]

export const factsOf = (project: string): Facts => ({
  project_root: spellings(project),
  home: spellings(homedir()),
  temp: spellings(tmpdir()),
  utc_offset_min: 0 - new Date().getTimezoneOffset(),
})
