import { type Line, parse, stringify } from "ssh-config"
import { matchesHostPatterns } from "./hostPatterns.ts"

/** OpenSSH's own limit, which also ends a file that includes itself. */
const MAX_INCLUDE_DEPTH = 16

/** Settings by lower-case keyword. Each keeps its first value, except `identityfile`, which collects them. */
export type SshOptions = ReadonlyMap<string, ReadonlyArray<string>>

export interface SshConfigQuery {
  readonly alias: string
  readonly user: string | undefined
  readonly localUser: string
  /** The texts of the files that an `Include` pattern names, in order. */
  readonly include: (pattern: string) => ReadonlyArray<string>
}

/** The parser throws a `TypeError` of its own on a `Match` line that lacks a value. */
const linesOf = (text: string): ReadonlyArray<Line> => {
  try {
    return parse(text)
  } catch (cause) {
    throw cause instanceof TypeError ? new Error("a line lacks its value, as a bare Match does", { cause }) : cause
  }
}

const words = (value: string | ReadonlyArray<{ readonly val: string }>) =>
  typeof value === "string" ? [value.trim()] : value.map((word) => word.val)

/** The value with its quotes, for a shell to read. */
const asWritten = (line: Line) =>
  stringify([line] as never)
    .replace(/^\s*\w+\s*=?/, "")
    .trim()

/**
 * What an ssh_config text says about one alias. Throws when the text cannot be parsed. `Match exec` runs
 * nothing and never matches. The parser's own `compute` is not used because it skips `Include`.
 */
export const sshOptionsFor = (text: string, query: SshConfigQuery): SshOptions => {
  const options = new Map<string, ReadonlyArray<string>>()

  const subjectOf = (criterion: string) =>
    new Map([
      ["host", options.get("hostname")?.[0]?.replaceAll("%h", query.alias) ?? query.alias],
      ["originalhost", query.alias],
      ["user", query.user ?? options.get("user")?.[0] ?? query.localUser],
      ["localuser", query.localUser],
    ]).get(criterion)

  const meets = ([keyword, value]: [string, Parameters<typeof words>[0]]) => {
    const criterion = keyword.toLowerCase().replace(/^!/, "")
    if (criterion === "all" || criterion === "final") return !keyword.startsWith("!")
    const subject = subjectOf(criterion)
    if (subject === undefined) return false
    return (
      matchesHostPatterns(
        words(value).flatMap((list) => list.split(",")),
        subject,
      ) !== keyword.startsWith("!")
    )
  }

  const read = (lines: ReadonlyArray<Line>, depth: number) => {
    if (depth > MAX_INCLUDE_DEPTH) throw new Error(`Include goes more than ${MAX_INCLUDE_DEPTH} files deep`)
    for (const line of lines) {
      if (!("param" in line)) continue
      const keyword = line.param.toLowerCase()
      const values = words(line.value)
      if ("config" in line) {
        const applies =
          "criteria" in line ? Object.entries(line.criteria).every(meets) : matchesHostPatterns(values, query.alias)
        if (applies) read(line.config, depth)
      } else if (keyword === "include") {
        for (const included of values.flatMap(query.include)) read(linesOf(included), depth + 1)
      } else if (keyword === "identityfile") {
        options.set(keyword, [...(options.get(keyword) ?? []), ...values])
      } else if (!options.has(keyword) && !(keyword === "proxycommand" && options.has("proxyjump"))) {
        options.set(keyword, keyword === "proxycommand" ? [asWritten(line)] : values)
      }
    }
  }

  read(linesOf(text), 0)
  return options
}

export interface Destination {
  readonly host: string
  readonly user?: string
  readonly port?: number
}

/** Reads `[ssh://][user@]host[:port]`, where the user may hold `@` and the host may be an IPv6 address. */
export const parseDestination = (text: string): Destination => {
  const whole = text.trim().replace(/^ssh:\/\//, "")
  const at = whole.lastIndexOf("@")
  const address = whole.slice(at + 1)
  const [, host = address, port] = /^\[(.+)\](?::(\d+))?$/.exec(address) ?? /^([^:]+):(\d+)$/.exec(address) ?? []
  return { host, ...(at > 0 && { user: whole.slice(0, at) }), ...(port && { port: Number(port) }) }
}
