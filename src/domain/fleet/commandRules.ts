import { holdAgainst, reportsOf, wordsOf } from "./agent/allowList.ts"
import type { Slice } from "./agent/command.ts"
import { programName } from "./agent/programs.ts"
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
  readonly setsVariables?: boolean
  readonly junit?: Argv | undefined
}

/**
 * The rule that lets a run go ahead without a question. Words match exactly, so `node` does not cover `./node`, and
 * what follows must be what the rule foresaw. Sync decides what a covered command executes, a variable can load other
 * code, and artifacts read any file of the project, so a prefix covers none of them.
 */
export const autoApproval = (
  config: FleetConfig,
  { commands, items, sync, fetchesFiles, setsVariables, junit = [] }: Intent,
): string | undefined => {
  if (fetchesFiles || setsVariables || (sync && !config.autoApproveSync)) return undefined
  const prefixes = config.autoApproveCommands.map(wordsOf)
  // Any item may come first in a batch, or after another.
  const batches = items.length > 0 ? items.map((item) => [item, item]) : [undefined]
  const covers = (rule: Argv, argv: Argv) =>
    rule[0] === argv[0] &&
    batches.every((batch) => {
      // No rule names so high a number, so no slice's own number is what matches.
      const slice: Slice = { mode: "split", index: 1e9, index_total: 2e9, ...(batch && { items: batch }) }
      const held = holdAgainst(rule, { argv, slice, isReport: (path) => reportsOf({ ...slice, junit })(path) })
      return held !== undefined && held.forbidden === undefined
    })
  const rules = commands.map((argv) => prefixes.find((prefix) => covers(prefix, argv)))
  return rules.every((rule) => rule !== undefined)
    ? `fleet.autoApproveCommands: ${rules.map(shownArgv).join("; ")}`
    : undefined
}
