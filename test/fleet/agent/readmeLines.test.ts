import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it, onTestFinished } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { until } from "../../support/agents.ts"
import { scratchFolder } from "../../support/core.ts"
import { startNode } from "../../support/nodeProcess.ts"
import { cloneRepository, makeRepository, writeFiles } from "../../support/repositories.ts"
import { posix } from "./support.ts"

const CLI = fileURLToPath(new URL("../../../src/programs/cli/main.ts", import.meta.url))
const README = readFileSync(new URL("../../../README.md", import.meta.url), "utf8")

/** The arguments of the README's first line that starts so, as a shell splits them. */
const wordsOf = (start) => {
  const line = README.split("\n").find((line) => line.startsWith(start))
  return execFileSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" })
    .trim()
    .split("\n")
    .slice(1)
}

it.runIf(posix)(
  "the README's fleet lines run a project that has dependencies, with or without a lock file",
  { timeout: 180_000 },
  async () => {
    const folder = scratchFolder()
    // `npm test -s` would pass its silence on.
    const config = { npm_config_offline: "true", npm_config_cache: join(folder, "npm"), npm_config_loglevel: "notice" }
    const env = { ...fleetEnv(folder), ...config }
    const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, env, stdio: "pipe" })
    writeFiles(join(folder, "checker"), {
      "package.json": JSON.stringify({ name: "checker", version: "1.0.0", bin: "check.js" }),
      "check.js":
        '#!/usr/bin/env node\nprocess.exitCode = require("fs").readFileSync("answer.txt", "utf8") === "42" ? 0 : 1\n',
    })
    npm(join(folder, "checker"), "pack", "--pack-destination", folder)
    const project = makeRepository(join(folder, "app"), {
      "package.json": JSON.stringify({
        name: "app",
        scripts: { test: "checker" },
        devDependencies: { checker: "file:checker.tgz" },
      }),
      "checker.tgz": readFileSync(join(folder, "checker-1.0.0.tgz")),
      "answer.txt": "42",
      ".gitignore": "node_modules\n",
    })
    const farhand = (args, cwd, more = {}) => {
      const started = startNode([CLI, ...args], { cwd, env: { ...env, ...more } })
      onTestFinished(() => started.kill("SIGTERM"))
      return started
    }

    // Its usual port may be taken on the machine that runs the tests.
    const relay = farhand([...wordsOf("farhand relay"), "--port", String(await freePort())], folder)
    const [CODE] = await until("the relay prints a code", () => /PAIR-\w+/.exec(relay.said()))
    const filled = { URL: /http:\S+\d/.exec(relay.said())[0], CODE }
    const line = wordsOf("farhand agent --rabbit").map((word) => filled[word] ?? word)
    const agent = farhand(line, cloneRepository(project, join(folder, "machine")), {
      FARHAND_HOME: join(folder, "far"),
    })
    await until("the agent is online", () => agent.said().includes("is online"))

    const run = () => farhand(wordsOf("farhand run --sync"), project).done
    expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("consistent") })
    npm(project, "install", "--package-lock-only")
    expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("added 1 package") })
    writeFiles(project, { "answer.txt": "41" })
    expect(await run()).toMatchObject({ code: 1, stdout: expect.not.stringContaining("added") })
  },
)
