/**
 * Test runners read a path as a glob or a regular expression, and most skip one that matches nothing without a word.
 * These spellings make each runner read a path as that file. None holds a backslash, which Windows takes for a slash.
 */
import { posix } from "node:path"
import type { Runner } from "./programs.ts"

export interface Surroundings {
  /** The command's folder, with `/`. */
  readonly cwd: string
  /** The names in a folder that is given relative to `cwd`. */
  readonly namesIn: (folder: string) => ReadonlyArray<string>
  readonly isFolder: (path: string) => boolean
  /** The runner is started by a script of `package.json`. */
  readonly inScript: boolean
  /** The whole batch. */
  readonly items: ReadonlyArray<string>
}

const isAbsolute = (path: string) => /^(\/|[a-z]:)/i.test(path)

/** `@` starts a file of arguments for pytest and others. */
export const notAsFlag = (path: string) => (/^[-@]/.test(path) ? `./${path}` : path)

/**
 * Braces are expanded before classes are read, so a class cannot hold one. `[[]` will not do either: npm hands a word
 * to the shell unquoted unless it holds a character such as `?`, and the shell would take the class off.
 */
export const asGlob = (path: string) =>
  path.replace(/[*?(|[{\\]|^[!#]/g, (character) => ("[{\\!".includes(character) ? "?" : `[${character}]`))

const shellWouldExpand = (path: string, { inScript }: Surroundings) => inScript && /[[{]/.test(path)

/** For a runner that takes paths as they are: the detour through `#` makes npm quote a word that a shell would expand. */
export const asPath = (path: string, around: Surroundings) => [
  shellWouldExpand(path, around) && !isAbsolute(path) ? `./#/../${path}` : path,
]

const asRegExp = (path: string) =>
  path.replace(/[*?[(){}|$+]|[\\^]/g, (character) => ("\\^".includes(character) ? "." : `[${character}]`))

const absolute = (path: string, { cwd }: Surroundings) => (isAbsolute(path) ? path : posix.join(cwd, path))

/** The whole path, so that `a.test.js` does not select `data.test.js` too. */
const wholePathRegExp = (path: string, around: Surroundings) => [
  asRegExp(absolute(path, around).replace(/\/$/, "")) + (around.isFolder(path) ? "/" : "$"),
]

/** Node hands the match on to a child as an argument, without its `./`. */
const forNode = (path: string, around: Surroundings) => [
  asGlob(posix.normalize(path).startsWith("-") ? absolute(path, around) : path),
]

/** pytest has no way to escape `[` or `::`, so it gets the folder above them and is told to ignore all else there. */
const forPytest = (path: string, { namesIn, items }: Surroundings) => {
  const parts = posix.normalize(path).split("/").filter(Boolean)
  const first = parts.findIndex((part) => /\[|::/.test(part))
  if (first < 0) return [path]
  const folders = parts.map((_, at) => parts.slice(0, at).join("/") || ".").slice(first)
  const leadsToAnItem = (other: string) => items.some((item) => `${posix.normalize(item)}/`.startsWith(`${other}/`))
  const others = folders.flatMap((folder) => namesIn(folder).map((name) => posix.join(folder, name)))
  return [
    notAsFlag(folders[0]!),
    ...others.filter((other) => !leadsToAnItem(other)).map((other) => `--ignore=${other}`),
  ]
}

const globbed = (path: string) => [asGlob(path)]

/** The arguments that stand for an existing path. Node's is for version 21 and later, which read globs. */
export const SPELLINGS: Record<Runner, (path: string, around: Surroundings) => Array<string>> = {
  node: forNode,
  jest: wholePathRegExp,
  playwright: wholePathRegExp,
  pytest: forPytest,
  ava: globbed,
  jasmine: globbed,
  tape: globbed,
  // Mocha reads a glob only where there is no such file, which rules out the detour.
  mocha: (path, around) => (shellWouldExpand(path, around) ? globbed(path) : [path]),
  vitest: asPath,
  unittest: asPath,
}
