import { posix } from "node:path"
import * as Glob from "effect/Glob"
import { mentionsSecret } from "../../secrets/variables.ts"
import type { Offer } from "../wire/task.ts"

export type Slice = Pick<Offer, "mode" | "index" | "index_total" | "items">

// `${index}` belongs to a script, not to us.
const PLACEHOLDER = /(?<!\$)\{(index|shard|total|items)\}/g

/** The names of the placeholders in these words. */
export const placeholdersIn = (words: ReadonlyArray<string>): Set<string | undefined> =>
  new Set(words.flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, name]) => name)))

/** Only a split has placeholders. A word with `{items}` is repeated for each item, and items are not expanded again. */
export const expand = (words: ReadonlyArray<string>, { mode, index, index_total, items }: Slice): Array<string> => {
  if (mode !== "split") return [...words]
  const fill = (word: string, item: string) => {
    const values: Record<string, string | number> = { index, shard: index + 1, total: index_total, items: item }
    return word.replace(PLACEHOLDER, (_, name: string) => String(values[name]))
  }
  return words.flatMap((word) =>
    items && placeholdersIn([word]).has("items") ? items.map((item) => fill(word, item)) : fill(word, "{items}"),
  )
}

/** Slices that write the same report or artifact would overwrite each other's. */
export const canShareWorkTree = ({ junit = [], artifacts = [] }: Pick<Offer, "junit" | "artifacts">): boolean =>
  [...junit, ...artifacts].every((glob) => ["index", "shard"].some((name) => placeholdersIn([glob]).has(name)))

type Env = Readonly<Record<string, string | undefined>>

const AGENTS_OWN = /^(W2M_(OPERATOR_TOKEN|PAIRING_CODE)|DSH_DEVICE_FILE)$/i
const URL_WITH_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/@:]*:([^/@]+)@/i

const hasSecretName = (name: string) => AGENTS_OWN.test(name) || mentionsSecret(name)

/** The secrets in an environment, whether commands get them or not: a command may read them from elsewhere too. */
export const secretValues = (env: Env): Array<string | undefined> =>
  Object.entries(env).flatMap(([name, value = ""]) => [
    hasSecretName(name) ? value : undefined,
    URL_WITH_PASSWORD.exec(value)?.[1],
  ])

/** The agent's environment less its own tokens and, unless `passEnv` names them, other secrets. */
export const withoutSecrets = (env: Env, passEnv: ReadonlyArray<string>): Env => {
  const passed = new Set(passEnv.map((name) => name.toUpperCase()))
  const isSecret = (name: string, value = "") =>
    hasSecretName(name) || (URL_WITH_PASSWORD.test(value) && !/_proxy$/i.test(name))
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => !AGENTS_OWN.test(name) && (passed.has(name.toUpperCase()) || !isSecret(name, value)),
    ),
  )
}

export const sliceVariables = (offer: Offer, machineName: string): Env => ({
  W2M_INDEX: String(offer.index),
  W2M_INDEX_TOTAL: String(offer.index_total),
  W2M_TASK_ID: offer.task_id,
  W2M_MODE: offer.mode,
  W2M_MACHINE_ID: offer.machine_id,
  W2M_MACHINE_NAME: machineName,
  W2M_STAGE_INDEX: "0",
})

/** The changed paths that the run did not declare, by `write_scope` (files, folders or globs) or as a report or artifact. */
export const undeclaredWrites = (
  offer: Pick<Offer, "write" | "write_scope" | "junit" | "artifacts" | "cwd_rel">,
  changed: ReadonlyArray<string>,
): Array<string> => {
  if (offer.write && !offer.write_scope?.length) return []
  const outputs = [...(offer.junit ?? []), ...(offer.artifacts ?? [])].map(
    (glob) => `${offer.cwd_rel}/${glob.replace(PLACEHOLDER, "*")}`,
  )
  const globs = [...(offer.write ? (offer.write_scope ?? []) : []), ...outputs]
    .map((pattern) => posix.normalize(pattern.replaceAll("\\", "/")).replace(/\/$/, ""))
    .flatMap((pattern) => (pattern === "." ? ["**"] : [pattern, `${pattern}/**`]))
    .map((pattern) => Glob.make(pattern, { dot: true }))
  return changed.filter((path) => !globs.some((glob) => Glob.match(glob, path)))
}
