import { describe, expect, it } from "vitest"
import { question } from "../../src/domain/Change.ts"
import { w2mHistory, w2mReport, w2mRun } from "../../src/tools/fleet/index.ts"
import { setUp } from "./support/fakeFleet.ts"
import { chance, judged } from "./support/records.ts"

const FAILS = { exitCode: 1 }

/** Machines that answer with `script(name, items, tries)`, where `tries` counts that machine's starts of the first item. */
const scripted = (script, names = ["mac", "win"]) => {
  const starts = []
  const machines = names.map((name) => ({
    name,
    run: (argv) => {
      const items = argv.slice(argv.findLastIndex((word) => /^(?:pytest|check|--test)$/.test(word)) + 1)
      starts.push([name, ...items].join(" "))
      return script(name, items, starts.filter((start) => start.startsWith(`${name} ${items[0] ?? ""}`.trim())).length)
    },
  }))
  const fleet = setUp({ machines })
  const run = (input = {}) => fleet.call(w2mRun, { command_argv: ["check"], wait: true, ...input })
  return { ...fleet, starts, run }
}

const pytest = (files, more = "") => {
  const count = (mark) => Object.values(files).join("").split(mark).length - 1
  const failed = Object.keys(files).filter((file) => files[file].includes("F"))
  const totals = [
    [count("F"), "failed"],
    [count("."), "passed"],
    [count("s"), "skipped"],
  ].filter(([n]) => n > 0)
  return {
    exitCode: failed.length > 0 ? 1 : 0,
    stdout: [
      "============ test session starts ============",
      ...Object.entries(files).map(([file, marks]) => `${file} ${marks}      [100%]`),
      "",
      ...(failed.length > 0 ? ["========= short test summary info ========="] : []),
      ...failed.map((file) => `FAILED ${file}::test_adds - assert 1 == 2`),
      ...(more ? [more] : []),
      `===== ${totals.map((total) => total.join(" ")).join(", ")} in 0.10s =====\n`,
    ].join("\n"),
  }
}
const BATCH = { command_argv: ["pytest", "{items}"], items: ["a.py", "b.py", "c.py"], batch_size: 3 }
/** A queue's first batch takes half of it, so as many items again keep these three together. */
const ONE_BATCH = { ...BATCH, items: [...BATCH.items, "x.py", "y.py", "z.py"] }
const passing = (items) => Object.fromEntries(items.map((item) => [item, ".."]))

describe("retry", () => {
  it("runs only the machine that failed again, passes, and names it in every form", async () => {
    const { run, starts, call, asked } = scripted((name, _, tries) => (name === "win" && tries < 3 ? FAILS : {}))
    const outcome = await run({ retry: 2 })
    expect(question(asked[0])).toContain("retry a failure up to 2 times")
    expect(starts).toEqual(["mac", "win", "win", "win"])
    expect(outcome).toMatchObject({ ok: true, states: ["ok", "ok"], flaky: [{ label: "win", tries: 3 }] })
    expect(outcome.summary).toBe("Passed alike on mac and win. Flaky, passing only on a retry: win.")
    expect(outcome.machines.map(({ label }) => label)).toEqual(["mac", "win (try 1)", "win (try 2)", "win"])
    const report = async (format) => (await call(w2mReport, { task_id: outcome.task_id, format })).report
    for (const format of ["md", "html"]) expect(await report(format)).toContain("win is flaky")
    expect(await report("junit")).toMatch(/<testsuites [^>]*failures="0"[^]*<flakyFailure/)
    expect(w2mHistory.render(await call(w2mHistory))).toContain("consistent, 1 flaky on")
  })

  it.each([
    ["a failure that stays", () => FAILS, "partial", "mixed", 3],
    ["a difference", (tries) => (tries === 1 ? FAILS : { stdout: "41" }), "divergent", null, 2],
    ["a lost machine", () => "lost", "partial", "lost", 1],
    ["a machine that is lost in its retry", (tries) => (tries === 1 ? FAILS : "lost"), "partial", "mixed", 2],
  ])("does not hide %s", async (_, onWin, state, reason, startsOnWin) => {
    const { run, starts } = scripted((name, _, tries) => (name === "win" ? onWin(tries) : {}))
    expect(await run({ retry: 2 })).toMatchObject({ ok: false, state, reason })
    expect(starts.filter((start) => start === "win")).toHaveLength(startsOnWin)
  })

  it("does not hide a report that the retry did not write", async () => {
    const test = { file: "a.js", name: "adds", duration_ms: 1, status: "failed" }
    const { run } = scripted((_, __, tries) => (tries === 1 ? { ...FAILS, tests: [test] } : {}), ["mac"])
    expect(await run({ retry: 1, junit: "junit.xml" })).toMatchObject({ state: "partial", reason: "incomplete" })
  })

  it.each([
    ["skips the test", pytest({ "a.py": "..s" })],
    ["runs only the test that failed", pytest({ "a.py": "." })],
    ["runs no test", {}],
  ])("does not pass a retry that %s", async (_, second) => {
    const { run } = scripted((_, __, tries) => (tries === 1 ? pytest({ "a.py": "..F" }) : second), ["mac"])
    const outcome = await run({ command_argv: ["pytest"], retry: 1 })
    expect(outcome).toMatchObject({
      state: "partial",
      reason: "incomplete",
      missing: expect.arrayContaining(["the retry of mac"]),
    })
    expect(outcome.flaky).toBeUndefined()
  })

  it.each([
    ["shares its name with another", { name: "adds" }],
    ["is a file that did not load", { name: "a.js" }],
  ])("finds no difference in a flaky test that %s", async (_, failure) => {
    const test = { file: "a.js", name: "adds", duration_ms: 1, status: "passed" }
    const { run } = scripted((name, _, tries) =>
      name === "win" && tries === 1
        ? { ...FAILS, tests: [test, { ...test, ...failure, status: "failed" }] }
        : { tests: [test, test] },
    )
    expect(await run({ retry: 1, junit: "junit.xml" })).toMatchObject({
      state: "consistent",
      flaky: [{ label: "win" }],
    })
  })

  it("runs only the failed item of a batch again, and names its test", async () => {
    const { run, starts } = scripted(
      (_, items) => pytest({ ...passing(items), ...(items.length === 3 && items[1] === "b.py" && { "b.py": ".F" }) }),
      ["mac"],
    )
    const outcome = await run({ ...ONE_BATCH, retry: 1 })
    expect(starts.slice(0, 2)).toEqual(["mac a.py b.py c.py", "mac b.py"])
    expect(outcome).toMatchObject({ state: "consistent", flaky: [{ items: ["b.py"], tests: ["b.py > test_adds"] }] })
    expect(outcome.tests).toMatchObject({ failed: 0, findings: [{ finding: expect.stringContaining("is flaky") }] })
  })

  it.each([
    ["the runner never reached them", ["pytest", "{items}"], { "a.py": "..", "b.py": "F" }, "", "mac b.py c.py"],
    [
      "the runner gave up",
      ["pytest", "{items}"],
      { "a.py": ".", "b.py": "F", "c.py": "." },
      "!!! stopping after 1 failures !!!",
      "mac a.py b.py c.py",
    ],
    [
      "a script may do more than test",
      ["check", "{items}"],
      { "a.py": ".", "b.py": "F", "c.py": "." },
      "",
      "mac a.py b.py c.py",
    ],
  ])("runs other items of the batch again when %s", async (_, command_argv, files, more, retried) => {
    const { run, starts } = scripted(
      (_, items) => (starts.length === 1 ? pytest(files, more) : pytest(passing(items))),
      ["mac"],
    )
    expect((await run({ ...ONE_BATCH, command_argv, retry: 1 })).state).toBe("consistent")
    expect(starts[1]).toBe(retried)
  })

  it("says why a command that changed the project got no retry", () => {
    const { status, notes } = judged([{ name: "mac", exit: 1, envelope: { changed_paths: ["a.snap"] } }], { retry: 1 })
    expect([status, notes.join()]).toEqual(["failed", expect.stringMatching(/Not retried on mac.*a\.snap/)])
  })

  it("passes a queue exactly when each item passed on the last machine that it reached, whatever fails or is lost", async () => {
    const states = new Set()
    for (let seed = 1; seed <= 60; seed++) {
      const { pick } = chance(seed * 7919)
      const endings = new Map()
      const { run } = scripted((name, [item]) => {
        const ending = pick([{}, {}, {}, {}, {}, FAILS, FAILS, "lost"])
        endings.set(item, [...(endings.get(item) ?? []), { name, ending }])
        return ending
      })
      const items = ["a", "b", "c", "d"]
      const outcome = await run({ command_argv: ["check", "{items}"], items, batch_size: 1, retry: 1 })
      const passed = (item) => ![FAILS, "lost", undefined].includes(endings.get(item)?.at(-1).ending)
      const failedOnce = items.filter((item) => endings.get(item)?.some(({ ending }) => ending === FAILS))
      for (const item of failedOnce) {
        const since = endings.get(item).slice(endings.get(item).findIndex(({ ending }) => ending === FAILS))
        expect(
          since.map(({ name }) => name),
          `seed ${seed}`,
        ).toEqual([since[0].name, since[0].name])
      }
      expect(outcome.ok, `seed ${seed}`).toBe(items.every(passed))
      expect((outcome.flaky ?? []).flatMap((one) => one.items).toSorted()).toEqual(failedOnce.filter(passed))
      states.add(`${outcome.state}${outcome.flaky ? ", flaky" : ""}`)
    }
    expect([...states]).toEqual(expect.arrayContaining(["consistent", "consistent, flaky", "failed"]))
  })
})

describe("rerun", () => {
  it("needs only the run's id, and asks about the command and variables that it takes from there", async () => {
    const { run, call, starts, asked } = scripted((name) => (name === "win" ? FAILS : {}))
    const { task_id } = await run({ env: { TZ: "UTC", LANG: "C" } })
    const again = await call(w2mRun, { rerun_of: task_id, env: { LANG: "de" }, wait: true })
    expect([again.state, starts]).toEqual(["failed", ["mac", "win", "win"]])
    expect(question(asked[1])).toMatch(/On win, set LANG=de TZ=UTC, run `check`/)
  })

  it("takes the machines that did not pass, and all of them after a difference", async () => {
    let onWin = FAILS
    const { run, starts, failure } = scripted((name) => (name === "win" ? onWin : {}))
    const first = await run()
    onWin = { stdout: "41" }
    const second = await run({ rerun_of: first.task_id })
    expect([second.ok, second.summary]).toEqual([true, expect.stringContaining(`did not pass in run ${first.task_id}`)])
    expect((await run({ rerun_of: (await run()).task_id })).state).toBe("divergent")
    expect(starts).toEqual(["mac", "win", "win", "mac", "win", "mac", "win"])
    expect((await failure(w2mRun, { command_argv: ["check"], rerun_of: second.task_id })).message).toMatch(/it passed/)
  })

  it.each([
    ["items", { command_argv: ["check", "{items}"], items: ["0", "1", "2", "3"], batch_size: 1 }, "2 items"],
    ["slices", { command_argv: ["check", "{index}"], mode: "split", index_total: 4 }, "2 slices"],
  ])("takes the failed %s to the machines where they failed", async (_, input, counted) => {
    let fixed = false
    const { run, starts } = scripted((_, [unit]) => (!fixed && (unit === "1" || unit === "2") ? FAILS : {}))
    const { task_id } = await run(input)
    const failed = starts.splice(0).filter((start) => /[12]$/.test(start))
    expect(failed).toEqual(["win 1", "mac 2"])
    fixed = true
    expect((await run({ command_argv: [], rerun_of: task_id })).summary).toContain(`Each of ${counted} passed`)
    expect(starts.splice(0).toSorted()).toEqual(failed.toSorted())
    expect((await run({ ...input, rerun_of: task_id, machines: ["win"] })).ok).toBe(true)
    expect(starts).toEqual(["win 1", "win 2"])
  })
})

describe("history", () => {
  it("tells a new failure from an old one, by test and machine, through a run that reached no test", async () => {
    let results
    const { run, call } = scripted((name) => results[name] ?? pytest(passing(["a.py", "b.py"])))
    const ages = async (next) => {
      results = next
      const outcome = await run({ command_argv: ["pytest"] })
      return (outcome.tests?.findings ?? []).map(
        ({ test, age }) => `${test.slice(0, 4)} ${age && (age.new ? "new" : age.runs)}`,
      )
    }
    const [a, both] = [pytest({ "a.py": ".F", "b.py": ".." }), pytest({ "a.py": ".F", "b.py": ".F" })]
    expect(await ages({ win: a })).toEqual(["a.py undefined"])
    expect(await ages({ win: both })).toEqual(["a.py 2", "b.py new"])
    expect(w2mHistory.render(await call(w2mHistory))).toContain("1 new failure, 1 old failure")
    await ages({ win: { exitCode: 127 } })
    expect(await ages({ win: a })).toEqual(["a.py 3"])
    expect(await ages({ win: a, mac: a })).toEqual(["a.py new"])
    expect(await ages({})).toEqual([])
    expect(await ages({ win: a })).toEqual(["a.py new"])
  })

  it("keeps what it knows of an item through a run of others, and apart from another command", async () => {
    const { run } = scripted((_, [item]) => (item === "good" ? {} : FAILS))
    const queue = (items, program = "check") => run({ command_argv: [program, "{items}"], items, batch_size: 1 })
    await queue(["old"])
    await queue(["good"])
    const outcome = await queue(["old", "new"])
    expect(outcome.failures).toEqual({ new: 1, old: 1 })
    expect(w2mRun.render(outcome)).toMatch(/old failure: 2 runs in a row[^\n]*items: old\n.*new failure; items: new/)
    expect((await queue(["old"], "pytest")).failures).toBeUndefined()
  })
})
