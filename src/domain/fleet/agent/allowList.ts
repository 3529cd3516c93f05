/**
 * What a rule admits, for an agent's allow-list and for `autoApproveCommands` alike. A rule of one word admits any
 * arguments. A longer one admits only what its writer can have foreseen: what `knownArguments.ts` has for its program,
 * and what the rule adds in brackets. It is not a sandbox.
 */
import { posix } from "node:path"
import * as Glob from "effect/Glob"
import { redactArgv } from "../../secrets/redact.ts"
import type { Offer } from "../wire/task.ts"
import { expand, placeholdersIn, type Slice } from "./command.ts"
import type { AllowEntry } from "./config.ts"
import { afterDashes, type Grammar, grammarAfter } from "./knownArguments.ts"
import { PACKAGE_MANAGER, programName } from "./programs.ts"

export { programName }

type Words = ReadonlyArray<string>

/** Double quotes keep a path with spaces together; a backslash is no escape. */
export const wordsOf = (entry: AllowEntry): Words =>
  typeof entry === "string"
    ? (entry.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""))
    : entry

/** A path that starts a word, a flag's value or one of a list; git's own folder counts as outside, since it holds hooks. */
const OUTSIDE =
  /(^(-[a-z])?|[={,])([\\/]|[a-z]:[\\/]|file:|data:)|^[a-z]:|(^(-[a-z])?|[\\/={,])(\.\.|\.git)([\\/,}]|$)/i
const REPARSING_SHELL = /^(cmd|powershell|pwsh)$/

const isFlag = (word: string) => word.startsWith("-")
const isPlain = (word: string) => !isFlag(word) && !OUTSIDE.test(word)

/** A command as it was asked for, placeholders included, and the run that it belongs to. */
export interface Asked {
  readonly argv: Words
  readonly slice: Slice
  /** Whether a path is where the run's JUnit report goes. */
  readonly isReport: (path: string) => boolean
}

export const NO_SLICE: Slice = { mode: "replicate", index: 0, index_total: 1 }

/** Only an XML file, so that naming a source file as the report does not get it overwritten. */
export const reportsOf = ({ junit = [], ...slice }: Slice & Pick<Offer, "junit">) => {
  const normal = (path: string) => posix.normalize(path.replaceAll("\\", "/"))
  const globs = expand(junit, slice).map(normal)
  return (path: string) =>
    /\.xml$/i.test(path) &&
    globs.some((glob) => glob === normal(path) || Glob.match(Glob.make(glob, { dot: true }), normal(path)))
}

const flagTables = new Map<string, Map<string, string | undefined>>()

/** Each flag of a grammar, with what it takes. */
const flagsOf = ({ flags }: Grammar) => {
  if (!flagTables.has(flags)) {
    const entries = flags.split(/\s+/).map((word) => word.split(/=(.*)/))
    flagTables.set(flags, new Map(entries.map(([flag = "", takes]) => [flag, takes])))
  }
  return flagTables.get(flags)!
}

const fits = (takes: string, value: string, isReport: Asked["isReport"]) =>
  takes.split("|").some((kind) => {
    if (kind === "~") return true
    if (OUTSIDE.test(value)) return false
    const before = /^(.*)REPORT$/.exec(kind)?.[1]
    return before === undefined
      ? kind === "*" || kind === value
      : value.startsWith(before) && isReport(value.slice(before.length))
  })

/** How many words the grammar takes from the start of `word, next`: 0 when it does not admit `word`. */
const taken = (grammar: Grammar, word: string, next: string | undefined, isReport: Asked["isReport"]) => {
  if (!isFlag(word)) return isPlain(word) && grammar.operand?.(word) ? 1 : 0
  const flags = flagsOf(grammar)
  const [, flag = word, attached] = /^([^=]+)=(.*)$/s.exec(word) ?? /^(-[a-zA-Z])(\d+)$/.exec(word) ?? []
  const takes = flags.get(flag)
  if (takes === undefined) {
    const isSwitch = (name: string) => flags.has(name) && flags.get(name) === undefined
    const isCluster = /^-\w+$/.test(word) && [...word.slice(1)].every((letter) => isSwitch(`-${letter}`))
    return isSwitch(word) || isCluster ? 1 : 0
  }
  if (attached !== undefined) return fits(takes.replace(/^\?/, ""), attached, isReport) ? 1 : 0
  if (takes.startsWith("?")) return 1
  if (next === undefined || isFlag(next)) return 0
  // After its first file, Node takes every word for a file.
  const mayRun = grammar.runsStrayWords && /\.[cm]?[jt]sx?$|[*?[{]/.test(next)
  return !mayRun && fits(takes, next, isReport) ? 2 : 0
}

/** `[--flag]` or `[docs/*.md]`. A `*` stands for any text, but never makes a flag or a path out of the project. */
const isAddition = (word: string) => /^\[.+\]$/s.test(word) && placeholdersIn([word]).size === 0

const matchesAddition = (addition: string, word: string) => {
  const [first = "", ...parts] = addition.slice(1, -1).split("*")
  if (word === addition || parts.length === 0) return word === addition || word === first
  if (!word.startsWith(first) || isFlag(word) !== isFlag(first) || OUTSIDE.test(word)) return false
  let at = first.length
  for (const part of parts.slice(0, -1)) {
    at = word.indexOf(part, at) + part.length
    if (at < part.length + first.length) return false
  }
  return word.slice(at).endsWith(parts.at(-1)!)
}

const fixedWords = (rule: Words) => rule.slice(0, Math.max(1, rule.findLastIndex((word) => !isAddition(word)) + 1))

/** A rule such as `node -e` or `npm run` stops where a script must follow, so its writer meant any. */
const leavesOpen = ([program = "", ...rest]: Words) => {
  const name = programName(program)
  if (
    /^(node(js)?|python[\d.]*|py|ruby|perl|(ba|z|da|k)?sh)$/.test(name) &&
    /^(-[cep]|--eval|--print)$/.test(rest.at(-1) ?? "")
  )
    return "code"
  return PACKAGE_MANAGER.test(name) && /^run(-script)?$/.test(rest.join(" ")) ? "script" : undefined
}

/** The first of `further`, the words after the rule's own, that the rule does not admit. */
export const forbiddenArgument = (
  rule: Words,
  further: Words,
  isReport: Asked["isReport"] = () => false,
): string | undefined => {
  const fixed = fixedWords(rule)
  const additions = rule.slice(fixed.length)
  const open = additions.length === 0 && leavesOpen(fixed)
  if (rule.length === 1 || open === "code") return undefined
  if (open && further[0] !== undefined && isPlain(further[0])) {
    return forbiddenArgument([...fixed, further[0]], further.slice(1), isReport)
  }
  const reparses = REPARSING_SHELL.test(programName(fixed[0]!))
  let grammar = grammarAfter(fixed) ?? { flags: "" }
  for (let at = 0; at < further.length;) {
    const word = further[at]!
    if (word === "--") grammar = afterDashes(grammar)
    const added =
      additions.some((addition) => matchesAddition(addition, word)) && !(reparses && /[^\w./\\:=,-]/.test(word))
    const count = word === "--" ? 1 : taken(grammar, word, further[at + 1], isReport) || Number(added)
    if (count === 0) return word
    at += count
  }
  return undefined
}

/**
 * Holds a command against a rule, the program aside. Undefined when the command does not start with the rule's words;
 * else `forbidden` is the first argument that the rule does not admit, if any.
 */
export const holdAgainst = (rule: Words, { argv, slice, isReport }: Asked) => {
  const fixed = fixedWords(rule)
  const [wanted, args] = [expand(fixed.slice(1), slice), expand(argv, slice).slice(1)]
  if (!wanted.every((word, at) => word === args[at])) return undefined
  // A rule with `{items}` foresees any file of the project there.
  const reparses = REPARSING_SHELL.test(programName(fixed[0]!))
  const isOdd = (item: string) => !isPlain(item) || (reparses && /[^\w./\\-]/.test(item))
  const oddItem = placeholdersIn(fixed).has("items") ? slice.items?.find(isOdd) : undefined
  return { forbidden: oddItem ?? forbiddenArgument(rule, args.slice(wanted.length), isReport) }
}

/** A rule that admits this command, as one would write it after `--allow`. */
export const ruleFor = ({ argv, slice }: Asked): string => {
  const words = redactArgv(slice.items?.every(isPlain) === false ? expand(argv, slice) : argv)
  if (words.some((word) => /^$|["'\p{C}]/u.test(word))) return `${JSON.stringify(words)} (a list, for the config file)`
  const line = words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ")
  return /["$`!]/.test(line) ? `'${line}'` : `"${line}"`
}
