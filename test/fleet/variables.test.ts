import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { question } from "../../src/domain/Change.ts"
import { commandHash } from "../../src/domain/fleet/wire/hashes.ts"
import { sha256 } from "../../src/domain/sha256.ts"
import { w2mHistory, w2mReport, w2mRun } from "../../src/tools/fleet/index.ts"
import { writeFiles } from "../support/repositories.ts"
import { node, textOf, world } from "./agent/support.ts"
import { setUp } from "./support/fakeFleet.ts"

const NPM_TEST = { command_argv: ["npm", "test"], wait: true }

it("anchors every name and value, in any order, and leaves the hash of a command without any as it was", () => {
  const hash = (env?) => commandHash(["npm", "test"], ".", env)
  expect([hash(), hash({})]).toEqual(Array(2).fill(sha256('["npm","test"]|direct-exec|.')))
  expect(hash({ A: "1", B: "2" })).toBe(hash({ B: "2", A: "1" }))
  const others = [{}, { A: "" }, { a: "" }, { A: "1", B: "2" }, { A: "2", B: "1" }, { A: '1"],["B","2' }]
  expect(new Set(others.map(hash)).size).toBe(others.length)
})

it("asks about a variable whatever autoApproveCommands lists, and shows no secret unless it may be code", async () => {
  const { call, asked, records } = setUp({ fleet: { autoApproveCommands: ["npm"], autoApproveSync: true } })
  await call(w2mRun, { ...NPM_TEST, env: {} })
  expect(asked).toEqual([])
  const env = { NODE_OPTIONS: "--require ./x.js", DB_PASSWORD: "two words", URL: "postgres://ann:Zq92-vK7x@db/shop" }
  const outcome = await call(w2mRun, { ...NPM_TEST, env })
  expect(question(asked[0])).toBe(
    'On mac and win, set DB_PASSWORD=[redacted] NODE_OPTIONS="--require ./x.js" URL="postgres://ann:[redacted]@db/shop", run `npm test`',
  )
  const later = [await call(w2mHistory), await call(w2mReport, { task_id: outcome.task_id })]
  expect(later[1].report).toContain('NODE_OPTIONS="--require ./x.js"')
  expect(JSON.stringify([records, outcome, later])).not.toMatch(/two words|Zq92/)
  await call(w2mRun, { ...NPM_TEST, env: { RESTIC_PASSWORD_COMMAND: "./fetch-it" } })
  expect(question(asked[1])).toContain("Exactly: RESTIC_PASSWORD_COMMAND=./fetch-it")
})

it.each([
  [{ "A B": "1" }, /name that no variable can have/],
  [{ "": "1" }, /name that no variable can have/],
  [{ w2m_index: "1" }, /cannot set w2m_index/],
  [{ Path: "a", PATH: "b" }, /PATH and Path are one variable on Windows/],
  [{ A: "x".repeat(40_000) }, /limit is 32767/],
])("refuses variables that cannot be set everywhere (%#)", async (env, problem) => {
  const { failure, submitted } = setUp()
  expect((await failure(w2mRun, { ...NPM_TEST, env })).message).toMatch(problem)
  expect(submitted).toEqual([])
})

it("sets CI, and takes only the names that an agent without sync lists", async () => {
  const { fleet, project, folder } = await world()
  await fleet.agent({ project, acceptEnv: ["SEED", "CI", "PATH"] }, { env: { CI: undefined } })
  const print = node("console.log(process.env.CI, process.env.SEED)")
  expect((await fleet.run(print)).stdout.head).toBe("true undefined\n")
  expect((await fleet.run(print, { env: { SEED: "a=b $c", CI: "" } })).stdout.head).toBe(" a=b $c\n")
  expect(await fleet.run(print, { env: { SEED: "1", NODE_OPTIONS: "-r x" } })).toMatchObject({
    refusal_reason: "ENV_NOT_ACCEPTED",
    message: expect.stringMatching(/set NODE_OPTIONS\..*--accept-env NODE_OPTIONS/),
  })
  const hashedWithout = { env: { SEED: "1" }, command_hash: commandHash(print, ".") }
  expect((await fleet.run(print, hashedWithout)).verdict).toBe("unverifiable")
  // The run's PATH reaches the command, and does not choose it.
  expect((await fleet.run(node("console.log(process.env.PATH)"), { env: { PATH: folder } })).stdout.head).toBe(
    `${folder}\n`,
  )
})

it("gives setup the variables, repeats it when they change, and stores no secret", async () => {
  const { fleet, origin, project, folder } = await world()
  const agent = await fleet.agent({ project, acceptSync: true })
  const log = join(folder, "setups.log")
  writeFiles(origin, { "setup.js": `require("fs").appendFileSync(process.argv[2], process.env.MODE + " ")` })
  const sync = { setup: { argv: ["node", "setup.js", log], lock_files: [] } }
  const run = (MODE) =>
    fleet.run(node("console.log(process.env.API_TOKEN, process.env.API_TOKEN.length)"), {
      sync,
      env: { MODE, API_TOKEN: "made-up-Zq92-vK7" },
    })
  const runs = [await run("debug"), await run("debug"), await run("release")]
  expect(textOf(log)).toBe("debug release ")
  expect(runs[2].stdout.head).toMatch(/^\[redacted[^\]]*\] 16\n$/)
  const spool = join(agent.state, "spool")
  const kept = [
    ...readdirSync(spool).map((name) => readFileSync(join(spool, name), "utf8")),
    await fleet.api("GET", `/v1/tasks/${runs[2].task_id}/run`),
    await fleet.api("GET", "/v1/tasks"),
  ]
  expect(JSON.stringify(kept)).toContain("API_TOKEN")
  expect(JSON.stringify(kept)).not.toContain("Zq92")
  await expect(fleet.api("POST", `/v1/tasks/${runs[2].task_id}/again`)).rejects.toThrow(/held a secret/)
})
