import { readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { outputCapture, WHOLE_CHARS } from "../../../src/domain/fleet/agent/outputCapture.ts"
import { sha256 } from "../../../src/domain/sha256.ts"
import { until } from "../../support/agents.ts"
import { writeFiles } from "../../support/repositories.ts"
import { chance } from "../support/records.ts"
import { node, textOf, world } from "./support.ts"

// All made up, and put together here so that no scanner takes them for real.
const made = (name) => sha256(name).slice(0, 24)
const TOKEN = ["ghp", `Zk${sha256("token").slice(0, 34)}`].join("_")
const KEY_BODY = Buffer.from(sha256("key")).toString("base64").slice(0, 64)
const pem = (edge) => `-----${edge} PRIVATE ${"KEY"}-----`

const allTextIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => textOf(file))
    .join("\n")

it("lets no secret of a command's argv, output or report into the spool, the log, live output or the envelope", async () => {
  const secrets = {
    argv: made("argv"),
    withheld: made("withheld"),
    passed: made("passed"),
    coloured: made("coloured"),
    setup: made("setup"),
  }
  const { fleet, project, folder } = await world({
    "setup.js": `console.log("DB_PASS=${secrets.setup}")`,
    "print.js": `const fs = require("fs")
      const [release, , password] = process.argv.slice(2)
      console.log("got", password, "and", process.env.NPM_TOKEN, "and read", fs.readFileSync(release + ".env", "utf8"))
      console.error("\\x1b[1mSECRET_KEY\\x1b[0m=\\x1b[32m${secrets.coloured}\\x1b[0m")
      fs.writeFileSync("ignored.xml", '<testsuite><testcase name="a"><failure message="bad ${TOKEN}"/></testcase></testsuite>')
      process.stdout.write("${pem("BEGIN")}\\n${KEY_BODY.slice(0, 30)}")
      setTimeout(() => console.log("${KEY_BODY.slice(30)}\\n${pem("END")}\\nprinted"), 100)
      setInterval(() => fs.existsSync(release) && process.exit(), 20)`,
    ".gitignore": "ignored.xml\n",
  })
  writeFiles(folder, { "release.env": secrets.withheld })
  const said = []
  const env = { DEPLOY_KEY: secrets.withheld, NPM_TOKEN: secrets.passed }
  const agent = await fleet.agent(
    { project, acceptSync: true, passEnv: ["NPM_TOKEN"] },
    { env, log: (line) => said.push(line) },
  )
  const spool = () => allTextIn(join(agent.state, "spool"))
  const id = await fleet.submit(["node", "print.js", join(folder, "release"), "--password", secrets.argv], {
    junit: ["ignored.xml"],
    artifacts: ["ignored.xml"],
    sync: { setup: { argv: ["node", "setup.js"], lock_files: [] } },
  })
  let live = ""
  for await (const chunk of (await fleet.request("GET", `/v1/tasks/${id}/events?output=true`)).body) {
    if ((live += Buffer.from(chunk)).includes("printed")) break
  }
  const whileRunning = spool()
  writeFiles(folder, { release: "" })
  const { envelopes, artifacts } = await fleet.finished(id)
  const refused = await fleet.run(["absent", `--token=${TOKEN}`])
  await until("the results are delivered", () => !readdirSync(join(agent.state, "spool")).join().includes(".json"))

  const everything = [whileRunning, spool(), said, live, JSON.stringify([envelopes, refused.envelopes])].join("\n")
  for (const secret of [...Object.values(secrets), TOKEN, KEY_BODY.slice(0, 30), KEY_BODY.slice(30)]) {
    expect(everything).not.toContain(secret)
  }
  expect(whileRunning).toContain('"started"')
  expect(spool()).not.toContain("secret_key")
  expect(live).toContain("got [redacted] and [redacted] and read [redacted]")
  expect(await (await fleet.request("GET", `/v1/blobs/${artifacts[0].sha256}`)).text()).toContain(TOKEN)
})

it("gives equal secrets the verdict of equal text, and different ones that of different text", async () => {
  const { fleet, project } = await world()
  for (const name of ["one", "two"]) await fleet.agent({ project, name })
  const printing = (tail) => fleet.run(node(`console.log("pass" + "word: ${made("x")}" + ${tail})`))
  expect((await printing("'Zq'")).verdict).toBe("consistent")
  expect((await printing("{ one: 'Zq', two: 'Zr' }[process.env.W2M_MACHINE_NAME]")).verdict).toBe("divergent")
})

it("hides the same text wherever the bytes are cut, and in a stream that is too long to keep", () => {
  const capture = (chunks) => {
    let live = ""
    const taken = outputCapture("utf-8", { hiding: { key: "k" }, hashKey: "k", onText: (text) => (live += text) })
    for (const chunk of chunks) taken.write(chunk)
    const { whole, ...captured } = taken.end()
    expect(live === whole()).toBe(true)
    return { ...captured, live }
  }
  const bytes = Buffer.from(`é ${TOKEN}\r\n${pem("BEGIN")}\n${KEY_BODY}\n${pem("END")}\npassword: \x1b[2m${made("y")}`)
  const uncut = capture([bytes])
  expect(uncut.live.match(/\[redacted:\w+\]/g)).toHaveLength(3)
  expect(uncut.sha256).not.toBe(sha256(bytes))
  const { below } = chance(4)
  for (let round = 0; round < 300; round++) {
    const [a, b] = [below(bytes.length), below(bytes.length)].toSorted((x, y) => x - y)
    expect(capture([bytes.subarray(0, a), bytes.subarray(a, b), bytes.subarray(b)])).toEqual(uncut)
  }
  const filler = Buffer.from("😀 a\n".repeat(WHOLE_CHARS / 4))
  expect(capture([filler, bytes, Buffer.from("\n"), filler]).live.includes(TOKEN)).toBe(false)
})
