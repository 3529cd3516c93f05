import type { ArgvPrefix, FleetConfig } from "./config.ts"
import { shownArgv } from "./wording.ts"

type Argv = ReadonlyArray<string>

export const wordsOf = (prefix: ArgvPrefix): Argv => (typeof prefix === "string" ? prefix.trim().split(/\s+/) : prefix)

const startsWith = (argv: Argv, prefix: Argv) => prefix.every((word, place) => argv[place] === word)

const byProgramName = ([program = "", ...rest]: Argv) => [
  (program.split(/[\\/]/).at(-1) ?? "").toLowerCase().replace(/\.(?:exe|cmd|bat|com)$/, ""),
  ...rest,
]

/** `allowedCommands` only spares a trip to the agents, which resolve the program themselves; so names are enough. */
export const isAllowed = ({ allowedCommands }: FleetConfig, argv: Argv): boolean =>
  allowedCommands.length === 0 || allowedCommands.some((prefix) => startsWith(byProgramName(argv), byProgramName(wordsOf(prefix))))

export interface Intent {
  /** The command, and `setup` if there is one. */
  readonly commands: ReadonlyArray<Argv>
  readonly sync: boolean
  readonly fetchesFiles: boolean
}

/**
 * The rule that lets a run go ahead without a question. Words match exactly, so `node` does not cover `./node`. Sync
 * decides what a covered command executes, and artifacts read any file of the project, so a prefix covers neither.
 */
export const autoApproval = (config: FleetConfig, { commands, sync, fetchesFiles }: Intent): string | undefined => {
  if (fetchesFiles || (sync && !config.autoApproveSync)) return undefined
  const prefixes = config.autoApproveCommands.map(wordsOf)
  const rules = commands.map((argv) => prefixes.find((prefix) => startsWith(argv, prefix)))
  return rules.every((rule) => rule !== undefined) ? `fleet.autoApproveCommands: ${rules.map(shownArgv).join("; ")}` : undefined
}
