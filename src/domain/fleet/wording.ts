import { MARKER } from "../secrets/values.ts"
import type { Variables } from "./variables.ts"

/** "a, b and c", cut after `limit` names. */
export const listed = (names: ReadonlyArray<string>, limit = 8): string => {
  if (names.length > limit) return `${names.slice(0, limit).join(", ")} and ${names.length - limit} more`
  return names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`
}

/** An argv on one line, such that each word's bounds and every invisible character can be seen. Never run. */
export const shownArgv = (argv: ReadonlyArray<string>): string =>
  argv
    .map((word) => (/^[\p{L}\p{N}_@%+=:,./{}*-]+$/u.test(word) ? word : JSON.stringify(word)))
    .join(" ")
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)

/** `A=1 B="two words"`, as they are given: `redactVariables` hides the secrets and sorts them. */
export const shownVariables = (env: Variables = {}): string =>
  Object.entries(env)
    .map(([name, value]) => `${name}=${value === MARKER ? value : shownArgv([value])}`)
    .join(" ")

/** A command behind its variables, as one would type it. */
export const shownCommand = (run: {
  readonly command_argv: ReadonlyArray<string>
  readonly env?: Variables | undefined
}): string => [shownVariables(run.env), shownArgv(run.command_argv)].filter(Boolean).join(" ")
