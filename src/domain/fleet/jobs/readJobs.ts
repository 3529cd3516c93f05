// Reads `farhand.yaml`. Whoever can commit to the project writes it, so it may describe work and nothing else.
import * as Yaml from "effect/encoding/Yaml"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { decodeStrictly } from "../../decodeStrictly.ts"
import { wordsOfLine } from "../shellSyntax.ts"
import { Job, type Jobs, lists } from "./Job.ts"

type Read<A = unknown> = Result.Result<A, string>

const JOB_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]{0,99}$/u
/** An alias lets a small file stand for a huge one. */
const MAX_VALUES = 500_000

const folded = (key: string) => key.toLowerCase().replace(/[-_]/g, "")

/** The agent's config spells a flag in camel case and a list in the plural, so a job may too. */
const KEYS = new Map([
  ...Object.keys(Job.fields).map((key) => [folded(key), key] as const),
  ["labels", "label"],
  ["lockfiles", "lock-file"],
])

/** Flags that say where a run goes, with which credentials, or where its output lands. */
const NOT_THE_PROJECTS = /^(?:ssh|rabbit|relay|insecure|config|project|include|out|json|quiet|detach|\w*token)$/

const PLAIN_SCALAR = /(?<![^\s[{,])(?:[-+]?\.?\d[\w.+-]*|true|false)(?![^\s\]},])/gi

/** What YAML reads as a number or a switch, and would not give back as it is written: `20.10`, `007`, `True`. */
const respelled = (text: string) =>
  new Map(
    [...new Set(text.match(PLAIN_SCALAR))]
      .map((written) => [Result.getOrUndefined(Yaml.parse(written)), written] as const)
      .filter(([value, written]) => String(value) !== written),
  )

const jobReader = (text: string) => {
  const odd = respelled(text)
  let values = 0

  const word = (value: unknown): Read => {
    if (++values > MAX_VALUES) return Result.fail(`the file has over ${MAX_VALUES} values, the limit.`)
    if (Predicate.isObject(value))
      return Result.fail('put quotes round a word that has a brace or a colon, as in "{items}".')
    if (typeof value !== "number" && typeof value !== "boolean") return Result.succeed(value)
    return odd.has(value)
      ? Result.fail(`YAML reads ${odd.get(value)} as ${value}. Put quotes round it.`)
      : Result.succeed(String(value))
  }
  const words = (value: unknown): Read => Result.all([value].flat().map(word))

  const command = (value: unknown): Read => {
    if (typeof value !== "string") return words(value)
    return /(?:^|[\s=])'/.test(value.replace(/"[^"]*"/g, "")) || value.split('"').length % 2 === 0
      ? Result.fail("only a pair of double quotes keeps words together. Use those, or write the command as a list.")
      : value.trim().includes("\n")
        ? Result.fail("a command has one line, as there is no shell. Give setup a list of steps, or use a script.")
        : Result.succeed(wordsOfLine(value))
  }

  const steps = (all: ReadonlyArray<unknown>): Read => {
    const isWord = (step: unknown) => !Array.isArray(step) && !/\s/.test(String(step))
    return all.length > 1 && (all.every(isWord) || all.some((step) => isWord(step) && String(step).startsWith("-")))
      ? Result.fail("this may be one step or several. Write one as `npm ci`, and several as `[[./configure], [make]]`.")
      : Result.all(all.map(command))
  }

  const variable = ([name, value]: readonly [string, unknown]): Read<readonly [string, unknown]> =>
    value === null || value === undefined
      ? Result.fail(`a job cannot pass on a variable of this machine. Give each a value, or "" for an empty one.`)
      : Result.map(word(value), (text) => [name, text] as const)
  const assignment = (text: unknown) => {
    const [name = "", value] = String(text).split(/=(.*)/s)
    return [name, value] as const
  }
  const variables = (value: unknown): Read => {
    const entries = Predicate.isObject(value) ? Object.entries(value) : [value].flat().map(assignment)
    return Result.map(Result.all(entries.map(variable)), Object.fromEntries)
  }

  const valueOf = (key: string, value: unknown): Read => {
    if (key === "run") return command(value)
    if (key === "setup") return steps([value].flat())
    if (key === "env") return variables(value)
    return Object.hasOwn(lists, key) ? words(value) : key === "cwd" ? word(value) : Result.succeed(value)
  }

  /** Gives each key its one spelling and form, and leaves the rest to the schema. */
  return (name: string, job: unknown): Read =>
    Result.gen(function* () {
      if (!Predicate.isObject(job)) return yield* Result.fail(`jobs.${name} must have keys, such as \`run: npm test\`.`)
      const read = new Map<string, unknown>()
      for (const [written, value] of Object.entries(job).filter(([, value]) => value !== null)) {
        const key = KEYS.get(folded(written)) ?? written
        if (NOT_THE_PROJECTS.test(folded(key)))
          return yield* Result.fail(
            `jobs.${name}.${key} is not for a project's file to choose. Give it on the command line or in your config.`,
          )
        if (read.has(key)) return yield* Result.fail(`jobs.${name} has ${key} twice.`)
        read.set(key, yield* Result.mapError(valueOf(key, value), (problem) => `jobs.${name}.${key}: ${problem}`))
      }
      return Object.fromEntries(read)
    })
}

const decode = decodeStrictly(Schema.Struct({ jobs: Schema.Record(Schema.String, Job) }))

/** The failure is a text for the file's writer. */
export const readJobs = (text: string): Read<Jobs> =>
  Result.gen(function* () {
    const file = yield* Result.mapError(
      Yaml.parse(text),
      ({ message }) => `it is not YAML: ${message.replace(/(?<!Duplicate key) '.*'/s, "")}.`,
    )
    if (!Predicate.isObject(file) || !Predicate.isObject(file.jobs))
      return yield* Result.fail("it must start with `jobs:`, and each job's name must stand under that.")
    const readJob = jobReader(text)
    const read = []
    for (const [name, job] of Object.entries(file.jobs)) {
      if (!JOB_NAME.test(name))
        return yield* Result.fail("a job's name may have letters, digits, _, ., : and -, and no space.")
      read.push([name, yield* readJob(name, job)] as const)
    }
    return new Map(Object.entries((yield* decode({ ...file, jobs: Object.fromEntries(read) })).jobs))
  })
