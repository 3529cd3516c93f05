/** Commands run without a shell, so an operator would reach the first program as an argument and the rest never run. */
import { programName } from "./agent/programs.ts"

type Argv = ReadonlyArray<string>

const OPERATOR = /^(?:&&|\|\|?|[;&<]|[12&]?>>?(?![=\d]).*)$/
const CHAINS = /^(?:&&|\|\|)$/

/** These read their arguments as one line of shell. */
export const isShellLine = ([program = ""]: Argv) => /^(?:cmd|powershell|pwsh)$/.test(programName(program))

/** A program that only prints its arguments, or one given as text, may well be handed an operator on purpose. */
const takesAnyText = ([program = "", flag = ""]: Argv) =>
  /^(?:echo|printf)$/.test(program) ||
  (/^(?:node|python[\d.]*|py|ruby|perl)$/.test(programName(program)) && /^(?:-[cep]|--eval|--print)$/.test(flag))

/** The first word of a setup step that only a shell would understand. `find -exec` ends its command with `;`. */
export const operatorInStep = (argv: Argv): string | undefined =>
  isShellLine(argv)
    ? undefined
    : argv.find((word) => OPERATOR.test(word) && !(word === ";" && argv.some((one) => /^-exec(dir)?$/.test(one))))

/** The word with which a command tries to chain another to itself. */
export const chainInCommand = (argv: Argv): string | undefined =>
  isShellLine(argv) || takesAnyText(argv) ? undefined : argv.find((word) => CHAINS.test(word))

/** The words of a typed line. Double quotes keep text together; outside them an operator is a word even without spaces. */
export const wordsOfLine = (line: string): Array<string> =>
  (line.trim().match(/&&|\|\|?|[12]?>&[12]|[;&\n]|(?:"[^"]*"|&(?=\w+=)|[^\s";&|])+/g) ?? []).map((word) =>
    word === "\n" ? ";" : word.replaceAll('"', ""),
  )

/** The steps that a chain of `&&` or `;` stands for. Undefined when it has a pipe, a redirection or the like. */
export const stepsOfChain = (argv: Argv): Array<Array<string>> | undefined => {
  const steps: Array<Array<string>> = [[]]
  for (const word of argv) {
    if (word === "&&" || word === ";") steps.push([])
    else if (OPERATOR.test(word)) return undefined
    else steps.at(-1)?.push(word)
  }
  return steps.filter((step) => step.length > 0)
}
