/**
 * What an allow-list entry admits after its own words. An entry of one word admits any arguments. A longer one was
 * written to narrow the program down, so what follows may not make it load other code or name a path outside the
 * project. For interpreters, npm and make only flags known to be harmless pass; for other programs, the usual names of
 * such flags are refused. It is not a sandbox.
 */
import type { AllowEntry } from "./config.ts"

/** Double quotes keep a path with spaces together; a backslash is no escape. */
export const wordsOf = (entry: AllowEntry): ReadonlyArray<string> =>
  typeof entry === "string"
    ? (entry.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""))
    : entry

/** `C:\tools\NPM.cmd` and `/usr/bin/npm` are both `npm`. */
export const programName = (program: string): string =>
  program
    .split(/[\\/]/)
    .at(-1)!
    .toLowerCase()
    .replace(/\.(exe|com|cmd|bat)$/, "")

const INTERPRETER = /^(node(js)?|python[\d.]*|py|ruby|perl|php|(ba|z|da|k)?sh)$/
const REPARSING_SHELL = /^(cmd|powershell|pwsh)$/

const HARMLESS_NODE_FLAG = new RegExp(
  "^--(test(-(shard|concurrency|name-pattern|skip-pattern|only|timeout|force-exit|isolation|reporter|reporter-destination|coverage-[a-z]+))?" +
    "|experimental-(test-coverage|strip-types|vm-modules)|no-warnings|enable-source-maps|trace-(warnings|deprecation)|max-old-space-size)(=|$)",
)
const HARMLESS_NPM_FLAG =
  /^(-s|-w|--(silent|workspaces?|if-present|ignore-scripts|no-audit|no-fund|prefer-offline|offline|omit|include|loglevel|no-color))(=|$)/
const HARMLESS_MAKE_WORD = /^(-[ks]|-j\d*|--(jobs(=\d+)?|keep-going|silent)|[^-=][^=]*)$/

const LOADING_FLAGS = [
  "require",
  "import",
  "loader",
  "experimental-loader",
  "eval",
  "print",
  "preload",
  "env-file",
  "env-file-if-exists",
  "inspect",
  "inspect-brk",
  "node-options",
  "script-shell",
  "shell",
  "call",
  "package",
  "config",
  "config-env",
  "userconfig",
  "rcfile",
  "plugin",
  "plugins",
  "setupfiles",
  "setupfilesafterenv",
  "globalsetup",
  "global-setup",
  "execargv",
  "exec",
  "exec-path",
  "toolexec",
  "ext-diff",
  "upload-pack",
  "receive-pack",
  "open-files-in-pager",
  "init-script",
  "manifest-path",
  "makefile",
  "ldflags",
  "vettool",
  "override-ini",
]
const TAKES_MODULE = /^--?(test-)?(reporters?|environment|env|runner|testrunner|transform|formatter)$/i

const isFlag = (word: string) => word.startsWith("-") && word !== "--"
const TAKES_PATTERN = /^(-[tkg]|-run|-skip|--([\w-]*(name-?|skip-)pattern|grep))$/i
/** A path that starts a word, a flag's value or one of a list; git's own folder counts as outside, since it holds hooks. */
const OUTSIDE = /(^(-[a-z])?|[={,])([\\/]|[a-z]:[\\/]|file:)|^[a-z]:|(^(-[a-z])?|[\\/={,])(\.\.|\.git)([\\/,}]|$)/i

const leavesProject = (word: string, previous = "") =>
  OUTSIDE.test(word) && !TAKES_PATTERN.test(isFlag(word) ? word.split("=")[0]! : previous)

const hasLoadingName = (flag: string) => {
  const name = flag.replace(/^-+/, "").split(/[=.]/)[0]!.toLowerCase().replaceAll("_", "-")
  // Many programs take any unambiguous start of a long flag.
  const abbreviates = (known: string) => flag.startsWith("--") && name.length >= 3 && known.startsWith(name)
  return /^-[cCepr]($|=|.*[./\\])/.test(flag) || LOADING_FLAGS.some((known) => known === name || abbreviates(known))
}

const namesModule = (word: string, next = "") => {
  const [flag = "", ...value] = word.split("=")
  return TAKES_MODULE.test(flag.replaceAll("_", "-")) && !/^[\w-]+$/.test(value.length > 0 ? value.join("=") : next)
}

/** The first of `further` that the entry does not admit, if any. */
export const forbiddenArgument = (entry: ReadonlyArray<string>, further: ReadonlyArray<string>): string | undefined => {
  const [program = "", ...fixed] = entry
  if (fixed.length === 0) return undefined
  const name = programName(program)
  const interpreterReads = INTERPRETER.test(name) && fixed.every(isFlag)
  const npmReadsUntil = name !== "npm" || fixed.includes("--") ? 0 : [...further, "--"].indexOf("--")
  return further.find((word, at) => {
    if (/(^|=)data:/i.test(word) || namesModule(word, further[at + 1])) return true
    if (REPARSING_SHELL.test(name) && !/^[\w./\\:=,-]+$/.test(word)) return true
    const isSwitch = name === "cmd" && /^\/\w+$/.test(word)
    if (!isSwitch && leavesProject(word, further[at - 1])) return true
    // A variable replaces what the makefile runs.
    if (/^g?make$/.test(name)) return !HARMLESS_MAKE_WORD.test(word)
    if (!isFlag(word)) return false
    if (interpreterReads) return !HARMLESS_NODE_FLAG.test(word)
    return at < npmReadsUntil ? !HARMLESS_NPM_FLAG.test(word) : hasLoadingName(word)
  })
}
