// The test runners whose output the verdict reads, and an older Node to run them on.
import { join } from "node:path"
import { component, condaComponent, run } from "./cache.ts"

const npmPackages = ["ava@6", "tape@5", "jest@30", "mocha@11", "vitest@3", "vite@6"]

/** `node20` and `tools` are folders for PATH. `modules` is a `node_modules` folder whose runners work on Node 20 and 24. */
export const testRunners = async () => {
  const tools = await condaComponent("runners", "Go, Rust, pytest, CMake and make", [
    "go-nocgo",
    "rust",
    "pytest",
    "cmake",
    "make",
  ])
  const node20 = await condaComponent("node20", "Node 20", ["nodejs=20"])
  const packages = await component({
    name: "npm-runners",
    what: `${npmPackages.join(", ")} from npm`,
    recipe: npmPackages,
    build: (folder) =>
      run("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", ...npmPackages]),
  })
  return { tools: join(tools, "bin"), node20: join(node20, "bin"), modules: join(packages, "node_modules") }
}
