// Sample apps, and what they say they received: a witness that does not depend on the product.
import { randomUUID } from "node:crypto"
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { windowsProgram } from "../components.ts"
import { spawnWindows } from "../guest.ts"
import { driveC, toWindowsPath } from "../paths.ts"
import { waitFor } from "../waitFor.ts"

export interface SampleEvent {
  /** click, change, mouse, keyDown, keyUp, char, contextMenu, expand, collapse, dialogOk, dialogCancel or closed. */
  readonly event: string
  readonly control: string
  readonly [detail: string]: unknown
}

export interface SampleState {
  readonly pid: number
  readonly windowId: number
  readonly foreground: boolean
  readonly focus: string
  readonly cursor: { readonly x: number; readonly y: number }
  /** By control name; `window` is the title. */
  readonly values: Record<string, unknown>
  /** In screen pixels. */
  readonly rects: Record<
    string,
    { readonly x: number; readonly y: number; readonly width: number; readonly height: number }
  >
}

export interface SampleOptions {
  /** The default is unique. */
  readonly title?: string
  readonly x?: number
  readonly y?: number
  readonly env?: Record<string, string>
}

const appsFolder = join(driveC, "rig/apps")

/** Puts the Win32 sample on drive C: under any file name, and returns its Windows path. */
export const installSample = async (exeName = "sample.exe") => {
  const built = await windowsProgram("sample", "samples/sample.c", "-mwindows -lcomctl32")
  const installed = join(appsFolder, exeName)
  if (!existsSync(installed)) copyFileSync(built, installed)
  return toWindowsPath(installed)
}

/** A log to give a sample as its first argument, and the means to read it. */
export const sampleWitness = () => {
  const log = join(appsFolder, `${randomUUID()}.jsonl`)
  writeFileSync(log, "")
  const entries = (): Array<SampleEvent> =>
    readFileSync(log, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  const states = () => entries().filter((entry) => entry.event === "state")
  const events = (kind?: string) => entries().filter(({ event }) => (kind ? event === kind : event !== "state"))
  const state = async () => {
    const known = states().length
    writeFileSync(`${log}.ask`, "")
    return (await waitFor("the sample to report its state", () => states()[known])) as unknown as SampleState
  }
  return {
    logPath: toWindowsPath(log),
    /** What the app has received so far. Await `state()` first to be sure that nothing is still queued. */
    events,
    /** Names of the buttons and menu items that were pressed, in order. */
    clicks: () => events("click").map((entry) => entry.control),
    waitForEvent: (expected: Partial<SampleEvent>) =>
      waitFor(
        `the sample to log ${JSON.stringify(expected)}`,
        () => events().find((entry) => Object.entries(expected).every(([key, value]) => entry[key] === value)),
        30_000,
      ),
    /** The app's own view of its controls, taken after it has handled every message already queued. */
    state,
    /** Runs PowerShell on the thread of the WPF or grid sample, to change it behind the product's back. */
    run: async (script: string) => {
      const known = events("error").length
      writeFileSync(`${log}.run`, script)
      const after = await state()
      const error = events("error")[known]
      if (error) throw new Error(`The sample's script failed: ${error.message}`)
      return after
    },
    /** Ends the hang that the Hang button began. */
    resume: () => writeFileSync(`${log}.resume`, ""),
  }
}

export const launch = async (
  program: ReadonlyArray<string>,
  options: SampleOptions,
  extra: ReadonlyArray<string> = [],
) => {
  const { title = `Farhand sample ${randomUUID().slice(0, 8)}`, x = 100, y = 100 } = options
  const witness = sampleWitness()
  const app = spawnWindows([...program, witness.logPath, title, `${x}`, `${y}`, ...extra], {
    stdio: "ignore",
    ...(options.env && { env: options.env }),
  })
  const ended = app.exited.then((code) => Promise.reject(new Error(`${program.at(-1)} ended with code ${code}.`)))
  const { pid, rects, windowId } = await Promise.race([witness.state(), ended])
  return { ...witness, title, pid, windowId, rects, close: app.stop, [Symbol.asyncDispose]: app.stop }
}

/** Opens the Win32 sample. With `buttons`, the window holds that many buttons and nothing else. */
export const launchSample = async (
  options: SampleOptions & { readonly buttons?: number; readonly exeName?: string } = {},
) => launch([await installSample(options.exeName)], options, [`${options.buttons ?? 0}`])

const powerShell = (script: string) => {
  const path = toWindowsPath(fileURLToPath(new URL(script, import.meta.url)))
  return ["powershell.exe", "-NoProfile", "-STA", "-ExecutionPolicy", "Bypass", "-File", path]
}

export const launchWinFormsSample = (options: SampleOptions = {}) => launch(powerShell("winforms.ps1"), options)

/** Opens a WPF order form, or else the file `xaml`, with the code in the `.ps1` of the same name if there is one. */
export const launchWpfSample = (options: SampleOptions & { readonly xaml?: string } = {}) =>
  launch(powerShell("wpf.ps1"), options, options.xaml ? [toWindowsPath(options.xaml)] : [])

/** Opens a WPF window of 250 fields and 250 buttons. */
export const launchLargeWpfSample = () =>
  launchWpfSample({ xaml: fileURLToPath(new URL("many.xaml", import.meta.url)) })

/** Opens a WinForms form with a DataGridView of `rows` rows and a MenuStrip. */
export const launchGridSample = (options: SampleOptions & { readonly rows?: number } = {}) =>
  launch(powerShell("grid.ps1"), options, [`${options.rows ?? 5}`])
