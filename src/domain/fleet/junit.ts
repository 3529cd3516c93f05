import { isUtf8 } from "node:buffer"
import * as Xml from "effect/encoding/Xml"
import * as Result from "effect/Result"
import { withoutDigests } from "../secrets/redact.ts"
import { shortened } from "../shortened.ts"
import { EXPECTED_FAILURE } from "./runners/Reader.ts"
import { printable } from "./terminalText.ts"
import { packCases, type TestCase, type TestResults } from "./TestResults.ts"

export const MAX_JUNIT_BYTES = 64 * 1024 * 1024
const MAX_MESSAGE = 1000

export interface JUnitFile {
  readonly path: string
  readonly data: Uint8Array
}

interface Context {
  readonly root: string
  readonly hide: (text: string) => string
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

const childNamed = ({ children }: Xml.Element, names: RegExp) =>
  children.find((child): child is Xml.Element => typeof child !== "string" && names.test(child.name))

const FAILURE = /^(?:failure|error)$/
/** How Surefire, nextest and others record a try that failed before the last one. */
const EARLIER_FAILURE = /^(?:(?:flaky|rerun)(?:Failure|Error)|rerun|retry)$/

const messageOf = (element: Xml.Element, { hide }: Context) =>
  shortened(withoutDigests(hide(attribute(element, "message") || Xml.text(element).trim())), MAX_MESSAGE)

const outcomeOf = (element: Xml.Element, context: Context): Pick<TestCase, "status" | "message" | "flaky"> => {
  const [failure, skipped] = [childNamed(element, FAILURE), childNamed(element, /^skipped$/)]
  const stated = `${attribute(element, "status")} ${attribute(element, "result")}`
  // A test marked "to do" may fail without failing the run.
  if (skipped?.attributes.type === "todo") return { status: "skipped", ...(failure && EXPECTED_FAILURE) }
  if (skipped?.attributes.type === "pytest.xfail" && !failure) return { status: "skipped", ...EXPECTED_FAILURE }
  const flaky = /\bflaky\b/i.test(stated)
  if (failure && !flaky) return { status: "failed", message: messageOf(failure, context) }
  if (/\b(?:fail(?:ed|ure)?|error(?:ed)?|timed?out)\b/i.test(stated)) return { status: "failed" }
  if (skipped || /\b(?:notrun|disabled|skip(?:ped)?|ignored|pending|suppressed)\b/i.test(stated))
    return { status: "skipped" }
  const earlier = failure ?? childNamed(element, EARLIER_FAILURE)
  if (earlier) return { status: "passed", flaky: true, message: messageOf(earlier, context) }
  return { status: "passed", ...(flaky && { flaky }) }
}

const testCase = (element: Xml.Element, suites: ReadonlyArray<Xml.Element>, context: Context): TestCase => {
  const { root, hide } = context
  const className = attribute(element, "classname")
  const path = [element, ...suites.toReversed()].map((node) => attribute(node, "file")).find(Boolean)
  // Node's runner gives every test the class "test", and names its suites by nesting them.
  const fromNode = className === "test"
  const file = projectRelative(path ?? (fromNode ? "" : className), root)
  const owners = fromNode || className === "" ? suites.map((suite) => attribute(suite, "name")) : [className]
  const named = (text: string) => {
    const relative = projectRelative(text, root)
    const isPath = file === "" ? relative.length < text.length : forwardSlashes(text).endsWith(file)
    return isPath ? relative : text
  }
  const name = [
    ...owners.map(named).filter((owner) => owner !== "" && owner !== file),
    named(attribute(element, "name")),
  ].join(" > ")
  const seconds = Number(attribute(element, "time"))
  return {
    file: path === undefined ? hide(file) : file,
    name: hide(name),
    duration_ms: Number.isFinite(seconds * 1000) && seconds > 0 ? Math.round(seconds * 1000) : 0,
    ...outcomeOf(element, context),
  }
}

/** pytest's names are unique, but its rerun plugin writes a try that failed as one more case that passed. */
const withoutReruns = (cases: ReadonlyArray<TestCase>) => {
  const isRerunOf = (a?: TestCase, b?: TestCase) => a?.status === "passed" && a.name === b?.name && a.file === b.file
  return cases.flatMap((test, place) => {
    if (isRerunOf(test, cases[place + 1])) return []
    return isRerunOf(cases[place - 1], test) && test.status === "passed" ? { ...test, flaky: true } : test
  })
}

/** These never write a retry as a test case of its own. */
const ONE_CASE_A_TEST = /^(?:vitest|jest|mocha) tests$/i

/** Keeps a failed test apart from another of its name, which would pass for its retry. */
const withNamesakesApart = (cases: ReadonlyArray<TestCase>) => {
  if (cases.every(({ status }) => status !== "failed")) return cases
  const passed = new Set(cases.filter(({ status }) => status === "passed").map(({ file, name }) => file + name))
  return cases.map((test) =>
    test.status === "failed" && passed.has(test.file + test.name)
      ? { ...test, name: `${test.name} (one of that name)` }
      : test,
  )
}

const casesUnder = (element: Xml.Element, suites: ReadonlyArray<Xml.Element>, context: Context): Array<TestCase> => {
  if (element.name === "testcase") return [testCase(element, suites, context)]
  const enclosing = element.name === "testsuite" ? [...suites, element] : suites
  const inside = element.children.flatMap((child) =>
    typeof child === "string" ? [] : casesUnder(child, enclosing, context),
  )
  const cases = attribute(element, "name") === "pytest" ? withoutReruns(inside) : inside
  if (!/^testsuites?$/.test(element.name)) return cases
  // A suite that broke outside its tests says so in a child of its own, or only in its counts.
  const own = childNamed(element, FAILURE)
  const declared = Number(attribute(element, "failures")) + Number(attribute(element, "errors"))
  const shown = cases.some(({ status, flaky }) => status === "failed" || flaky)
  const mayBeToDo = cases.some(({ status }) => status === "skipped")
  if (!own && !(declared > 0 && !shown && !mayBeToDo)) return cases
  const name = context.hide(attribute(element, "name")) || "(the suite)"
  const message = own ? messageOf(own, context) : "The suite counts failures that none of its tests shows."
  const file = projectRelative(attribute(element, "file"), context.root)
  return [...cases, { file, name, status: "failed", duration_ms: 0, message }]
}

/** As XML finds it: from the byte order mark or the first character, else from the declaration. */
const encodingOf = (data: Uint8Array) => {
  const start = Buffer.from(data.subarray(0, 200)).toString("latin1")
  if (start.startsWith("\xff\xfe") || start.startsWith("<\0")) return "utf-16le"
  if (start.startsWith("\xfe\xff") || start.startsWith("\0<")) return "utf-16be"
  // .NET declares UTF-16 in text that it then saves as UTF-8.
  return /^\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-16)([^"']+)/i.exec(start)?.[1] ?? "utf-8"
}

const LIMITS = { maxDepth: 64, maxTokenSize: MAX_JUNIT_BYTES, maxElementSize: 16 * MAX_JUNIT_BYTES }

const readFile = (data: Uint8Array, context: Context): Result.Result<ReadonlyArray<TestCase>, string> =>
  Result.gen(function* () {
    if (data.length > MAX_JUNIT_BYTES) return yield* Result.fail(`it is larger than ${MAX_JUNIT_BYTES >> 20} MiB`)
    const encoding = encodingOf(data)
    const decoded = yield* Result.try({
      try: () => new TextDecoder(encoding).decode(data),
      catch: () => `it declares the unknown encoding ${JSON.stringify(encoding)}`,
    })
    // Two names that differ only in bytes that did not decode would pass for one.
    if (/name="[^"<\ufffd]*\ufffd/.test(decoded) && encoding === "utf-8" && !isUtf8(data))
      return yield* Result.fail("it is not valid utf-8, and declares no other encoding")
    // Runners copy a test's output into the report, colour codes and all, which XML forbids.
    const text = printable(decoded.replace(/&#(?:27|x1b);/gi, "\x1b"))
      .trim()
      .replace(/^<\?xml[^>]*>/, "")
    const top = yield* Result.mapError(
      Xml.parse(text, LIMITS),
      ({ message }) => `it is not well-formed XML: ${message}`,
    )
    if (top.name !== "testsuites" && top.name !== "testsuite")
      return yield* Result.fail(`its root element is <${top.name}>, not <testsuites> or <testsuite>`)
    const cases = casesUnder(top, [], context)
    const fromNode = text.includes("<!-- duration_ms ")
    return fromNode || ONE_CASE_A_TEST.test(attribute(top, "name")) ? withNamesakesApart(cases) : cases
  })

/**
 * Merges the JUnit files of one execution. `root` is the project's folder on the machine that wrote them, and `hide`
 * takes the secrets out of a name or a message.
 */
export const readJUnit = (
  files: ReadonlyArray<JUnitFile>,
  root: string,
  hide = (text: string) => text,
): TestResults => {
  const read = files.map(({ path, data }) => ({ path, result: readFile(data, { root, hide }) }))
  return {
    ...packCases(read.flatMap(({ result }) => (Result.isSuccess(result) ? result.success : []))),
    unreadable: read.flatMap(({ path, result }) =>
      Result.isFailure(result) ? [{ path, problem: hide(result.failure) }] : [],
    ),
  }
}
