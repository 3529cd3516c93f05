import { randomUUID } from "node:crypto"
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdtempSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { arch, homedir, hostname, release, tmpdir } from "node:os"
import { basename, delimiter, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { programName } from "../../../domain/fleet/agent/allowList.ts"
import { withoutSecrets } from "../../../domain/fleet/agent/command.ts"
import type { Platform } from "../../../domain/fleet/wire/device.ts"
import type { Facts } from "../../../domain/fleet/wire/envelope.ts"
import { osName } from "../../../domain/fleet/wire/requirements.ts"
import { type Env, findProgram, onWindows, variableName } from "../findProgram.ts"
import { REPOSITORY_VARIABLE } from "../git/git.ts"
import { programFile, realPath } from "./admit.ts"
import { dshHome } from "./identity.ts"
import { runCommand } from "./runCommand.ts"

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
  return {
    ...Object.fromEntries(inherited),
    [path]: [...new Set([...(env[path]?.split(delimiter) ?? []), ...fallbacks])].join(delimiter),
  }
}

export interface FileSystemCaps {
  readonly case_sensitive_fs: boolean
  readonly symlinks: boolean
  readonly exec_bit: boolean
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
})

export const USUAL_TOOLS = ["node", "npm", "python", "git"]

/** Asking for a version runs the program, so a run may name only these and what the allow-list has. */
const KNOWN_TOOLS = [
  ...USUAL_TOOLS,
  ..."python3 pnpm yarn bun deno go cargo rustc java dotnet ruby php gcc clang cmake make swift docker".split(" "),
]
const VERSION_ARGUMENT = new Map([
  ["go", "version"],
  ["java", "-version"],
])

/** A tool's version, or null. It is asked again once the program's file has changed. */
export const toolVersions = (env: Env, cwd: string, allow: ReadonlyArray<ReadonlyArray<string>>) => {
  const known = new Map<string, string | null>()
  const ask = Effect.fnUntraced(function* (tool: string) {
    const program = findProgram(tool, cwd, env)
    const file = programFile(program)
    if (program === undefined || file === undefined) return null
    if (tool === "node" && file === realPath(process.execPath)) return process.version
    const key = `${program} ${file} ${lstatSync(file).ctimeMs}`
    if (!known.has(key)) {
      const args = [VERSION_ARGUMENT.get(tool) ?? "--version"]
      const answer = yield* Effect.orElseSucceed(
        runCommand({ program, args, cwd, env, marker: randomUUID(), timeoutMs: 20_000, encoding: "utf-8" }),
        () => undefined,
      )
      const printed = answer?.status === "ok" ? `${answer.stdout_head} ${answer.stderr_head}` : ""
      known.set(key, (tool === "node" ? /v\d+(\.\d+)+/ : /\d+(\.\d+)+|\d+/).exec(printed)?.[0] ?? null)
    }
    return known.get(key) ?? null
  })
  const versionOf = (tool: string) => {
    if (tool === "python") {
      return Effect.flatMap(ask("python"), (version) => (version ? Effect.succeed(version) : ask("python3")))
    }
    return KNOWN_TOOLS.includes(tool) || allow.some(([program]) => program === tool) ? ask(tool) : Effect.succeed(null)
  }
  return (tools: ReadonlyArray<string>): Effect.Effect<Record<string, string | null>> =>
    Effect.all(Object.fromEntries(tools.map((tool) => [tool, versionOf(tool)])), { concurrency: 4 })
}
