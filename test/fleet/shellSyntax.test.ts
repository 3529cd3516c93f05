import { expect, it } from "vitest"
import { chainInCommand, operatorInStep, stepsOfChain, wordsOfLine } from "../../src/domain/fleet/shellSyntax.ts"
import { seededRandom } from "../relay/support/boards.ts"

it.each([
  ["npm ci && npm run build", "&&"],
  ["npm ci&&npm run build", "&&"],
  ["npm ci; npm run build", ";"],
  ["npm ci\nnpm run build", ";"],
  ["npm ci || true", "||"],
  ["npm ci | tee log", "|"],
  ["npm ci & npm run build", "&"],
  ["npm ci > log", ">"],
  ["npm ci 2>/dev/null", "2>/dev/null"],
  ["npm ci 2>&1", "2>&1"],
  ["sh -c 'npm ci && npm run build'", "&&"],
  ['sh -c "npm ci && npm run build"', undefined],
  ["cmd /c npm ci && npm run build", undefined],
  ["pip install pytest>=8 attrs<26", undefined],
  ["curl -O https://example.com/get?a=1&b=2", undefined],
  ["find . -name *.pyc -exec rm {} ;", undefined],
  ["npm ci\r\n", undefined],
])("the setup step %j needs a shell for %j", (line, operator) =>
  expect(operatorInStep(wordsOfLine(line))).toBe(operator),
)

it.each([
  [["npm", "test", "&&", "npm", "run", "lint"], "&&"],
  [["python", "-m", "pytest", "||", "true"], "||"],
  [["node", "-e", "console.log(process.argv)", "&&"], undefined],
  [["sh", "-c", "npm test && npm run lint"], undefined],
  [["grep", "|", "a.txt"], undefined],
])("the command %j chains another with %j", (argv, word) => expect(chainInCommand(argv)).toBe(word))

it("finds the steps of any chain, however it is spaced", () => {
  const random = seededRandom(1)
  const pick = (choices) => choices[Math.floor(random() * choices.length)]
  const some = (make) => Array.from({ length: pick([1, 2, 4]) }, make)
  for (let round = 0; round < 300; round++) {
    const steps = some(() => some(() => pick(["npm", "ci", "--x=1", "a b", "a && b", "C:\\x", "p;q", "é"])))
    const typed = steps.map((step) => step.map((word) => (/[ ;]/.test(word) ? `"${word}"` : word)).join(" "))
    expect(stepsOfChain(wordsOfLine(typed.join(pick(["&&", " && ", "; ", "\n"]))))).toEqual(steps)
  }
})
