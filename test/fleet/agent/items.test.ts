import { describe, expect, it } from "vitest"
import { wordsOf } from "../../../src/domain/fleet/agent/allowList.ts"
import { behindScripts, runnerIn } from "../../../src/domain/fleet/agent/programs.ts"
import { posix, world } from "./support.ts"

describe("the runner of a command", () => {
  const scripts = {
    test: "npm run lint && npm run unit --",
    unit: "cross-env NODE_ENV='a b' c8 --reporter lcov node --import tsx --test",
    piped: "jest | tee log",
    jest: "./custom.sh",
    loop: "npm run loop",
    web: "react-scripts test",
  }
  it.each([
    ["npm test -- {items}", "node"],
    ["yarn unit {items}", "node"],
    ["npm run web {items}", "jest"],
    ["npx --yes jest@29 {items}", "jest"],
    ["node --experimental-vm-modules node_modules/jest/bin/jest.js", "jest"],
    ["node_modules/.bin/_mocha", "mocha"],
    ["uv run python -m pytest", "pytest"],
    ["C:\\tools\\NODE.exe --test", "node"],
    ...[
      "npm run piped",
      "npm run jest",
      "npm run loop",
      "npm test -w other",
      "cat jest",
      "node jest.js",
      "constructor",
    ].map((command) => [command, undefined]),
  ])("%s is %s", (command, runner) => expect(runnerIn(behindScripts(wordsOf(command), scripts))?.runner).toBe(runner))
})

const ODD = [
  "test/[slug]/page",
  "test/[[...all]]/page",
  "test/(group)/{a,b}",
  "test/+(x) $y",
  "-dash",
  "!bang",
  "#hash",
]
  .concat(posix ? ["test/a*?|\\b"] : [])
  .map((name) => `${name}.test.js`)

it.each([
  ["node --test", ["node", "--test", "{items}"]],
  ["npm test", ["npm", "test", "--", "{items}"]],
])("%s runs each item, whatever its path holds, and no look-alike", async (rule, argv) => {
  const files = [...ODD, "test/s/page.test.js", "test/x $y.test.js"].filter((name) => posix || name !== "-dash.test.js")
  const printsItself = (name) =>
    `require("node:test")("t", () => console.log("ran:" + ${JSON.stringify(encodeURIComponent(name))}))`
  const { fleet, project } = await world({
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    ...Object.fromEntries(files.map((name) => [name, printsItself(name)])),
  })
  await fleet.agent({ project, allow: [rule] })
  const items = ODD.filter((name) => files.includes(name))
  const { envelopes } = await fleet.run(argv, { mode: "split", items })
  const ran = envelopes.flatMap(({ stdout }) =>
    [...stdout.head.matchAll(/ran:(\S+)/g)].map(([, name]) => decodeURIComponent(name)),
  )
  expect(ran.toSorted()).toEqual(items.toSorted())
  for (const envelope of envelopes) expect(envelope).toMatchObject({ status: "ok", items_quoted: true })
})

it("names an item that Node would pass over", async () => {
  const { fleet, project } = await world({ "a.test.js": "" })
  await fleet.agent({ project })
  const { envelopes } = await fleet.run(["node", "--test", "a.test.js", "{items}"], {
    mode: "split",
    items: ["gone.test.js"],
  })
  expect(envelopes[0].items_not_run).toEqual(["gone.test.js"])
})
