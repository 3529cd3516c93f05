import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { sha256 } from "../../../domain/fleet/wire/hashes.ts"
import { onWindows } from "../findProgram.ts"
import type { Checkout } from "./checkout.ts"
import { fields } from "./git.ts"

export type GitConfig = ReadonlyMap<string, string>

export const readConfig = Effect.fnUntraced(function* ({ git }: Checkout) {
  const entries = fields(yield* git(["config", "-z", "--get-regexp", String.raw`^(core|filter|attr)\.`]))
  return new Map(entries.map((entry) => {
    const [key = "", ...value] = entry.split("\n")
    return [key, value.length === 0 ? "true" : value.join("\n")]
  })) satisfies GitConfig
})

export const isOn = (config: GitConfig, key: string) => /^(true|yes|on|1)$/i.test(config.get(key) ?? "")

export const lineEndings = (config: GitConfig) => {
  if (isOn(config, "core.autocrlf")) return "crlf"
  if (config.get("core.autocrlf") === "input") return "lf"
  return (config.get("core.eol") ?? "native").replace("native", onWindows ? "crlf" : "lf") === "crlf" ? "crlf" : "lf"
}

export const isAttributesFile = (path: string) => /(^|\/)\.gitattributes$/i.test(path)

const contentOf = (file: string) => {
  try {
    return readFileSync(file, "latin1")
  } catch {
    return null
  }
}

/**
 * A hash of all that decides which blob a file becomes. When it changes, files that nobody touched may get other ids,
 * so the times recorded in an index prove nothing any more.
 */
export const conversionRules = (
  checkout: Checkout,
  config: GitConfig,
  attributeFiles: ReadonlyArray<string>,
  committed: string,
) => {
  const home = checkout.env.HOME || homedir()
  const personal = config.get("core.attributesfile")?.replace(/^~(?=\/)/, () => home)
    ?? join(checkout.env.XDG_CONFIG_HOME || join(home, ".config"), "git", "attributes")
  const files = [...new Set(attributeFiles)].toSorted().concat(checkout.infoAttributes, personal, "/etc/gitattributes")
  return sha256(
    JSON.stringify([[...config], committed, files.map((file) => [file, contentOf(resolve(checkout.root, file))])]),
  )
}
