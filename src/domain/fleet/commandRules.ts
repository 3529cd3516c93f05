import { forbiddenArgument, programName, wordsOf } from "./agent/allowList.ts"
import type { FleetConfig } from "./config.ts"
import { shownArgv } from "./wording.ts"

type Argv = ReadonlyArray<string>

const startsWith = (argv: Argv, prefix: Argv) => prefix.every((word, place) => argv[place] === word)

const byProgramName = ([program = "", ...rest]: Argv) => [programName(program), ...rest]

/** `allowedCommands` only spares a trip to the agents, which resolve the program themselves; so names are enough. */
export const isAllowed = ({ allowedCommands }: FleetConfig, argv: Argv): boolean =>
  allowedCommands.length === 0 ||
  allowedCommands.some((prefix) => startsWith(byProgramName(argv), byProgramName(wordsOf(prefix))))

export interface Intent {
  /** The command, and `setup` if there is one. */
  readonly commands: ReadonlyArray<Argv>
  readonly items: Argv
  readonly sync: boolean
  readonly fetchesFiles: boolean
}

/**
 * The rule that lets a run go ahead without a question. Words match exactly, so `node` does not cover `./node`, and
 * what follows may not load other code. Sync decides what a covered command executes, and artifacts read any file of
 * the project, so a prefix covers neither.
 */
export const autoApproval = (
  config: FleetConfig,
  { commands, items, sync, fetchesFiles }: Intent,
): string | undefined => {
  if (fetchesFiles || (sync && !config.autoApproveSync)) return undefined
  const prefixes = config.autoApproveCommands.map(wordsOf)
  const filled = (word: string) =>
    word.includes("{items}") ? items.map((item) => word.replaceAll("{items}", () => item)) : [word]
  const covers = (prefix: Argv, argv: Argv) =>
    startsWith(argv, prefix) && forbiddenArgument(prefix, argv.slice(prefix.length).flatMap(filled)) === undefined
  const rules = commands.map((argv) => prefixes.find((prefix) => covers(prefix, argv)))
  return rules.every((rule) => rule !== undefined)
    ? `fleet.autoApproveCommands: ${rules.map(shownArgv).join("; ")}`
    : undefined
}
