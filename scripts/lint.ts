import { spawnSync } from "node:child_process"

const checks = [
  ["node_modules/oxlint/bin/oxlint", "--deny-warnings"],
  ["node_modules/oxfmt/bin/oxfmt", "--check"],
]

const failed = checks.filter((argv) => spawnSync(process.execPath, argv, { stdio: "inherit" }).status !== 0)
process.exitCode = failed.length === 0 ? 0 : 1
