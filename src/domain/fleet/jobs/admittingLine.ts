import { NO_SLICE, ruleFor } from "../agent/allowList.ts"
import { namesOf, variablesProblem } from "../variables.ts"
import type { Job } from "./Job.ts"

/** Only words that a POSIX shell, cmd.exe and PowerShell all leave alone inside double quotes. */
const isSafeToPaste = (argv: ReadonlyArray<string>) =>
  argv.every((word) => /^[\p{L}\p{N}_@+=:,./{}[\]*-]+$/u.test(word))

/** The agent's command line that admits these jobs, and the commands that need an entry in its config file. */
export const admittingLine = (jobs: ReadonlyArray<Job>) => {
  const commands = jobs.flatMap(({ setup = [], run }) => [...setup, run])
  const names = jobs.flatMap(({ env }) => (variablesProblem(env) ? [] : namesOf(env)))
  const flags = [
    ...(jobs.some(({ sync }) => sync) ? ["--accept-sync"] : names.map((name) => `--accept-env "${name}"`)),
    ...commands
      .filter(isSafeToPaste)
      .map((argv) => `--allow ${ruleFor({ argv, slice: NO_SLICE, isReport: () => false })}`),
  ]
  return {
    line: ["farhand agent", ...new Set(flags)].join(" "),
    others: commands.filter((argv) => !isSafeToPaste(argv)),
  }
}
