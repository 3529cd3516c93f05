// The parts that every checkout shares. Each is built on first use, in a folder named after its recipe.
import { spawn, spawnSync, type SpawnSyncOptions } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { cacheRoot } from "../lib/paths.mjs"

export const rigRoot: string = join(cacheRoot, "rig")

/** This machine lacks something that the rig needs. */
export class RigUnavailable extends Error {}

export const shortHash = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 10)

export const isInstalled = (program: string) => !spawnSync(program, ["--version"]).error

/**
 * Runs a program to its end and returns its output. A failure carries the end of that output.
 * The program dies with this process, so that a killed build does not go on beside the next one.
 */
export const run = (program: string, args: ReadonlyArray<string>, options: SpawnSyncOptions = {}) => {
  const result = spawnSync("setpriv", ["--pdeathsig=KILL", program, ...args], {
    maxBuffer: 1 << 28,
    ...options,
    encoding: "utf8",
  })
  if (result.status === 0) return result.stdout
  const detail = result.error?.message ?? `${result.stdout ?? ""}${result.stderr ?? ""}`.slice(-3000)
  throw new Error(`${program} ${args.join(" ")} failed:\n${detail}`)
}

/** The kernel drops the lock with its holder, so a killed build blocks nobody. */
export const withLock = async <A>(name: string, work: () => A | Promise<A>): Promise<A> => {
  if (process.platform !== "linux") throw new RigUnavailable("The rig's components are for Linux only.")
  mkdirSync(rigRoot, { recursive: true })
  const lock = openSync(join(rigRoot, `${name}.lock`), "w")
  try {
    // Not `run`: the holder may be this very process, which must be able to go on.
    await once(spawn("flock", ["3"], { stdio: ["ignore", "ignore", "inherit", lock] }), "exit")
    return await work()
  } finally {
    closeSync(lock)
  }
}

interface Component {
  readonly name: string
  /** What the user is told is being installed. */
  readonly what: string
  /** Everything that the result depends on. */
  readonly recipe: unknown
  readonly build: (folder: string) => unknown
}

/** The component's folder. A build that was interrupted has left no `.ready` mark and starts again. */
export const component = async ({ build, name, recipe, what }: Component) => {
  const id = `${name}-${shortHash(JSON.stringify(recipe))}`
  const folder = join(rigRoot, id)
  const mark = `${folder}.ready`
  if (existsSync(mark)) return folder
  return withLock(id, async () => {
    if (existsSync(mark)) return folder
    console.error(`Installing ${what} into ${folder}.`)
    rmSync(folder, { recursive: true, force: true })
    await build(folder)
    writeFileSync(mark, "")
    return folder
  })
}

export const condaComponent = (name: string, what: string, specs: ReadonlyArray<string>) =>
  component({
    name,
    what: `${what} from conda-forge`,
    recipe: specs,
    build: (folder) => {
      if (!isInstalled("micromamba")) {
        throw new RigUnavailable(`${what} comes from conda-forge. Install micromamba and run this command again.`)
      }
      run("micromamba", ["create", "--yes", "--prefix", folder, "--override-channels", "-c", "conda-forge", ...specs])
    },
  })

export const installOnHost = (debianPackage: string) =>
  withLock("apt", () => {
    if (isInstalled(debianPackage)) return
    if (process.getuid?.() !== 0 || !isInstalled("apt-get")) {
      throw new RigUnavailable(`${debianPackage} is not on PATH. Install it and run this command again.`)
    }
    console.error(`Installing the package ${debianPackage} on this machine with apt-get.`)
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" }
    run("apt-get", ["update"], { env })
    run("apt-get", ["install", "--yes", "--no-install-recommends", debianPackage], { env })
  })
