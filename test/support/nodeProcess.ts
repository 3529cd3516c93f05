import { spawn } from "node:child_process"
import { once } from "node:events"
import { fileURLToPath } from "node:url"

/** Compiling our sources and Effect is a third of each start. */
const NODE_COMPILE_CACHE = fileURLToPath(new URL("../../node_modules/.cache/compiled", import.meta.url))

/** Starts Node with `args`. `done` gives its exit code and both streams; `said` gives them so far, as they came. */
export const startNode = (args, { cwd = undefined, env }) => {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { NODE_COMPILE_CACHE, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  })
  const printed = { stdout: "", stderr: "" }
  let said = ""
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text
      said += text
    })
  }
  const done = once(child, "close").then(([code]) => ({ code, ...printed }))
  return { child, done, said: () => said, kill: (signal) => (child.kill(signal), done) }
}
