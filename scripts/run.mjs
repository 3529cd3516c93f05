// Entry of every npm script. Plain JavaScript with no imports from node_modules, because it
// runs on a fresh clone and on a Node that may be too old for the rest of the project.
import { spawn } from "node:child_process"
import { constants } from "node:os"
import { delimiter, dirname } from "node:path"
import { installDependencies } from "./lib/dependencies.mjs"
import { supportedNode } from "./lib/node.mjs"
import { projectRoot } from "./lib/paths.mjs"

const vitest = ["node_modules/vitest/vitest.mjs", "run"]
const tasks = {
  demo: ["scripts/demo/main.ts"],
  test: vitest,
  "test:rig": [...vitest, "--config", "vitest.rig.config.ts"],
  bench: ["bench/main.ts"],
  rig: ["scripts/rig/main.ts"],
  build: ["scripts/build.ts"],
  lint: ["scripts/lint.ts"],
  format: ["node_modules/oxfmt/bin/oxfmt"],
  typecheck: ["node_modules/typescript/bin/tsc"],
  docs: ["scripts/docs/main.ts"],
}

const [task, ...args] = process.argv.slice(2)
try {
  if (!Object.hasOwn(tasks, task))
    throw new Error(`Unknown task "${task}". Use one of: ${Object.keys(tasks).join(", ")}.`)
  const node = supportedNode()
  process.env.PATH = dirname(node) + delimiter + process.env.PATH
  installDependencies()
  const child = spawn(node, [...tasks[task], ...args], { cwd: projectRoot, stdio: "inherit" })
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal))
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]))
} catch (error) {
  console.error(error.message)
  process.exit(1)
}
