import { readFileSync } from "node:fs"
import { judged, rootOf } from "./records.ts"

/** The project's folder in every fixture. */
export const ROOT = rootOf("linux", "a")

/** A reader of the fixtures in a folder. Each holds what a runner printed: stdout, a rule, and stderr. */
export const printedIn =
  (folder) =>
  (name, change = (text) => text) => {
    const [stdout, stderr] = change(readFileSync(new URL(`${name}.txt`, folder), "utf8")).split(/--- stderr ---\r?\n/)
    return { stdout, stderr: stderr ?? "" }
  }
export const command = (line) => ({ command_argv: line.split(" ") })

export const PAIRS = new URL("../fixtures/pairs/", import.meta.url)

/** A command, and what the real runner printed for it on two machines. */
export const recorded = (name) => {
  const [, line, text] = /^\$ (.*)\n([^]*)/.exec(readFileSync(new URL(`${name}.txt`, PAIRS), "utf8"))
  const [first, second] = text.split("--- second machine ---\n").map((output) => {
    const [stdout, stderr] = output.split("--- stderr ---\n")
    return { stdout, stderr }
  })
  return { first, second, request: command(line) }
}
export const on = (name, output, more = {}) => {
  const moved = (text) => text.replaceAll(ROOT, rootOf(more.os ?? "linux", name))
  return { name, stdout: moved(output.stdout), stderr: moved(output.stderr), ...more }
}
export const pair = (first, second, request = {}, more = {}) => judged([on("a", first), on("b", second, more)], request)
export const stdout = (...lines) => ({ stdout: `${lines.join("\n")}\n`, stderr: "" })
export const outline = ({ status, tests }) => [
  status,
  ...(tests?.findings ?? []).map(({ test, finding }) => `${test} ${finding}`),
]
