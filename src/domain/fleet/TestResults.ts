import * as Schema from "effect/Schema"

export const TestStatus = Schema.Literals(["passed", "failed", "skipped"])
export type TestStatus = typeof TestStatus.Type

export const TestCase = Schema.Struct({
  /** Relative to the project, with `/`; empty when the report names no file or class. */
  file: Schema.String,
  /** With its enclosing suites, joined by ` > `. */
  name: Schema.String,
  status: TestStatus,
  duration_ms: Schema.Finite,
  message: Schema.optionalKey(Schema.String),
})
export type TestCase = typeof TestCase.Type

/** What the JUnit files of one execution said. */
export const TestResults = Schema.Struct({
  cases: Schema.Array(TestCase),
  /** Files that matched and could not be read. Unreadable is not failed. */
  unreadable: Schema.Array(Schema.Struct({ path: Schema.String, problem: Schema.String })),
})
export type TestResults = typeof TestResults.Type
