import { resolve } from "node:path"
import { sha256 } from "../../../domain/sha256.ts"
import { onWindows } from "../../findProgram.ts"
import type { Checkout } from "./checkout.ts"
import { contentOf, type GitConfig, homeOf, isOn, personalFile, systemFiles } from "./gitConfig.ts"

export const lineEndings = (config: GitConfig) => {
  if (isOn(config, "core.autocrlf")) return "crlf"
  if (config.get("core.autocrlf") === "input") return "lf"
  return (config.get("core.eol") ?? "native").replace("native", onWindows ? "crlf" : "lf") === "crlf" ? "crlf" : "lf"
}

export const isAttributesFile = (path: string) => /(^|\/)\.gitattributes$/i.test(path)

/** All that decides which blob a file becomes. */
export interface Rules {
  /** When it changes, files that nobody touched may get other ids, so the times recorded in an index prove nothing. */
  readonly hash: string
  /** Git converts nothing but line endings, so a file with no CR is stored as it is. */
  readonly onlyLineEndings: boolean
  /** It converts them as `core.autocrlf` says, and no attribute has a word in that. */
  readonly onlyAutocrlf: boolean
}

export const conversionRules = (
  checkout: Checkout,
  config: GitConfig,
  attributeFiles: ReadonlyArray<string>,
  committed: string,
): Rules => {
  const personal =
    config.get("core.attributesfile")?.replace(/^~(?=\/)/, () => homeOf(checkout)) ??
    personalFile(checkout, "attributes")
  const files = [...new Set(attributeFiles)]
    .toSorted()
    .concat(checkout.infoAttributes, personal, systemFiles(checkout, "gitattributes"))
  const texts = files.map((file) => [file, contentOf(resolve(checkout.root, file))] as const)
  // For a file that a sparse checkout leaves out, or that was deleted, git may go by the committed text.
  const missing = texts.some(([file, text]) => text === null && attributeFiles.includes(file))
  const outOfSight =
    missing || config.has("attr.tree") || checkout.env.GIT_ATTR_SOURCE !== undefined || /^[~%:]/.test(personal)
  const mentions = (attribute: RegExp) => texts.some(([, text]) => attribute.test(text ?? ""))
  const onlyLineEndings = !outOfSight && !mentions(/[\s"](filter|ident|working-tree-encoding)\b/)
  const autocrlf = isOn(config, "core.autocrlf") || config.get("core.autocrlf") === "input"
  return {
    hash: sha256(JSON.stringify([[...config], committed, texts])),
    onlyLineEndings,
    onlyAutocrlf: onlyLineEndings && autocrlf && !mentions(/\b(text|eol|crlf|binary)\b/),
  }
}
