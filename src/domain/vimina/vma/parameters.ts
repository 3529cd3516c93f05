/** The variables that a script declares with `param`, and the values that a run gives them. */
import * as Result from "effect/Result"
import { maskedText, namesPassword } from "../../desktop/labels.ts"
import { InvalidInput } from "../../errors.ts"
import { type Value, shown } from "./values.ts"

/** By the names that the caller wrote. */
export type Variables = Readonly<Record<string, string>>
/** By the names that the script declares. */
export type Given = ReadonlyMap<string, Value>

const plain = (name: string) =>
  name
    .normalize("NFKC")
    .replace(/[^\p{L}\p{N}\p{M}]/gu, "")
    .toLowerCase()

/** Case, spaces and punctuation do not count, so that the column "First name" fills `First_name`. */
export const parameterFor = (parameters: Iterable<string>, written: string): string | undefined => {
  const wanted = plain(written)
  return [...parameters].find((name) => plain(name) === wanted)
}

const invalid = (problem: string) => Result.fail(new InvalidInput({ problem }))

export const givenTo = (
  parameters: ReadonlyMap<string, boolean>,
  variables: Variables,
): Result.Result<Given, InvalidInput> => {
  const given = new Map<string, Value>()
  for (const [written, text] of Object.entries(variables)) {
    const name = parameterFor(parameters.keys(), written)
    if (name === undefined) {
      const known = parameters.size > 0 ? `It has: ${[...parameters.keys()].join(", ")}.` : 'Declare it with "param".'
      return invalid(`the script has no param ${JSON.stringify(shown(written, 80))}. ${known}`)
    }
    if (given.has(name)) return invalid(`the param ${name} is given twice.`)
    given.set(name, text)
  }
  const missing = [...parameters].flatMap(([name, hasDefault]) => (hasDefault || given.has(name) ? [] : [name]))
  return missing.length > 0 ? invalid(`the script needs a value for: ${missing.join(", ")}.`) : Result.succeed(given)
}

/** The script as the approval question shows it: a variable can decide what is typed or started. */
export const withVariables = (script: string, variables: Variables): string =>
  [
    ...Object.entries(variables).map(
      ([name, text]) =>
        `// Given: ${JSON.stringify(name)} = ${namesPassword(name) ? maskedText(text) : JSON.stringify(text)}`,
    ),
    script,
  ].join("\n")
