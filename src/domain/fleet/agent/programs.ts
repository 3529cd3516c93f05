/** Tells from the words of a command which well-known program does its work. */
type Words = ReadonlyArray<string>

/** `C:\tools\NPM.cmd` and `/usr/bin/npm` are both `npm`. */
export const programName = (program: string): string =>
  program
    .split(/[\\/]/)
    .at(-1)!
    .toLowerCase()
    .replace(/\.(exe|com|cmd|bat)$/, "")

export const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/

/** These start the program that a later word names. */
const LAUNCHER =
  /^(\w+=.*|npx|pnpx|bunx|npm|pnpm|yarn|node(js)?|tsx|env|cross-env|dotenv|c8|nyc|xvfb-run|py|python[\d.]*|uv|poetry|pipenv|pdm|hatch|coverage)$/

const RUNNERS = ["jest", "vitest", "mocha", "ava", "jasmine", "tape", "playwright", "pytest", "unittest"] as const
export type Runner = (typeof RUNNERS)[number] | "node"

const ALIASES: Record<string, Runner> = { _mocha: "mocha", "ts-mocha": "mocha", "py.test": "pytest" }
const STARTS_JEST = /^(react-scripts|craco|react-app-rewired)$/

const nameOf = (word: string) => {
  const name = /^\w+=/.test(word) ? word : programName(word).replace(/@.*/, "")
  return word.includes("node_modules") ? name.replace(/\.[cm]?js$/, "") : name
}

/** The test runner that these words start, and the place of the word that names it. */
export const runnerIn = (words: Words): { readonly runner: Runner; readonly at: number } | undefined => {
  const names = words.map(nameOf)
  for (const [at, name] of names.entries()) {
    if (at > 0 && !LAUNCHER.test(names[0]!)) break
    // `npm run jest` starts a script of that name.
    if (names[at - 1] === "run" && PACKAGE_MANAGER.test(names[0]!)) break
    const runner = Object.hasOwn(ALIASES, name) ? ALIASES[name] : RUNNERS.find((known) => known === name)
    if (runner) return { runner, at }
    if (STARTS_JEST.test(name) && words[at + 1] === "test") return { runner: "jest", at }
    if (words[at] === "--test") {
      const node = names.slice(0, at).findLastIndex((earlier) => /^(node(js)?|tsx)$/.test(earlier))
      if (node >= 0) return { runner: "node", at: node }
    }
  }
  return undefined
}

const IN_ANOTHER_PACKAGE = /^(-[wCFr]|--(workspaces?|filter|prefix|dir|cwd|recursive))(=|$)/
const MAX_SCRIPT_DEPTH = 8

/** Follows `npm test` and its like into `scripts`, to the command that gets the further arguments: the script's last. */
export const behindScripts = (words: Words, scripts: Readonly<Record<string, unknown>>, depth = 0): Words => {
  const at = words.findIndex((word) => PACKAGE_MANAGER.test(programName(word)))
  if (at < 0 || depth === MAX_SCRIPT_DEPTH) return words
  const rest = words.slice(at + 1)
  const [own, passed] = rest.includes("--")
    ? [rest.slice(0, rest.indexOf("--")), rest.slice(rest.indexOf("--") + 1)]
    : [rest, []]
  const [first = "", second = ""] = own.filter((word) => !word.startsWith("-"))
  const name = /^run(-script)?$/.test(first) ? second : first.replace(/^(t|tst)$/, "test")
  const script = scripts[name]
  const isBunsOwn = programName(words[at]!) === "bun" && first === "test"
  if (typeof script !== "string" || isBunsOwn || own.some((word) => IN_ANOTHER_PACKAGE.test(word))) return words
  const tokens: Words = script.match(/(?:"[^"]*"|'[^']*'|[^\s"'&|;])+|[&|;]+/g) ?? []
  const last = tokens.slice(tokens.findLastIndex((token) => /^[&|;]/.test(token)) + 1)
  return behindScripts([...last.map((word) => word.replace(/["']/g, "")), ...passed], scripts, depth + 1)
}
