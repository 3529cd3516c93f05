import { join } from "node:path"
import { describe, expect, it } from "vitest"
import {
  forbiddenArgument,
  holdAgainst,
  NO_SLICE,
  reportsOf,
  ruleFor,
  wordsOf,
} from "../../../src/domain/fleet/agent/allowList.ts"
import { autoApproval } from "../../../src/domain/fleet/commandRules.ts"
import { writeFiles } from "../../support/repositories.ts"
import { chance } from "../support/records.ts"
import { textOf, world } from "./support.ts"

const isReport = reportsOf({ ...NO_SLICE, junit: ["junit.xml", "out/*.xml", "work.txt"] })
const objection = (rule, further) => forbiddenArgument(wordsOf(rule), wordsOf(further), isReport)
const each = (rule, ...furthers) => furthers.map((further) => [rule, further])

describe("a rule", () => {
  it.each([
    ["node", "-e 1 --require x"],
    ["node -e", "anything()"],
    ...each(
      "node --test",
      "a.test.js --test-shard=1/2 --test-reporter=junit --test-reporter-destination=./out/r.xml",
      "--test-reporter spec --test-reporter-destination stdout",
      "--test-name-pattern=/adds/i --test-skip-pattern /slow/ .github/a.test.js test/[slug]/{a,b}.js",
    ),
    ["node --test --import tsx", "a.test.ts"],
    ["npm test", "--workspace=a -- --shard=1/2 --reporter=junit a.test.ts -t adds"],
    ["npm run", "test:unit -- --shard=1/2"],
    ["npm ci", "--no-audit"],
    ["pnpm test", "--shard=1/2 src/a.spec.ts"],
    ["npx vitest run", "--shard=1/4 --reporter=junit --outputFile=junit.xml parser"],
    ["npx mocha", "--reporter xunit --reporter-option output=junit.xml test/a.js"],
    ["go test", "-run X -race -count=1 ./..."],
    ["cargo test", "-p semver --features serde parse -- --nocapture --test-threads 1"],
    ["python -m pytest", "-xvv -k name tests/a.py::test_b[1] src --junitxml=junit.xml"],
    ["python3 -m unittest", "discover -v -s tests"],
    ["git log", "--oneline -5 main..topic"],
    ["git diff", "--stat HEAD~1 -- src"],
    ["make test", "-j4 lint"],
    ["node tools/check.js [--fast] [src/*.md]", "src/a/b.md --fast"],
    ["cmd /c dir [/b]", "/b"],
  ])("%s admits %s", (rule, further) => expect(objection(rule, further)).toBeUndefined())

  it.each([
    ...each(
      "node --test",
      ...["--require=x", "-r x", "--import x", "--eval=1", "-p 1", "--experimental_loader=x", "--env-file=.env"],
      ...["--inspect", "--test-global-setup=x", "--test-reporter=./x.js", "--test-reporter ./x.js", "--a-future-flag"],
      ...["--test-reporter=data:text/javascript,1", "--test-update-snapshots", "../x.test.js", "/tmp/x.test.js"],
      ...["C:\\x.test.js", "deploy.js", "{deploy.js,a.test.js}", "test/.{.,x}/deploy.js", "{/tmp/x.js,a.js}"],
      "a.test.js --test-name-pattern deploy.js",
      ...["work.txt", "other.xml", "/home/dev/.profile", "../junit.xml", ".git/hooks/pre-commit"].map(
        (file) => `--test-reporter-destination=${file}`,
      ),
    ),
    ...each(
      "npm test",
      ...["--node-options=-rx", "--script-sh=x", "-script-shell x", "--prefix /x", "--workspace=../other", "deploy.js"],
      ...["-- --require x", "-- --reporter=./x.js", "-- --reporter=deploy", "-- deploy.js", "-- deploy", "-- -u"],
      "-- /tmp/x.test.js",
    ),
    ["npm run build", "-- --outDir src"],
    ["npm install", "left-pad"],
    ...each("git diff", "--output=work.txt", "--outp=work.txt", "--output work.txt", "--ext-diff", "a /etc/passwd"),
    ["git fetch", "--upload-p=x"],
    ["git branch", "-D main"],
    ...each("go test", "-exec x", "-coverprofile=main.go", "-o main.go"),
    ...each("cargo test", "--config x", "--target-dir src", "-- --logfile work.txt", "-Zx"),
    ...each(
      "python -m pytest",
      "-p plugin",
      "-xp plugin",
      "../test_x.py",
      "deploy.py",
      "--basetemp=src",
      "@tests/args",
    ),
    ["python -u", "-c 1"],
    ["npx vitest run", "--root C:\\other"],
    ["tar -x", "-f/tmp/x"],
    ...each("make test", "CC=other", "-f other.mk", "deploy", "clean"),
    ["node tools/check.js", "--fix"],
    ["rm -r jest", "src"],
    ...each("node tools/check.js [--fast] [*.md]", "--fix", "--out=a.md", "../a.md", "a.md.js"),
    ["cmd /c dir [*]", "&calc"],
  ])("%s does not admit %s", (rule, further) => expect(objection(rule, further)).toBeDefined())

  it("finds a loading flag among any other words", () => {
    const { below, text } = chance(1)
    const pieces = ["-", "--", "=", "a", "test", ".", "/", "\n", "\0", "{", "😀", "-t", "--test-name-pattern"]
    for (let round = 0; round < 2000; round++) {
      const words = Array.from({ length: below(5) }, () => text(pieces, 3))
      const further = words.toSpliced(below(words.length + 1), 0, "--require=x")
      for (const rule of ["node --test", "npm test", "npx jest"]) {
        expect(forbiddenArgument(wordsOf(rule), further), JSON.stringify(further)).toBeDefined()
      }
      expect(forbiddenArgument(["node"], further)).toBeUndefined()
    }
  })

  it("that a refusal shows admits the command", () => {
    const { below, text } = chance(3)
    for (let round = 0; round < 2000; round++) {
      const word = () => text(["-", "a", " ", "/", "..", "=", "$", '"', "[", "]", "*", "{items}", "{shard}"], 3)
      const slice = { mode: "split", index: below(9), index_total: 9, items: [word().replaceAll("{", "") || "a", "b"] }
      const asked = { argv: ["tool", ...Array.from({ length: 1 + below(3) }, word)], slice, isReport }
      const shown = ruleFor(asked)
      const rule = shown.startsWith("[") ? JSON.parse(shown.replace(/ \(a list.*/, "")) : wordsOf(shown.slice(1, -1))
      expect(holdAgainst(rule, asked), JSON.stringify([asked, shown])).toEqual({ forbidden: undefined })
    }
  })

  it("keeps a quoted path together", () => {
    expect(wordsOf(' "C:\\Program Files\\x.exe"  a\tb ')).toEqual(["C:\\Program Files\\x.exe", "a", "b"])
  })
})

it.each([
  ["git diff", "git diff --output=work.txt", {}, false],
  ["node --test", "node --test {items}", { items: ["test/a.js", "b.test.js"] }, true],
  ["node --test", "node --test {items}", { items: ["test/a.js", "deploy.js"] }, false],
  ["npm test", "npm {items}", { items: ["test", "a.test.js"] }, false],
  ["node work.js {items}", "node work.js {items}", { items: ["1", "a/b"] }, true],
  ["node work.js {items}", "node work.js {items}", { items: ["1", "--force"] }, false],
  ["node work.js 0", "node work.js {index}", {}, false],
  ["npx vitest run", "npx vitest run --outputFile=r-{index}.xml", { junit: ["r-{index}.xml"] }, true],
  ["npx vitest run", "npx vitest run --outputFile=r-{index}.xml", {}, false],
])("autoApproveCommands with %s covers %s and %j: %s", (rule, command, more, covered) => {
  const intent = { commands: [wordsOf(command)], items: [], sync: false, fetchesFiles: false, ...more }
  expect(autoApproval({ autoApproveCommands: [rule] }, intent) !== undefined).toBe(covered)
})

it("keeps an agent's uncommitted work from arguments that its rules did not foresee", async () => {
  const { fleet, project } = await world({ "a.test.js": "", ".gitignore": "*.txt\n*.xml\n" })
  writeFiles(project, { "work.txt": "work", "pom.xml": '<?xml version="1.0"?>\n<project/>' })
  await fleet.agent({ project, allow: ["git diff", "node --test"] })
  const reportTo = (file) =>
    fleet.run(["node", "--test", "--test-reporter=junit", `--test-reporter-destination=${file}`], { junit: [file] })

  expect(await fleet.run(["git", "diff", "--output=work.txt"])).toMatchObject({
    refusal_reason: "COMMAND_NOT_ALLOWED",
    message: expect.stringContaining('--allow "git diff --output=work.txt"'),
  })
  for (const file of ["work.txt", "pom.xml"]) expect((await reportTo(file)).refusal_reason).toBe("COMMAND_NOT_ALLOWED")
  expect([textOf(join(project, "work.txt")), textOf(join(project, "pom.xml"))]).toEqual([
    "work",
    expect.stringContaining("<project/>"),
  ])
  for (const _ of ["cold", "warm"]) expect((await reportTo("junit.xml")).status).toBe("ok")
})
