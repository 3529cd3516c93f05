import { readFileSync } from "node:fs"
import { join, resolve, sep } from "node:path"
import { it as effectIt } from "@effect/vitest"
import { Effect, Fiber, Layer, Queue, Stream } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, it } from "vitest"
import { question } from "../../src/domain/Change.ts"
import { fakeRelay } from "../../src/layers/fake/FakeRelay.ts"
import { CheckoutLive } from "../../src/layers/fleet/git/CheckoutLive.ts"
import { Caller } from "../../src/services/Caller.ts"
import { RelayClient } from "../../src/services/fleet/RelayClient.ts"
import {
  w2mCancel,
  w2mDevices,
  w2mHistory,
  w2mReport,
  w2mRun,
  w2mStatus,
  w2mWait,
} from "../../src/tools/fleet/index.ts"
import { forTerminal } from "../../src/tools/fleet/run/hints.ts"
import { waitForVerdict } from "../../src/tools/fleet/run/waiting.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { git, makeRepository } from "../support/repositories.ts"
import { PROJECT, setUp, TWO } from "./support/fakeFleet.ts"

const NPM_TEST = { command_argv: ["npm", "test"], wait: true }

describe("approval", () => {
  it("names the online machines, the exact argv and setup, and pins the run to those machines", async () => {
    const { call, asked, submitted } = setUp({ machines: [...TWO, { name: "laptop", online: false }] })
    const { machines } = await call(w2mRun, {
      command_argv: ["node", "-e", "a b\n\u202e"],
      sync: true,
      setup: ["npm", "ci"],
      wait: true,
    })
    expect(asked.map(question)).toEqual([
      `On mac and win, copy the working tree of ${PROJECT} there, set it up with \`npm ci\`, run \`node -e "a b\\n\\u{202e}"\``,
    ])
    expect(submitted[0].approved_machines).toEqual(machines.map(({ machine_id }) => machine_id))
  })

  it("shows items to the person, and keeps secrets out of the question and the audit log", async () => {
    const { call, asked, records } = setUp()
    const outcome = await call(w2mRun, {
      command_argv: ["t", "--password", "hunter2", "{items}"],
      items_glob: "*.test",
    })
    expect(question(asked[0])).toMatch(/--password "\[redacted\]"[^]*Items: \.\/-b\.test a\.test$/)
    const later = [await call(w2mHistory), await call(w2mReport, { task_id: outcome.task_id, format: "json" })]
    expect(JSON.stringify([asked, records, outcome, later])).not.toContain("hunter2")
  })

  it("shows what looks like a secret when it may be code, and all that follows the mention of a key", async () => {
    const { call, asked, records } = setUp()
    const scripts = ["PASSWORD=hunter2&reboot", "grep -- '-----BEGIN PRIVATE KEY-----' *\nrm -r data"]
    for (const script of scripts) await call(w2mRun, { command_argv: ["sh", "-c", script] })
    await call(w2mRun, { command_argv: ["login", "--password", "hunter2&co"] })
    expect(asked.map(question)).toEqual([
      expect.stringContaining("&reboot"),
      expect.stringContaining("rm -r data"),
      expect.not.stringContaining("hunter2"),
    ])
    expect(JSON.stringify(records)).not.toContain("hunter2")
  })

  it("says that a sync from a subfolder sends the whole repository", async () => {
    const projectDir = join(makeRepository(scratchFolder(), { "pkg/a": "" }), "pkg")
    const { layer, asked } = coreServices({
      config: { fleet: { projectDir } },
      env: { PATH: process.env.PATH },
      answer: false,
    })
    const services = Layer.merge(Layer.provideMerge(CheckoutLive, layer), fakeRelay(TWO).layer)
    await Effect.runPromise(Effect.flip(Effect.provide(w2mRun.run({ ...NPM_TEST, sync: true }), services)))
    expect(question(asked[0])).toContain(`the whole repository that holds ${projectDir}`)
  })

  it("sends nothing after a no", async () => {
    const { failure, submitted } = setUp({ answer: false })
    expect([(await failure(w2mRun, NPM_TEST))._tag, submitted]).toEqual(["ApprovalDenied", []])
  })

  it.each([
    [{ command_argv: ["npm", "test", "--", "x.test.js"] }, {}, false],
    [{ command_argv: ["npm", "test", "--", "deploy.js"] }, {}, true],
    [{ command_argv: ["npm", "tests"] }, {}, true],
    [{ command_argv: ["npm"] }, {}, true],
    [{ command_argv: ["./npm", "test"] }, {}, true],
    [{ command_argv: ["npm test"] }, {}, true],
    [{ command_argv: ["npm", "{items}"], items: ["test", "publish"] }, {}, true],
    [{ command_argv: ["npm", "test", "--script-shell=./evil"] }, {}, true],
    [{ command_argv: ["npm", "test", "{items}"], items: ["a", "--script-shell=./evil"] }, {}, true],
    [{ artifacts: ".env" }, {}, true],
    [{ sync: true }, {}, true],
    [{ sync: true, setup: ["npm", "ci"] }, { autoApproveSync: true }, false],
    [
      {
        sync: true,
        setup: [
          ["npm", "ci"],
          ["node", "evil.js"],
        ],
      },
      { autoApproveSync: true },
      true,
    ],
    [{ sync: true, setup: ["node", "evil.js"] }, { autoApproveSync: true }, true],
  ])("with autoApproveCommands, %j and %j asks: %s", async (input, fleet, asks) => {
    const { call, asked } = setUp({ fleet: { autoApproveCommands: ["npm test", ["npm", "ci"]], ...fleet } })
    await call(w2mRun, { ...NPM_TEST, ...input })
    expect(asked.length).toBe(asks ? 1 : 0)
  })
})

describe("w2m_run", () => {
  it("returns the verdict in the same call, or an id to wait on", async () => {
    const { call } = setUp()
    expect(await call(w2mRun, NPM_TEST)).toMatchObject({
      ok: true,
      complete: true,
      state: "consistent",
      anchors: { branch: "main", dirty: false },
    })
    const started = await call(w2mRun, { command_argv: ["npm", "test"] })
    expect(started).toMatchObject({
      complete: false,
      state: "pending",
      leases: [{ machine_name: "mac" }, { machine_name: "win" }],
    })
    expect(await call(w2mWait, { task_id: started.task_id, poll_ms: 750 })).toMatchObject({
      state: "consistent",
      states: ["ok", "ok"],
      polls: 1,
    })
  })

  it.each([
    [{ run: () => ({ stdout: "41" }) }, "divergent"],
    [{ run: () => ({ exitCode: 1 }) }, "partial"],
    [{ run: () => "lost" }, "partial"],
    [{ online: false }, "partial"],
    [{ differingPaths: ["lib.js"] }, "unverifiable"],
  ])("is not ok, and neither is its report, when the verdict is not (%#)", async (other, state) => {
    const { call } = setUp({ machines: [{ name: "a" }, { name: "b", ...other }] })
    const outcome = await call(w2mRun, NPM_TEST)
    expect([outcome, await call(w2mReport, { task_id: outcome.task_id })]).toMatchObject([
      { ok: false, state },
      { ok: false, state },
    ])
    expect(w2mRun.render(outcome)).toMatch(new RegExp(`^Verdict: ${state}`))
  })

  it.each([
    [{ machines: ["WIN"] }, "win"],
    [{ os: ["darwin"] }, "mac"],
    [{ labels: ["gpu"] }, "mac"],
  ])("picks by %j", async (selection, name) => {
    const { call, asked } = setUp()
    expect(await call(w2mRun, { ...NPM_TEST, ...selection })).toMatchObject({
      state: "consistent",
      machines: [{ machine_name: name }],
    })
    expect(asked[0].machine).toBe(name)
  })

  it("is incomplete without a machine that it covers, unless it asks only for those online", async () => {
    const { call } = setUp({ machines: [{ name: "a" }, { name: "win", os: "windows", online: false }] })
    for (const selection of [{}, { machines: ["a", "win"] }, { os: ["linux", "windows"] }]) {
      expect(w2mRun.render(await call(w2mRun, { ...NPM_TEST, ...selection }))).toMatch(
        /^Verdict: partial \(incomplete\)\..*win[^]*online:true/,
      )
    }
    expect(w2mRun.render(await call(w2mRun, { ...NPM_TEST, os: ["linux", "macos"] }))).toMatch(
      /^Verdict: partial \(incomplete\)\..*macos/,
    )
    expect(await call(w2mRun, { ...NPM_TEST, online: true })).toMatchObject({
      ok: true,
      absent: [{ machine_name: "win" }],
    })
  })

  it("runs in the conversation's workspace, and says so when the config names another checkout", async () => {
    const workspace = makeRepository(scratchFolder(), { a: "" })
    const runIn = (fleet) => {
      const { layer } = coreServices({ config: { fleet }, env: { PATH: process.env.PATH } })
      return w2mRun
        .run(NPM_TEST)
        .pipe(
          Effect.provideService(Caller, { conversation: "c", readOnly: false, workspace, progress: () => Effect.void }),
          Effect.provide(Layer.merge(Layer.provideMerge(CheckoutLive, layer), fakeRelay(TWO).layer)),
          Effect.runPromise,
        )
    }
    expect((await runIn({})).anchors.base_commit).toBe(git(workspace, "rev-parse", "HEAD"))
    const elsewhere = await runIn({ projectDir: makeRepository(scratchFolder(), { b: "" }) })
    expect(elsewhere.notes.join()).toContain(`not of the workspace ${workspace}`)
  })

  it("does not say started when every machine refused", async () => {
    const outcome = await setUp().call(w2mRun, {
      command_argv: ["npm", "test"],
      requirements: { toolchain: { node: ">=30" } },
    })
    expect(outcome).toMatchObject({
      ok: false,
      reason: "refused",
      machines: [{ refusal_reason: "MISSING_NODE" }, { refusal_reason: "MISSING_NODE" }],
    })
  })

  it("refuses what allowedCommands leaves out, setup included", async () => {
    const { call, asked } = setUp({ fleet: { allowedCommands: ["node --test", "npm"] } })
    const refusal = {
      ok: false,
      state: "refused",
      refusal_reason: "COMMAND_NOT_ALLOWED",
      allowed: ["node --test", "npm"],
    }
    expect(await call(w2mRun, { command_argv: ["node", "x.js"] })).toMatchObject(refusal)
    expect(await call(w2mRun, { ...NPM_TEST, sync: true, setup: ["curl"] })).toMatchObject(refusal)
    expect(asked).toEqual([])
    expect((await call(w2mRun, { command_argv: ["C:\\bin\\Node.exe", "--test"] })).ok).toBe(true)
  })

  it.each([
    [{ command_argv: [] }, "W2M_INVALID_ARGV"],
    [{ cwd_rel: "../x" }, "W2M_INVALID_ARGV"],
    [{ index_total: 2 }, "W2M_BAD_INDEX"],
    [{ artifacts: Array(1001).fill("a") }, "W2M_BAD_INDEX"],
    [{ assignments: { mac: [0], win: [2] } }, "W2M_BAD_INDEX"],
    [{ command_argv: ["t", "{items}"], items_glob: "*.none" }, "W2M_BAD_INDEX"],
    [{ command_argv: ["t", "{items}"], items: [] }, "W2M_BAD_INDEX"],
    [{ command_argv: ["t", "{items}"] }, "W2M_BAD_MODE"],
    [{ setup: ["npm", "ci"] }, "W2M_BAD_MODE"],
    [{ sync: true, setup: [["npm", "ci"], []] }, "W2M_BAD_MODE"],
    [{ sync: true, setup: ["npm", "ci", "&&", "npm", "run", "build"] }, "W2M_BAD_MODE"],
    [{ command_argv: ["npm", "test", "&&", "npm", "run", "lint"] }, "W2M_INVALID_ARGV"],
    [{ clean: true }, "W2M_BAD_MODE"],
    [{ online: true, wait_for_machines: true }, "W2M_BAD_INDEX"],
    [{ machines: [] }, "W2M_BAD_MODE"],
    [{ write: true }, "W2M_WRITE_SCOPE"],
    [{ write: true, write_scope: ["src"], require_exclusive_write: true }, "W2M_WRITE_SCOPE"],
    [{ machines: ["mak"] }, "NO_ONLINE_DEVICE"],
  ])("turns down %j before any question", async (input, code) => {
    const { failure, asked, submitted } = setUp()
    expect([(await failure(w2mRun, { ...NPM_TEST, ...input })).code, asked, submitted]).toEqual([code, [], []])
  })

  it("fails with UnverifiableAnchor, and nothing runs, outside a checkout", async () => {
    const { failure, submitted } = setUp({ fleet: { projectDir: resolve("/elsewhere") } })
    expect([(await failure(w2mRun, NPM_TEST))._tag, submitted]).toEqual(["UnverifiableAnchor", []])
  })

  it("fetches each distinct artifact under the state folder, whatever it is called", async () => {
    const building = (name) => ({ name, run: () => ({ artifacts: { "same.txt": "x", "../../CON": name } }) })
    const { call, home } = setUp({ machines: [building("a"), building("b")] })
    const { state, files } = await call(w2mRun, { ...NPM_TEST, artifacts: "**" })
    expect([state, files.map(({ labels, saved }) => [labels.join(), readFileSync(saved, "utf8")])]).toEqual([
      "divergent",
      [
        ["a", "a"],
        ["b", "b"],
        ["a,b", "x"],
      ],
    ])
    expect(files.every(({ saved }) => saved.startsWith(join(home, "attachments") + sep))).toBe(true)
  })
})

describe("a run that goes on", () => {
  const hanging = () => setUp({ machines: [{ name: "a" }, { name: "b", run: () => "hangs" }] })

  it("outlasts a wait, which is not ok, and can be cancelled", async () => {
    const { call, asked } = hanging()
    const { task_id, ...waited } = await call(w2mRun, { ...NPM_TEST, wait_ms: 1 })
    expect(waited).toMatchObject({
      ok: false,
      complete: false,
      state: "timeout",
      last_state: "pending",
      states: ["ok", "pending"],
    })
    expect((await call(w2mCancel, { task_id })).cancelled).toBe(true)
    expect(await call(w2mWait, { task_id, wait_ms: 0 })).toMatchObject({
      complete: true,
      state: "partial",
      states: ["ok", "cancelled"],
    })
    expect([(await call(w2mCancel, { task_id })).cancelled, asked.length]).toEqual([false, 2])
  })

  effectIt.effect("is no longer waited for once the relay has stayed away, but is through a shorter absence", () =>
    Effect.gen(function* () {
      const updates = yield* Queue.unbounded()
      const relay = {
        ...(yield* Effect.provide(RelayClient, fakeRelay(TWO).layer)),
        watch: () => Stream.fromQueue(updates),
      }
      const waiting = yield* waitForVerdict("T", { waitMs: 1e9, timeoutMs: 5000 }).pipe(
        Effect.provideService(RelayClient, relay),
        Effect.forkChild,
      )
      const after = (update, time) => Effect.andThen(Queue.offer(updates, update), TestClock.adjust(time))
      yield* after({ type: "disconnected", problem: "gone" }, "14 seconds")
      yield* after({ type: "lease", lease: { state: "offered" } }, "1 hour")
      expect(waiting.pollUnsafe()).toBeUndefined()
      yield* after({ type: "disconnected", problem: "gone" }, "16 seconds")
      const outcome = yield* Fiber.join(waiting)
      expect(outcome).toMatchObject({ ok: false, state: "timeout", last_error: "gone" })
      expect(forTerminal(outcome.hint, "T")).toContain("farhand report T --wait")
    }),
  )

  it("reports progress, and is cancelled with the call that started it", async () => {
    const { call, runtime } = hanging()
    const abort = new AbortController()
    const progress = (message) =>
      Effect.sync(() => void (message === "b: running" && queueMicrotask(() => abort.abort())))
    await runtime.runPromiseExit(
      Effect.provideService(w2mRun.run(NPM_TEST), Caller, { conversation: "c", readOnly: false, progress }),
      { signal: abort.signal },
    )
    expect((await call(w2mHistory)).tasks).toMatchObject([{ cancelled: true, status: "partial" }])
  })
})

it("w2m_devices leaves offline machines out unless asked", async () => {
  const { call } = setUp({ machines: [TWO[0], { name: "laptop", online: false }] })
  expect(await call(w2mDevices)).toMatchObject({
    count: 1,
    excluded_stale: 1,
    devices: [{ name: "mac", os: "macos", state: "online" }],
  })
  expect(w2mDevices.render(await call(w2mDevices, { include_stale: true }))).toMatch(
    /mac: online; macos x64; node v22.19.0[^]*laptop: offline/,
  )
})

it("w2m_report saves each format", async () => {
  const { call } = setUp()
  const { task_id } = await call(w2mRun, NPM_TEST)
  for (const [format, start] of Object.entries({
    md: "# Verdict: consistent",
    json: "{",
    junit: "<?xml",
    html: "<!doctype html>",
  })) {
    expect(readFileSync((await call(w2mReport, { task_id, format })).path, "utf8").startsWith(start)).toBe(true)
  }
})

it("w2m_status says what is in the way and shows no secret", async () => {
  const status = await setUp({
    fleet: { projectDir: resolve("/elsewhere"), operatorToken: "hunter2", pairingCode: "hunter2" },
  }).call(w2mStatus)
  expect(status).toMatchObject({
    ready: false,
    config: { pairingCode_configured: true },
    project: { error: expect.stringContaining("NOT_A_REPO") },
  })
  expect(JSON.stringify(status)).not.toContain("hunter2")
})
