// The packed package in an app of its own, with that app's `effect` and no DSH.
import { execFile } from "node:child_process"
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { beforeAll, expect, inject, it, onTestFinished } from "vitest"
import manifest from "../../../package.json" with { type: "json" }
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { run } from "../../../scripts/rig/cache.ts"
import { scratchFolder } from "../../support/core.ts"
import { launchSample, useRig } from "../support/index.ts"
import { packedTarball } from "../support/packed.ts"

const rig = await useRig()
const app = join(inject("runFolder"), "embedding")

const node = async (args, { cwd = app, env = {}, home = scratchFolder() } = {}) => {
  const running = promisify(execFile)(process.execPath, args, {
    cwd,
    env: { ...process.env, FARHAND_HOME: home, ...env },
  })
  const { stdout, stderr, code = 0 } = await running.catch((failure) => failure)
  return { code, output: stdout + stderr }
}

beforeAll(() => {
  cpSync(join(projectRoot, "examples"), app, { recursive: true })
  cpSync(join(projectRoot, "test/types"), app, { recursive: true })
  writeFileSync(join(app, "package.json"), '{"type":"module"}')
  const pinned = ["effect", "@types/node"].map((name) => `${name}@${manifest.devDependencies[name]}`)
  run("npm", ["install", "--prefer-offline", packedTarball(), ...pinned], { cwd: app })
}, 300_000)

const codeBlocks = () =>
  [...readFileSync(join(projectRoot, "docs/embedding.md"), "utf8").matchAll(/```ts\n([^]*?)```/g)].map(
    ([, code], index) => {
      writeFileSync(join(app, `doc-${index}.ts`), code)
      return `doc-${index}.ts`
    },
  )

it("brings no DSH package along", () => expect(existsSync(join(app, "node_modules/@deepseek-ai"))).toBe(false))

it("type-checks the examples, the manual's code and the type tests against the published types", async () => {
  codeBlocks()
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    noEmit: true,
    allowImportingTsExtensions: true,
    types: ["node"],
  }
  writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions }))
  expect(await node([join(projectRoot, "node_modules/typescript/bin/tsc")])).toEqual({ code: 0, output: "" })
})

it("runs the example that swaps Layers", async () => {
  const { code, output } = await node(["--test", "--test-reporter=tap", "fill-form.test.ts"])
  expect([code, /# pass 2/.test(output)], output).toEqual([0, true])
})

it("runs the example that fakes SSH and Vimina.exe", async () => {
  const { code, output } = await node(["--test", "--test-reporter=tap", "connections.test.ts"])
  expect([code, /# pass 3/.test(output)], output).toEqual([0, true])
})

it("takes a transport and a Vimina process that the app wrote itself", async () => {
  expect(await node(["ownServices.ts"])).toEqual({ code: 0, output: "NobodyLoggedOn after an upload\n12,34\n" })
})

const rigEnvironment = () => {
  const { ssh } = rig.config
  const home = scratchFolder()
  writeFileSync(join(home, "known_hosts"), `[${ssh.host}]:${ssh.port} ${rig.hostPublicKey}\n`)
  return {
    home,
    env: { SSH_HOST: ssh.host, SSH_PORT: `${ssh.port}`, SSH_USER: ssh.user, SSH_KEY_PATH: ssh.privateKeyPath },
  }
}

it("runs the example that fills in a form", async () => {
  await using form = await launchSample()
  const { code, output } = await node(["fill-form.ts", form.title], rigEnvironment())
  expect(code, output).toBe(0)
  expect(JSON.stringify(await form.state())).toContain('"Ada"')
  expect(form.clicks()).toEqual(["submit"])
})

it("runs the manual's code", async () => {
  const files = codeBlocks()
  expect(files.length).toBeGreaterThan(1)
  for (const file of files) expect(await node([file], rigEnvironment())).toMatchObject({ code: 0 })
})

it("runs the example that gates a release", async () => {
  const fleet = await startFleet({
    files: {
      "a.test.js": 'require("node:assert").ok(!require("node:fs").existsSync(".broken"))\n',
      ".gitignore": ".broken\n",
    },
  })
  onTestFinished(fleet.stop)
  const { rabbitUrl, operatorToken } = fleet.config.fleet
  const gate = () =>
    node([join(app, "release-gate.ts")], {
      cwd: fleet.project,
      env: { W2M_RABBIT_URL: rabbitUrl, W2M_OPERATOR_TOKEN: operatorToken },
    })
  expect(await gate()).toMatchObject({ code: 0, output: expect.stringContaining("consistent") })
  writeFileSync(join(fleet.checkouts.beta, ".broken"), "")
  expect(await gate()).toMatchObject({ code: 1, output: expect.stringContaining("partial") })
})
