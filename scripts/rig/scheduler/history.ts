import { appendFileSync, existsSync, readFileSync } from "node:fs"
import { inInstance } from "../paths.ts"

export interface SchtasksCall {
  readonly args: ReadonlyArray<string>
  readonly exitCode: number
  readonly output: string
  /** The definition that a `/Create /XML` registered. */
  readonly xml?: string
  /** Names of the tasks that exist after this call. */
  readonly tasks: ReadonlyArray<string>
}

const file = inInstance("schtasks.jsonl")

export const recordCall = (call: SchtasksCall) => appendFileSync(file, `${JSON.stringify(call)}\n`)

/** Every call of schtasks since the instance started, oldest first. */
export const schtasksCalls = (): Array<SchtasksCall> =>
  existsSync(file)
    ? readFileSync(file, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : []
