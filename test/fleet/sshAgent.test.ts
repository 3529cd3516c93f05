// The agent that SSH starts, under a real shell and with this test as its dispatcher.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { admittedBy } from "../../src/domain/fleet/ssh/admitted.ts"
import { lineOf, lineSplitter, readLine } from "../../src/domain/fleet/ssh/messages.ts"
import { installScript, onPosix, startScript } from "../../src/domain/fleet/ssh/startCommands.ts"
import { agentFile } from "../../src/layers/fleet/ssh/agentFile.ts"
import { scratchFolder } from "../support/core.ts"
import { posix } from "./agent/support.ts"

const work = {
  command_argv: ["node", "--test"],
  cwd_rel: ".",
  sync: { prefix: "", packs: [], setup: { argv: ["npm", "ci"], lock_files: [] } },
}
const start = lineOf({ type: "start", machine_id: "m", name: "mac", admitted: admittedBy(work) })

/** An account whose profile has Node, and `more`. */
const account = (more = "") => {
  const home = scratchFolder()
  writeFileSync(
    join(home, ".profile"),
    `printf 'Welcome, 李'\nexport PATH="${dirname(process.execPath)}:$PATH"\n${more}\n`,
  )
  const session = (script, text, env = {}) => {
    const { command, input } = onPosix(script(agentFile.sha256))
    const child = spawn("/bin/sh", ["-c", command], {
      detached: true,
      env: { HOME: home, SHELL: "/bin/bash", PATH: "/usr/bin:/bin", ...env },
    })
    onTestFinished(() => void child.stdin.end())
    const heard = []
    child.stdout.on(
      "data",
      lineSplitter((line) => heard.push(readLine(line))),
    )
    child.stdin.on("error", () => {}).write(input + text)
    const closed = once(child, "close")
    return {
      heard,
      write: (line) => child.stdin.write(line),
      end: () => (child.stdin.end(), closed.then(() => heard.at(-1))),
    }
  }
  return { home, session, install: () => session(installScript, agentFile.gzipped).end() }
}

it.runIf(posix)("admits only the command, folder, variables and setup that it was started for", async () => {
  const { session, install } = account()
  await install()
  const { heard, write } = session(startScript, start)
  await expect.poll(() => heard.at(-1)?.type).toBe("hello")
  const others = [
    { command_argv: ["node", "--test", "a.test.js"] },
    { command_argv: ["npm", "ci"] },
    { cwd_rel: "pkg" },
    { env: { NODE_OPTIONS: "--import=x" } },
    { sync: { ...work.sync, setup: { argv: ["npm", "install"], lock_files: [] } } },
    { sync: undefined },
  ]
  for (const [index, other] of [...others, {}].entries()) {
    const offer = {
      ...work,
      task_id: "t",
      machine_id: "m",
      mode: "replicate",
      index,
      attempt: 1,
      base_commit: null,
      base_tree: null,
      ...other,
    }
    write(lineOf({ type: "event", event: { type: "task.offer", ...offer } }))
  }
  const endings = () => heard.flatMap(({ envelope }) => (envelope ? (envelope.refusal_reason ?? envelope.status) : []))
  // The last gets as far as its anchors, which it lacks.
  await expect.poll(endings).toEqual([...others.map(() => "COMMAND_NOT_ALLOWED"), "unverifiable"])
})

it.runIf(posix).for(["read answer", "case $- in *i*) exec sh ;; esac"])(
  "starts in spite of a profile with %s",
  async (line) => {
    const { session, install } = account(line)
    await install()
    const { heard } = session(startScript, start)
    await expect.poll(() => heard.at(-1)?.profile?.caps.node).toBe(process.version)
  },
)

it.runIf(posix)("runs no file but the dispatcher's own, and none on a Node that is too old", async () => {
  const { home, session, install } = account()
  expect(await session(startScript, start).end()).toEqual({ type: "noAgent" })
  await install()
  const folder = join(home, ".dsh/farhand/ssh")
  writeFileSync(join(folder, readdirSync(folder)[0]), "// cut short")
  expect(await session(startScript, start).end()).toEqual({ type: "noAgent" })
  writeFileSync(join(home, "old.cjs"), `Object.defineProperty(process.versions, "node", { value: "18.20.0" })`)
  expect(await session(startScript, start, { NODE_OPTIONS: `-r ${home}/old.cjs` }).end()).toMatchObject({
    type: "oldNode",
  })
})
