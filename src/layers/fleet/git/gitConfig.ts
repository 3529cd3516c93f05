import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Checkout } from "./checkout.ts"
import { fields } from "./git.ts"

export type GitConfig = ReadonlyMap<string, string>

export const isOn = (config: GitConfig, key: string) => /^(true|yes|on|1)$/i.test(config.get(key) ?? "")

export const contentOf = (file: string, encoding: "latin1" | "utf8" = "latin1") => {
  try {
    return readFileSync(file, encoding)
  } catch {
    return null
  }
}

export const homeOf = ({ env }: Checkout) => env.HOME || homedir()

export const personalFile = (checkout: Checkout, name: string) =>
  join(checkout.env.XDG_CONFIG_HOME || join(homeOf(checkout), ".config"), "git", name)

/** Where a distribution's git, and one with a prefix of its own such as Homebrew's or Git for Windows, look for it. */
export const systemFiles = ({ program }: Checkout, name: string) => [
  `/etc/${name}`,
  ...["../..", "../../.."].map((up) => resolve(program ?? "/", up, "etc", name)),
]

const RELEVANT = /^(core\.|filter\.|attr\.|remote\.origin\.url$)/
/** These bring in files that may not exist yet, or that depend on the branch. */
const REACHES_FURTHER = /^(include\.|includeif\.|extensions\.worktreeconfig$)/

const remembered = new WeakMap<Checkout, { origins: ReadonlyArray<string>; text: string | null; config: GitConfig }>()

export const forgetConfig = (checkout: Checkout) => remembered.delete(checkout)

/** The settings that bear on a file's blob, and the remote. Git is asked again when one of its config files has changed or appeared. */
export const readConfig = Effect.fnUntraced(function* (checkout: Checkout) {
  const known = remembered.get(checkout)
  const { GIT_CONFIG_GLOBAL: global, GIT_CONFIG_SYSTEM: system } = checkout.env
  const files = [
    ...(known?.origins ?? []),
    ...(global ? [global] : [join(homeOf(checkout), ".gitconfig"), personalFile(checkout, "config")]),
    ...(system ? [system] : systemFiles(checkout, "gitconfig")),
  ]
  // Read before git does, so that a change in between shows next time.
  const text = JSON.stringify([...new Set(files)].map((file) => [file, contentOf(resolve(checkout.root, file))]))
  if (known?.text === text) return known.config

  const output = fields(yield* checkout.git(["config", "-z", "--show-origin", "--list"]))
  const origins = output.filter((field, at) => at % 2 === 0 && field.startsWith("file:")).map((field) => field.slice(5))
  const entries = output
    .filter((_, at) => at % 2 === 1)
    .map((entry) => {
      const [key = "", ...value] = entry.split("\n")
      return [key, value.length === 0 ? "true" : value.join("\n")] as const
    })
  const config: GitConfig = new Map(entries.filter(([key]) => RELEVANT.test(key)))
  const watchable =
    !entries.some(([key]) => REACHES_FURTHER.test(key)) &&
    origins.every((file) => contentOf(resolve(checkout.root, file)) !== null)
  remembered.set(checkout, { origins: [...new Set(origins)], text: watchable ? text : null, config })
  return config
})
