import { expect, it } from "vitest"
import { declaredTests } from "../../../src/domain/fleet/agent/declaredTests.ts"

const HEAD = 'const { test, before } = require("node:test")\n'
const TEST = 'test("adds", () => {})\n'

it.each([
  HEAD + TEST,
  (HEAD + TEST).replaceAll("\n", "\r\n"),
  `#!/usr/bin/env node\n'use strict'\n${HEAD}process.removeAllListeners('warning')\nbefore(() => {})\n${TEST}`,
  `import test from 'node:test';\nawait ${TEST}`,
  'import {\n  describe as group,\n  mock,\n} from "node:test"\ngroup(`adds`, () => {})',
  `${HEAD}// it's\nconst quote = /['(/]/, text = \`a\${\`b\${{}}\`})\`\nfunction half(a) {\n  return a / 2\n}\n${TEST}`,
])("finds the test in %j", (source) => expect(declaredTests(source)).toEqual(["adds"]))

it.each([
  TEST,
  HEAD,
  `${HEAD}before(() => {})`,
  `${HEAD}if (process.platform === "win32") {\n${TEST}}`,
  `${HEAD}if (process.platform === "win32")\n${TEST}`,
  `${HEAD}process.platform === "win32" &&\n${TEST}`,
  `${HEAD}if (process.platform !== "win32") return\n${TEST}`,
  `${HEAD}process.env.DATABASE || process.exit(0)\n${TEST}`,
  `${HEAD}needsWindows()\n${TEST}`,
  `${HEAD}for (const one of [])\n${TEST}`,
  `${HEAD}export function shared() {\n${TEST}}`,
  `${HEAD}export const shared = () =>\n${TEST}`,
  `${HEAD}/*\n${TEST}*/`,
  `${HEAD}const fixture = \`\n${TEST}\``,
  `/*\n${HEAD}*/\nconst test = () => {}\n${TEST}`,
  `import { mock } from "node:test"\nimport test from "./mine.js"\n${TEST}`,
])("is not sure of a test in %j", (source) => expect(declaredTests(source)).toEqual([]))

it("lists tests up to the first condition, and gives no title that is computed", () =>
  expect(
    declaredTests(`${HEAD}test.skip("later")\ntest("a" + b, () => {})\n${TEST}if (windows) return\ntest("last")`),
  ).toEqual(["later", undefined, "adds"]))
