// The real DSH CLI, in a home folder of its own.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { rigRoot, run } from "../cache.ts"
import { dshBinFolders } from "./install.ts"
import { type Approve, startMockModel } from "./mockModel.ts"

export interface DshOptions {
  readonly profile?: "headless" | "web"
  /** The plugin's config, written to the profile's patch file as a user would. */
  readonly config?: unknown
  /** Boots DSH without loading the plugin. */
  readonly disabled?: boolean
  /** Mounts the plugin from this file through `--patch`, in place of an installed one. */
  readonly mount?: string
  /** Plays the user. Without it nobody answers, as in the stock headless profile. */
  readonly approve?: Approve
  /** Gives the model image input. */
  readonly vision?: boolean
  /** The id of a conversation to continue. */
  readonly resume?: string
  readonly env?: Record<string, string>
}

const testPlugin = (file: string, config: object) => ({
  insert: [{ id: file, name: fileURLToPath(new URL(file, import.meta.url)), config }],
})

const visionRow = {
  id: "llm-deepseek",
  config: { models: [{ id: "deepseek-v4-flash", inputModalities: ["text", "image"] }] },
}

export const createDshHome = async () => {
  const PATH = [...(await dshBinFolders()), dirname(process.execPath), process.env.PATH].join(delimiter)
  const folder = mkdtempSync(join(tmpdir(), "farhand-dsh-"))
  const workFolder = join(folder, "work")
  // Each start of DSH leaves a folder in the temp folder.
  const TMPDIR = join(folder, "tmp")
  for (const made of [workFolder, TMPDIR]) mkdirSync(made)
  const baseEnv = { PATH, TMPDIR, DSH_HOME: folder, DSH_TELEMETRY_DISABLED: "1" }
  const profileFile = (profile: string, name: string) => join(folder, "profiles", profile, name)

  const addPlugin = (spec: string, profile = "headless") => {
    // `npm run -s` would silence pnpm too, errors included.
    const pnpm = { npm_config_loglevel: "info", npm_config_store_dir: join(rigRoot, "pnpm-store") }
    const env = { ...process.env, ...baseEnv, ...pnpm }
    run("dsh", ["plugin", "--profile", profile, "add", spec], { cwd: workFolder, env })
  }

  const start = async ({
    approve,
    config = {},
    disabled,
    env,
    mount,
    profile = "headless",
    resume,
    vision,
  }: DshOptions = {}) => {
    const output = { stdout: "", stderr: "" }
    const model = await startMockModel(approve, () =>
      dsh.exitCode === null && dsh.signalCode === null
        ? undefined
        : `DSH ended early:\n${output.stdout}${output.stderr}`,
    )
    /** DSH watches this file, and reloads the plugin when it changes. */
    const setConfig = (config: unknown) =>
      writeFileSync(profileFile(profile, "cordis.patch.yml"), JSON.stringify([{ id: "farhand", config, disabled }]))
    if (!mount) setConfig(config)
    const patch = join(folder, "test.patch.yml")
    writeFileSync(
      patch,
      JSON.stringify([
        ...(mount ? [{ insert: [{ id: "farhand", name: mount, config }] }] : []),
        ...(approve ? [testPlugin("approvalPlugin.mjs", { url: model.url })] : []),
        ...(vision ? [visionRow] : []),
        ...(resume
          ? [{ id: "headless-runner", disabled: true }, testPlugin("resumePlugin.mjs", { sessionId: resume })]
          : []),
      ]),
    )

    const task = profile === "web" ? ["--no-open", "--port", "0"] : ["Do the task."]
    const urls = { DEEPSEEK_BASE_URL: model.url, DEEPSEEK_SEARCH_BASE_URL: model.url }
    // Nothing else is inherited: the developer's own SSH target, keys and agent must stay out of reach.
    const dsh = spawn("dsh", ["--profile", profile, "--patch", patch, ...task], {
      cwd: workFolder,
      env: { ...baseEnv, ...urls, HOME: folder, DEEPSEEK_API_KEY: "unused", ...env },
      stdio: ["ignore", "pipe", "pipe"],
    })
    for (const name of ["stdout", "stderr"] as const)
      dsh[name].setEncoding("utf8").on("data", (text) => (output[name] += text))
    const ended = once(dsh, "close").then(([exitCode]) => {
      model.close()
      return { exitCode: exitCode as number | null, ...output }
    })
    const signal = (name: NodeJS.Signals) => (dsh.kill(name), ended)
    return {
      ...model,
      output,
      setConfig,
      /** Ends the turn with a last message, and waits for DSH to exit. */
      finish: (message = "Done.") => model.say(message).then(() => ended),
      /** Presses Ctrl+C. */
      interrupt: () => signal("SIGINT"),
      [Symbol.asyncDispose]: async () => void (await signal("SIGKILL")),
    }
  }

  const remove = () => rmSync(folder, { recursive: true, force: true })
  return { folder, workFolder, profileFile, addPlugin, start, remove, [Symbol.dispose]: remove }
}
