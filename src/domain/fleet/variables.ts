/** The environment variables that a run sets for its setup and its command. */
import { secrecyOf } from "../secrets/names.ts"
import { MARKER, type RedactOptions, redactArgv, secretsInArgv } from "../secrets/redact.ts"
import { isPlaceholder } from "../secrets/values.ts"

export type Variables = Readonly<Record<string, string>>

const MAX_VARIABLES = 256

const NAME = /^[A-Za-z_][\w.()-]{0,255}$/
const SET_BY_AGENT = /^(?:W2M_(?:INDEX(?:_TOTAL)?|TASK_ID|MODE|MACHINE_(?:ID|NAME)|STAGE_INDEX)|FARHAND_JOB|PWD)$/i

/** In the order of their names, which is the order in which they are hashed and shown. */
export const entriesOf = (env: Variables = {}): Array<[name: string, value: string]> =>
  Object.entries(env).toSorted(([a], [b]) => (a < b ? -1 : 1))

export const namesOf = (env?: Variables): Array<string> => entriesOf(env).map(([name]) => name)

/** Why these variables cannot be set alike on every machine. It quotes no value, and no name that may be one. */
export const variablesProblem = (env?: Variables): string | undefined => {
  const entries = entriesOf(env)
  if (entries.length > MAX_VARIABLES) return `env takes at most ${MAX_VARIABLES} variables.`
  const caseBlind = new Map<string, [string, string]>()
  for (const [name, value] of entries) {
    if (!NAME.test(name) || name === "__proto__") {
      return "env has a name that no variable can have. Use letters, digits and _, and start with a letter."
    }
    if (SET_BY_AGENT.test(name)) return `env cannot set ${name}, which the agent sets itself. Choose another name.`
    const [twin, twinValue = value] = caseBlind.get(name.toUpperCase()) ?? []
    if (twinValue !== value) return `${twin} and ${name} are one variable on Windows. Give them the same value.`
    caseBlind.set(name.toUpperCase(), [name, value])
  }
  return undefined
}

/** Such a name hides all of its value, spaces and quotes included. */
const isSecret = (name: string, value: string) => secrecyOf(name) === "certain" && !isPlaceholder(value)

const secretsIn = (name: string, value: string) =>
  isSecret(name, value) ? [value] : secretsInArgv([`${name}=${value}`]).filter((secret) => value.includes(secret))

export const secretsInVariables = (env?: Variables): Array<string> =>
  entriesOf(env).flatMap(([name, value]) => secretsIn(name, value))

const hiddenValue = (name: string, value: string, options?: RedactOptions) => {
  const [hidden = ""] = isSecret(name, value) ? [] : redactArgv([`${name}=${value}`], options)
  return hidden.startsWith(`${name}=`) ? hidden.slice(name.length + 1) : MARKER
}

export const redactVariables = (env: Variables, options?: RedactOptions): Variables =>
  Object.fromEntries(entriesOf(env).map(([name, value]) => [name, hiddenValue(name, value, options)]))

/** The variables whose hidden part may be a program or a piece of a script, as in `RESTIC_PASSWORD_COMMAND`. */
export const mayHideCodeIn = (env?: Variables): Variables =>
  Object.fromEntries(
    entriesOf(env).filter(([name, value]) =>
      secretsIn(name, value).some((secret) =>
        secret === value
          ? /(?:COMMAND|CMD|HELPER|PROVIDER|PROGRAM|SCRIPT|EXEC|ASKPASS)$/i.test(name)
          : /[;&|()<>`$\n]/.test(secret),
      ),
    ),
  )
