import * as Xml from "effect/encoding/Xml"
import * as Result from "effect/Result"
import { shortened } from "../shortened.ts"
import { printable } from "./terminalText.ts"
import type { TestCase, TestResults } from "./TestResults.ts"

export const MAX_JUNIT_BYTES = 64 * 1024 * 1024
const MAX_MESSAGE = 1000

export interface JUnitFile {
  readonly path: string
  readonly data: Uint8Array
}

const forwardSlashes = (path: string) => path.replace(/^file:\/\/(?:\/(?=[a-z]:))?/i, "").replaceAll("\\", "/")

/** The same test must get the same name under every root and separator. */
const projectRelative = (path: string, root: string) => {
  const plain = forwardSlashes(path)
  const prefix = `${forwardSlashes(root).replace(/\/$/, "")}/`
  const inside = plain.slice(0, prefix.length).toLowerCase() === prefix.toLowerCase()
  return (inside ? plain.slice(prefix.length) : plain).replace(/^\.\//, "")
}

// Node's runner escapes the quotes of an attribute twice.
const attribute = (element: Xml.Element, name: string) =>
  (element.attributes[name] ?? "").replaceAll("&quot;", '"').trim()

const testCase = (element: Xml.Element, suites: ReadonlyArray<Xml.Element>, root: string): TestCase => {
  const className = attribute(element, "classname")
  const path = [element, ...suites.toReversed()].map((node) => attribute(node, "file")).find(Boolean)
  // Node's runner gives every test the class "test", and names its suites by nesting them.
  const fromNode = className === "test"
  const file = projectRelative(path ?? (fromNode ? "" : className), root)
  const owners = fromNode || className === "" ? suites.map((suite) => attribute(suite, "name")) : [className]
  const named = (text: string) => (forwardSlashes(text).endsWith(file) ? projectRelative(text, root) : text)
  const name = [
    ...owners.map(named).filter((owner) => owner !== "" && owner !== file),
    named(attribute(element, "name")),
  ].join(" > ")
  const seconds = Number(attribute(element, "time"))
  const common = {
    file,
    name,
    duration_ms: Number.isFinite(seconds * 1000) && seconds > 0 ? Math.round(seconds * 1000) : 0,
  }

  const failure = Xml.children(element, "failure")[0] ?? Xml.children(element, "error")[0]
  const skipped = Xml.children(element, "skipped")[0]
  // A test marked "to do" may fail without failing the run.
  if (failure === undefined || skipped?.attributes.type === "todo") {
    const notRun = skipped !== undefined || /^(notrun|disabled|skipped)$/.test(attribute(element, "status"))
    return { ...common, status: notRun ? "skipped" : "passed" }
  }
  return {
    ...common,
    status: "failed",
    message: shortened(attribute(failure, "message") || Xml.text(failure).trim(), MAX_MESSAGE),
  }
}

const casesUnder = (element: Xml.Element, suites: ReadonlyArray<Xml.Element>, root: string): Array<TestCase> => {
  if (element.name === "testcase") return [testCase(element, suites, root)]
  const enclosing = element.name === "testsuite" ? [...suites, element] : suites
  return element.children.flatMap((child) => (typeof child === "string" ? [] : casesUnder(child, enclosing, root)))
}

const readFile = (data: Uint8Array, root: string): Result.Result<Array<TestCase>, string> => {
  if (data.length > MAX_JUNIT_BYTES) return Result.fail(`it is larger than ${MAX_JUNIT_BYTES >> 20} MiB`)
  // Runners copy a test's output into the report, colour codes and all, which XML forbids.
  const text = printable(new TextDecoder().decode(data).replace(/&#(?:27|x1b);/gi, "\x1b")).trim()
  return Xml.parse(text, { maxDepth: 64, maxTokenSize: MAX_JUNIT_BYTES, maxElementSize: 4 * MAX_JUNIT_BYTES }).pipe(
    Result.mapError((error) => `it is not well-formed UTF-8 XML: ${error.message}`),
    Result.flatMap((top) =>
      top.name === "testsuites" || top.name === "testsuite"
        ? Result.succeed(casesUnder(top, [], root))
        : Result.fail(`its root element is <${top.name}>, not <testsuites> or <testsuite>`),
    ),
  )
}

/** Merges the JUnit files of one execution. `root` is the project's folder on the machine that wrote them. */
export const readJUnit = (files: ReadonlyArray<JUnitFile>, root: string): TestResults => {
  const read = files.map(({ path, data }) => ({ path, result: readFile(data, root) }))
  return {
    cases: read.flatMap(({ result }) => (Result.isSuccess(result) ? result.success : [])),
    unreadable: read.flatMap(({ path, result }) =>
      Result.isFailure(result) ? [{ path, problem: result.failure }] : [],
    ),
  }
}
