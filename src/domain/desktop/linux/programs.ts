/** Which program a process is, and which command a menu entry runs. */

const INTERPRETERS =
  /^(python[\d.]*|pypy[\d.]*|java|perl[\d.]*|ruby[\d.]*|node(js)?|electron\d*|gjs(-console)?|mono(-sgen)?|dotnet|wish[\d.]*|lua(jit)?[\d.-]*|php[\d.]*|guile[\d.-]*)$/
const TAKES_VALUE =
  /^(-cp|-classpath|--class-path|-p|--module-path|--add-[a-z]+|-W|-X|-I|-r|--require|-encoding|-display|-geometry|-name)$/

/** Electron joins its arguments into one, so a path with a space in it is told only by its ending. */
const unjoined = (argv: ReadonlyArray<string>) => {
  const [line = "", ...others] = argv.filter(Boolean)
  if (others.length > 0) return argv
  const [program = "", ...words] = line.split(" ")
  const first = words.findIndex((word) => !word.startsWith("-"))
  if (first < 0) return [program]
  const rest = words.slice(first).join(" ").split(" --")[0]!
  return [program, /^.*?\.(asar|[cm]?js)(?= |$)/.exec(rest)?.[0] ?? (rest.includes(" ") ? "" : rest)]
}

/**
 * What allow rules match. An interpreter is the same file for all its apps, so its script, jar, module or main class
 * stands in for it. Null when that cannot be told, which no rule covers.
 */
export const programOf = (executable: string, given: ReadonlyArray<string>, folder: string): string | null => {
  const path = executable.replace(/ \(deleted\)$/, "")
  if (!path.startsWith("/")) return null
  if (!INTERPRETERS.test(path.slice(path.lastIndexOf("/") + 1))) return path
  const argv = /\/electron\d*$/.test(path) ? unjoined(given) : given
  const at = argv.findIndex((word, index) => index > 0 && !word.startsWith("-") && !TAKES_VALUE.test(argv[index - 1]!))
  const script = argv[at]
  if (!script || argv.slice(0, at).some((word) => /^(-[a-zA-Z]*[ce]|--eval)$/.test(word) && !path.endsWith("java")))
    return null
  return script.startsWith("/") ? script : `${folder.replace(/\/$/, "")}/${script.replace(/^\.\//, "")}`
}

export interface MenuEntry {
  /** The file's name without `.desktop`. */
  readonly id: string
  /** In every language that it has. */
  readonly names: ReadonlyArray<string>
  readonly exec: string
  readonly folder: string | undefined
  readonly inTerminal: boolean
}

const ESCAPES: Record<string, string> = { s: " ", n: "\n", t: "\t", r: "\r", "\\": "\\" }

/** `lines` are `PATH:LINE` from .desktop files. Of two files with one name, the first hides the second. */
export const menuEntries = (lines: ReadonlyArray<string>): Array<MenuEntry> => {
  const files = new Map<string, { path: string; inMain: boolean; pairs: Array<[string, string]> }>()
  for (const line of lines) {
    const [, path, id, text] = /^(.*?\/([^/]+)\.desktop):\uFEFF?(.*?)\r?$/.exec(line) ?? []
    if (!id) continue
    const file = files.get(id) ?? { path: path!, inMain: false, pairs: [] }
    files.set(id, file)
    if (file.path !== path) continue
    if (text!.startsWith("[")) file.inMain = text!.trim() === "[Desktop Entry]"
    const [, key, value] = /^(\w+)(?:\[.*?\])?\s*=\s*(.*)$/.exec(text!.trim()) ?? []
    if (key && file.inMain) file.pairs.push([key, value!.replace(/\\([sntr\\])/g, (_, letter) => ESCAPES[letter]!)])
  }
  return [...files].flatMap(([id, { pairs }]) => {
    const { Exec, Hidden, NoDisplay, Path, Terminal } = Object.fromEntries(pairs)
    if (!Exec || Hidden === "true") return []
    const names = NoDisplay === "true" ? [] : pairs.filter(([key]) => key === "Name").map(([, name]) => name.trim())
    return [{ id, names, exec: Exec, folder: Path || undefined, inTerminal: Terminal === "true" }]
  })
}

/** The command of an `Exec` line, with `args` in place of its field code for files, or at its end. */
export const commandOf = (exec: string, args: ReadonlyArray<string>): Array<string> => {
  const words = (exec.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) =>
    word.replace(
      /"((?:\\.|[^"\\])*)"|'([^']*)'/g,
      (_, double, single) => single ?? double.replace(/\\(["`$\\])/g, "$1"),
    ),
  )
  const at = words.findIndex((word) => /^%[fFuU]$/.test(word))
  const plain = (part: Array<string>) =>
    part
      .filter((word) => !/^%[a-zA-Z]$/.test(word))
      .map((word) => word.replace(/%(.)/g, (_, code) => (code === "%" ? "%" : "")))
  return at < 0 ? [...plain(words), ...args] : [...plain(words.slice(0, at)), ...args, ...plain(words.slice(at + 1))]
}

/** The entries that a name means: by id, else by whole name, else by whole words of a name. */
export const entriesNamed = (entries: ReadonlyArray<MenuEntry>, name: string): Array<MenuEntry> => {
  const wanted = name.toLowerCase()
  const tests: Array<(entry: MenuEntry) => boolean> = [
    ({ id }) => id === name.replace(/\.desktop$/, ""),
    ({ names }) => names.some((each) => each.toLowerCase() === wanted),
    ({ names }) => names.some((each) => ` ${each.toLowerCase()} `.includes(` ${wanted} `)),
  ]
  return tests.map((test) => entries.filter(test)).find((found) => found.length > 0) ?? []
}
