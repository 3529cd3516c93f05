import { posix } from "node:path"
import canonicalize from "canonicalize"
import { sha256 } from "../../sha256.ts"
import { entriesOf, type Variables } from "../variables.ts"

export const SHELL_ID = "direct-exec"

/** Forward slashes, no `./`, `..` or trailing slash; the root is `.`. Undefined if it is absolute or leaves the root. */
export const normalizeCwd = (cwd: string): string | undefined => {
  const path = posix.normalize(cwd.replaceAll("\\", "/"))
  return /^(?:\/|[A-Za-z]:|\.\.(?:\/|$))/.test(path) ? undefined : path.replace(/\/$/, "")
}

/** Without variables it is W2M's. They come first, where no folder's name can pass for them. */
export const commandHashAsWritten = (argv: ReadonlyArray<string>, cwd: string, env?: Variables): string => {
  const variables = entriesOf(env)
  return sha256(
    `${variables.length > 0 ? `env${JSON.stringify(variables)}|` : ""}${JSON.stringify(argv)}|${SHELL_ID}|${cwd}`,
  )
}

export const commandHash = (argv: ReadonlyArray<string>, cwd: string, env?: Variables): string =>
  commandHashAsWritten(argv, normalizeCwd(cwd) ?? cwd, env)

export const dedupeKey = (
  task: { readonly task_id: string; readonly command_hash: string; readonly base_tree: string | null },
  index: number,
): string => sha256(`${task.task_id}|${index}|${task.command_hash}|${task.base_tree}`)

/** Of the RFC 8785 form without `envelope_sha256`. Throws on a lone surrogate, which that form cannot hold. */
export const envelopeHash = (envelope: object): string =>
  sha256(canonicalize({ ...envelope, envelope_sha256: undefined }) ?? "")
