import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "../config/fields.ts"

const compile = (source: string, flags = "iu") => new RegExp(source, flags)

/** A case-insensitive regular expression. One that does not compile is refused when the config loads. */
export const Pattern = Schema.NonEmptyString.check(
  Schema.makeFilter((source: string) => {
    try {
      return compile(source) !== undefined
    } catch (error) {
      return `${(error as Error).message}. In a regular expression, write each backslash of a path twice`
    }
  }),
)

export const WindowRule = Schema.Union([
  Pattern,
  Schema.Struct({
    exe: Pattern.annotate({
      description: "Matches the executable's file name or its whole path. A Linux path must match in its own case.",
    }),
    title: optional(Pattern, "The window's title must match too."),
    host: optional(Pattern, "The machine's whole name must match too: its key in `hosts`, `default` or `local`."),
    realInput: optional(Schema.Boolean, "Also answers the question about the real mouse and keyboard."),
  }),
])
export type WindowRule = typeof WindowRule.Type

export const allowsRealInput = (rule: WindowRule): boolean => typeof rule !== "string" && rule.realInput === true

export interface RuledWindow {
  readonly title: string
  readonly executablePath: string | null
}

export const isLinuxPath = (path: string | null): boolean => path?.startsWith("/") ?? false

/** On Linux a backslash is a letter like any other. */
export const fileNameOf = (path: string): string => path.split(isLinuxPath(path) ? "/" : /[\\/]/).at(-1) ?? ""

/** On Linux, `Mousepad` and `mousepad` are two programs. */
const matchesExecutable = (source: string, path: string | null) =>
  path !== null && [fileNameOf(path), path].some((text) => compile(source, isLinuxPath(path) ? "u" : "iu").test(text))

/**
 * The first rule that covers actions on this window, as text for `Change.allowedBy`. A title can only narrow a rule,
 * because any web page or file name can set it.
 */
export const allowingRule = (
  rules: ReadonlyArray<WindowRule>,
  machine: string,
  window: RuledWindow,
): string | undefined => {
  const found = rules.find((rule) =>
    typeof rule === "string"
      ? matchesExecutable(rule, window.executablePath)
      : matchesExecutable(rule.exe, window.executablePath) &&
        (rule.title === undefined || compile(rule.title).test(window.title)) &&
        (rule.host === undefined || compile(`^(?:${rule.host})$`).test(machine)),
  )
  return found === undefined ? undefined : JSON.stringify(found)
}

/** For a window that was seen earlier. A rule that rests on the title is tried again on `now`: a browser may have gone to another page. */
export const allowingRuleNow = <E, R>(
  rules: ReadonlyArray<WindowRule>,
  machine: string,
  seen: RuledWindow,
  now: Effect.Effect<RuledWindow | undefined, E, R>,
): Effect.Effect<string | undefined, E, R> => {
  const untitled = allowingRule(
    rules.filter((rule) => typeof rule === "string" || rule.title === undefined),
    machine,
    seen,
  )
  if (untitled !== undefined || allowingRule(rules, machine, seen) === undefined) return Effect.succeed(untitled)
  return Effect.map(now, (window) => window && allowingRule(rules, machine, window))
}

export const matchesTitleOrExecutable = (patterns: ReadonlyArray<string>, window: RuledWindow): boolean =>
  patterns.some((source) => compile(source).test(window.title) || matchesExecutable(source, window.executablePath))
