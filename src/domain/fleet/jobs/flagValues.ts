// The values of `--require` and `--assign`, which a job spells as the command line does.
import * as Result from "effect/Result"

type Texts = ReadonlyArray<string>

const pairs = (flag: string, texts: Texts, form: RegExp, example: string) =>
  Result.all(
    texts.map((text) => {
      const [, name, value] = form.exec(text) ?? []
      return name && value
        ? Result.succeed([name, value] as const)
        : Result.fail(`${flag} ${text} must look like ${example}`)
    }),
  )

export const requirementsOf = (texts: Texts) =>
  Result.map(pairs("--require", texts, /^([\w.-]+) ?@?((?<=@).+|[<>=^~].+)$/, `"node>=22" or node@22`), (tools) =>
    tools.length > 0 ? { toolchain: Object.fromEntries(tools) } : undefined,
  )

export const assignmentsOf = (texts: Texts) =>
  Result.map(pairs("--assign", texts, /^(.+)=(\d+(?:,\d+)*)$/, "mac=0,1"), (assigned) =>
    assigned.length === 0
      ? undefined
      : Object.fromEntries(
          [...Map.groupBy(assigned, ([name]) => name)].map(([name, all]) => [
            name,
            all.flatMap(([, list]) => list.split(",").map(Number)),
          ]),
        ),
  )
