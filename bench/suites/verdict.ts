// W2M compares only hashes, so it offers no baseline. Each input is held against one a tenth of its size.
import { readJUnit } from "../../src/domain/fleet/junit.ts"
import { readTranscript } from "../../src/domain/fleet/runners/transcript.ts"
import { packCases, unpackCases } from "../../src/domain/fleet/TestResults.ts"
import { judge } from "../../src/domain/fleet/verdict/judge.ts"
import { recordOf, rootOf } from "../../test/fleet/support/records.ts"
import { medianMs, type Suite } from "../measure.ts"

const SYSTEMS = ["linux", "macos", "windows"]

const log = (lines: number, name: string, os: string, seed: number, value: (line: number) => number) =>
  Array.from(
    { length: lines },
    (_, line) =>
      `\x1b[32m08:00:00.${100 + (seed % 900)}\x1b[0m ${rootOf(os, name)}${os === "windows" ? "\\" : "/"}t${line}.js ${value(line)} passed in ${(line % 97) + (seed % 1000)}ms`,
  ).join(os === "windows" ? "\r\n" : "\n")

const fleetOf = (machines: number, lines: number, value = (_machine: number, _line: number) => 7) =>
  recordOf(
    Array.from({ length: machines }, (_, place) => {
      const [name, os] = [`m${place}`, SYSTEMS[place % 3]]
      return { name, os, stdout: log(lines, name, os, place, (line) => value(place, line)) }
    }),
  )

/** Two machines that finish the same tests in opposite orders. */
const testsOf = (tests: number, form: "text" | "JUnit") => {
  const names = Array.from({ length: tests }, (_, place) => `module${place % 500}::test_${place}`)
  const machine = (name: string, order: Array<string>) => {
    if (form === "JUnit") {
      const xml = `<testsuite>${order.map((test) => `<testcase classname="c" name="${test}"/>`).join("")}</testsuite>`
      const read = readJUnit([{ path: "junit.xml", data: Buffer.from(xml) }], "/")
      // An agent packs only long lists. Both sizes are packed here, so that both pay for the unpacking.
      return { name, envelope: { tests: { ...read, ...packCases(unpackCases(read)!, 0) } } }
    }
    const stdout = `running ${tests} tests\n${order.map((test) => `test ${test} ... ok\n`).join("")}test result: ok. ${tests} passed; 0 failed; 0 ignored; 0 measured\n`
    return { name, stdout, envelope: { transcript: readTranscript({ stdout, stderr: "" }, []) } }
  }
  return recordOf(
    [machine("a", names), machine("b", names.toReversed())],
    form === "JUnit" ? { junit: ["junit.xml"] } : {},
  )
}

const cases = [
  ["2 machines, 150,000 tests each, from the runner's text", "consistent", (scale) => testsOf(15_000 * scale, "text")],
  ["2 machines, 150,000 tests each, from JUnit", "consistent", (scale) => testsOf(15_000 * scale, "JUnit")],
  ["3 machines, 1 MB of noisy output each", "divergent-platform", (scale) => fleetOf(3, 1200 * scale)],
  [
    "3 machines, 1 MB each, every line differs",
    "divergent",
    (scale) => fleetOf(3, 1200 * scale, (machine, line) => machine + line),
  ],
  ["1,000 machines, 20 noisy lines each", "divergent-platform", (scale) => fleetOf(100 * scale, 20)],
] as const

const suite: Suite = async function* () {
  for (const [name, expected, make] of cases) {
    const time = (run) =>
      medianMs(
        () => {
          const { status } = judge(run, "")
          if (status !== expected) throw new Error(`${name}: ${status}`)
        },
        { samples: 5, warmUp: 1 },
      )
    const baseline = { name: "a tenth of it", value: await time(make(1)) }
    yield { name: `Verdict on ${name}`, unit: "ms", ours: await time(make(10)), baseline, target: { ratio: 12 } }
  }
}
export default suite
