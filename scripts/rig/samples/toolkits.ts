// Programs whose toolkits draw their own controls, and so have no tree: IDLE (Tk) and a Swing form.
import { randomUUID } from "node:crypto"
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { component, condaComponent, run } from "../cache.ts"
import { debianTree } from "../components.ts"
import { runWindows, spawnWindows } from "../guest.ts"
import { profileFolder, toWindowsPath } from "../paths.ts"
import { launch, type SampleOptions } from "./launch.ts"

const forWindows = (name: string, what: string, ...specs: Array<string>) =>
  condaComponent(name, `${what} for Windows`, ["--platform=win-64", ...specs])

/** The sample asks Java's own peer for its window handle. */
const peerAccess = ["sun.awt", "sun.awt.windows"].map((name) => `--add-exports=java.desktop/${name}=ALL-UNNAMED`)

/** Java with a font, which Swing does not find under Wine, and the compiled sample. */
const swingSample = async () => {
  const java = await forWindows("java", "Java", "openjdk=17")
  const font = join(await debianTree(), "usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
  const source = fileURLToPath(new URL("Ticket.java", import.meta.url))
  return component({
    name: "swing",
    what: "the Swing sample",
    recipe: [java, readFileSync(source, "utf8")],
    build: async (folder) => {
      run("cp", ["-al", join(java, "Library/lib/jvm"), folder])
      cpSync(font, join(folder, "lib/fonts/DejaVuSans.ttf"))
      const home = toWindowsPath(folder)
      const built = await runWindows([`${home}\\bin\\javac.exe`, ...peerAccess, "-d", home, toWindowsPath(source)])
      if (built.exitCode !== 0) throw new Error(`Ticket.java did not compile:\n${built.stderr}`)
    },
  })
}

const quickStart = ["-Dsun.java2d.d3d=false", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]

/** The program and the arguments that run a Java source file. */
export const javaCommand = async (source: string) => ({
  program: `${toWindowsPath(await swingSample())}\\bin\\javaw.exe`,
  args: [...quickStart, toWindowsPath(source)],
})

/** Opens a Swing form. Each press of a button or menu entry is logged with the form's `record`. */
export const launchSwingSample = async (options: SampleOptions = {}) => {
  const home = toWindowsPath(await swingSample())
  return launch([`${home}\\bin\\javaw.exe`, ...quickStart, ...peerAccess, "-cp", home, "Ticket"], options)
}

/** The folder of python.exe and pythonw.exe. micromamba writes the prefix into _tkinter.pyd, and a long one breaks that file. */
export const pythonFolder = async () =>
  toWindowsPath(await forWindows("python", "Python and Tk", "--relocate-prefix=/py", "python=3.11", "tk"))

/** Starts IDLE's editor, with fresh settings, on a new file. Its window comes later: wait for `title`. */
export const launchIdle = async ({ text = "" } = {}) => {
  const python = await pythonFolder()
  const settings = join(profileFolder, ".idlerc")
  rmSync(settings, { recursive: true, force: true })
  mkdirSync(settings)
  const title = `script_${randomUUID().slice(0, 8)}.py`
  const file = join(profileFolder, title)
  writeFileSync(file, text)
  const app = spawnWindows([`${python}\\pythonw.exe`, "-m", "idlelib", "-n", "-e", toWindowsPath(file)], {
    stdio: "ignore",
  })
  return {
    /** Part of the window's title. */
    title,
    /** The file as IDLE last saved it. */
    saved: () => readFileSync(file, "utf8"),
    /** What IDLE has saved of one kind of its settings. */
    settings: (kind: "main" | "highlight" | "keys" | "extensions" = "main") => {
      const path = join(settings, `config-${kind}.cfg`)
      return existsSync(path) ? readFileSync(path, "utf8") : ""
    },
    close: app.stop,
    [Symbol.asyncDispose]: app.stop,
  }
}
