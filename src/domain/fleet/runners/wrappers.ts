// What the programs around a test runner print about themselves: package managers, make, tox, CMake, cargo and coverage tools.
import type { Lines, Reader } from "./Reader.ts"

const BANNER = new RegExp(
  `^(?:${[
    String.raw`yarn run v\d|Done in [\d.]+m?s\.?(?: using pnpm \S+)?$|npm notice `,
    String.raw`Scope: [\w ]+ workspace projects$`,
    String.raw`(?:g|mingw32-)?make(?:\.exe)?(?:\[\d+\])?: (?:(?:Entering|Leaving) directory |Nothing to be done |.* is up to date\.$)`,
    String.raw`\(Use \x60node(?:\.exe)? --trace-|go: downloading `,
    // make echoes a step only when it has to take it.
    String.raw`(?:\S*[/-])?(?:g?cc|[cg]\+\+|clang(?:\+\+)?|rustc|javac|go build|ar|ranlib|mkdir) `,
    // tox names each step, and times each environment.
    String.raw`[\w.-]+: (?:_?[a-z]+_\w+|venv|freeze|_exit|commands\w*\[\d+\](?: \S+)?)> | *[\w.-]+: OK (?:\(|\S in )[\d.]| {2}congratulations :\) `,
    String.raw` *% Coverage report from `,
  ].join("|")})`,
)

const WARNING = /^(?:npm (?:warn|WARN)|\(node:\d+\)) /

/** What the build before a runner prints, which depends on what was built already. */
const BUILD_STEPS: Record<string, RegExp> = {
  ctest: new RegExp(
    [
      String.raw`^(?:-- |\[ *\d+%\] |\[\d+\/\d+\] |ninja: |Running tests\.\.\.$|Internal ctest changing |Consolidate compiler )`,
      String.raw`^(?:Update|Parse Config|Constructing a list|Done constructing)`,
      // MSBuild, which CMake takes on Windows. It translates its first line.
      String.raw`^(?:.{0,30}MSBuild \S+ \d|Microsoft \(R\) Build Engine |Copyright \(C\) Microsoft )`,
      String.raw`^ {2,5}(?:\d+>)?(?:Checking (?:Build System|File Globs)|Building Custom Rule |Creating library |(?:Generating Code|Compiling)\.\.\.$|\S+\.(?:vcxproj -> |c(?:c|pp|xx)?$))`,
    ].join("|"),
  ),
  "cargo test": new RegExp(
    [
      String.raw`^ {1,8}(?:Compiling|Finished|Running|Doc-tests|Download(?:ing|ed)|Updating|Locking|Adding|Blocking|Fresh|Dirty) `,
      // Which target a shared warning is counted for depends on which was built first.
      String.raw`^warning: \x60\S+ \(.{1,200}\) generated \d+ warning`,
      // Its messages as JSON, and Criterion's choice of a plotter.
      String.raw`^\{"reason":"(?:compiler|build)-|^Gnuplot not found, `,
    ].join("|"),
  ),
}

const SCRIPT_TITLE = /^(?:>|npm notice run) \S/

/** The places of the lines in which a package manager announces a script: its name, and then its command. */
const announcements = (lines: Lines) =>
  lines.flatMap((line, place) => {
    if (line.startsWith("$ ") && lines[0]?.startsWith("yarn run v")) return [{ places: [place], script: line.slice(2) }]
    const next = lines[place + 1] ?? ""
    const isPair = SCRIPT_TITLE.test(line) && SCRIPT_TITLE.test(next)
    return isPair &&
      (line.startsWith(">") ? !lines[place - 1] && !lines[place + 2] : !SCRIPT_TITLE.test(lines[place + 2] ?? ""))
      ? [{ places: [place, place + 1], script: next.replace(/^(?:>|npm notice run) /, "") }]
      : []
  })

/** Newer pnpm announces a script in one line on stderr. */
export const scriptsIn = (stdout: Lines, stderr: Lines): Array<string> => [
  ...[stdout, stderr].flatMap((lines) => announcements(lines).map(({ script }) => script)),
  ...stderr.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2)),
]

/** Text of several lines, by its first line and the lines that may follow. */
const BLOCKS = [
  // Istanbul's coverage table, as nyc, c8, Jest and Vitest print it.
  { first: /^-{3,}(?:\|-{3,}){4,}\|?$/, rest: /\|[^|]*\|/ },
  { first: /^=+ Coverage summary =+$/, rest: /^(?:(?:Statements|Branches|Functions|Lines) +: |=+$)/ },
  // coverage.py's table.
  { first: /^Name +Stmts +Miss /, rest: /^-+$| \d+ +[\d.]+%(?: |$)|^$|^\d+ (?:empty )?files? skipped/ },
  // Jest prints what a test logs on stdout, while its results go to stderr.
  { runner: "Jest", first: /^ {2}console\.\w+(?: \S+:\d+)?$/, rest: /^(?: {4}|$)/ },
  { runner: "cargo test", first: /^warning: /, rest: /^(?:[ \d]{0,12}(?:[|=+~-]|:::)|\.\.\.|note: |help: )/ },
]

/** Tells the lines that only show how far a wrapper or a build has come. Blank lines count: all of them pad their text. */
export const progressIn = (lines: Lines, runners: ReadonlySet<string>) => {
  const announced = new Set(announcements(lines).flatMap(({ places }) => places))
  const steps = [...runners].flatMap((runner) => BUILD_STEPS[runner] ?? [])
  return (line: string, place: number): boolean =>
    line === "" || announced.has(place) || BANNER.test(line) || steps.some((step) => step.test(line))
}

/** The lines that neither a wrapper nor one of these runners printed: no progress, warnings or coverage. */
export const withoutBanners = (lines: Lines, runners: ReadonlySet<string>): Array<string> => {
  const isProgress = progressIn(lines, runners)
  const blocks = BLOCKS.filter(({ runner }) => runner === undefined || runners.has(runner))
  let block: RegExp | undefined
  return lines.filter((line, place) => {
    block = blocks.find(({ first }) => first.test(line))?.rest ?? (block?.test(line) ? block : undefined)
    return !(block || WARNING.test(line) || isProgress(line, place))
  })
}

const LAUNCHER =
  /^(?:\w+=\S* |(?:npx|bunx|nyc|c8|env|cross-env|(?:npm|pnpm) exec|(?:uv|poetry|pipenv|pdm|hatch) run|(?:python[\d.]*|py|coverage run)(?: -[XW] [^\s-]\S*| -[\w.]+)*? -m)(?: --?[\w-]+(?:=\S*)?)* )/
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn) /

const withoutLaunchers = (command: string): string => {
  const bare = command
    .replace(/^node (?:--\S+ )*(?=\S*node_modules[\\/])/, "")
    .replace(/^[^\s=]*[\\/]/, "")
    .replace(/^([\w.-]+?)\.(?:exe|cmd|[cm]?js)(?= |$)/, "$1")
  return LAUNCHER.test(bare) ? withoutLaunchers(bare.replace(LAUNCHER, "")) : bare
}

const MAX_COMMAND_CHARS = 1000
const SHELL = /^(?:(?:\S*\/)?(?:ba|da|z)?sh -\w*c|cmd(?:\.exe)?(?: \/[ds])* \/c) /i

/** The commands in a command line, or in the scripts that it announced, less those whose output goes elsewhere. */
export const commandsIn = (argv: ReadonlyArray<string>, scripts: ReadonlyArray<string>): Array<string> =>
  [argv.join(" ").replace(SHELL, ""), ...scripts]
    .flatMap((line) => line.slice(0, MAX_COMMAND_CHARS).split(/[;&|\n]/))
    .filter((command) => !command.includes(">"))
    .map((command) => withoutLaunchers(command.trim()).replace(/^(?:pnpm|yarn) (?=mocha)/, ""))

/** Whether this runner's exit code is the command's: nothing but package managers and `&&` stands between the two. */
export const passesExitCode = (
  reader: Reader,
  argv: ReadonlyArray<string>,
  scripts: ReadonlyArray<string>,
): boolean => {
  const isRunner = (command: string) => reader.command.test(command)
  return (
    ![argv.join(" "), ...scripts].some((line) => /[;|&\n]/.test(line.replaceAll("&&", ""))) &&
    commandsIn(argv, []).some((command) => isRunner(command) || PACKAGE_MANAGER.test(command)) &&
    commandsIn(argv, scripts).some(isRunner)
  )
}

/** Whether the command, or each script that it ran, starts one of these runners and nothing else. */
export const startsOnly = (
  readers: ReadonlyArray<Reader>,
  argv: ReadonlyArray<string>,
  scripts: ReadonlyArray<string>,
): boolean => {
  const bare = (command: string) => withoutLaunchers(command.slice(0, MAX_COMMAND_CHARS))
  const isRunner = (command: string) => readers.some((reader) => reader.command.test(command))
  const own = bare(argv.map((word) => word.replace(/\s/g, "_")).join(" "))
  if (!PACKAGE_MANAGER.test(own) || scripts.some((script) => /[;&|`\n]|\$\(/.test(script))) return isRunner(own)
  const started = scripts.map(bare).filter((script) => !PACKAGE_MANAGER.test(script))
  return started.length > 0 && started.every(isRunner)
}
