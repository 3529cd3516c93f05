import { Schema } from "effect"
import { describe, expect, it } from "vitest"
import { Report } from "../../src/domain/fleet/Report.ts"
import { judge } from "../../src/domain/fleet/verdict/judge.ts"
import { chance, judged, recordOf } from "./support/records.ts"

const verdict = (...args) => {
  const { status, reason } = judged(...args)
  return reason ? `${status}/${reason}` : status
}

const kinds = {
  passes: {},
  fails: { exit: 1 },
  timesOut: { envelope: { status: "timeout", exit_code: null } },
  refuses: { envelope: null, lease: { state: "refused", refusal_reason: "MISSING_NODE" } },
  lost: { envelope: null, lease: { state: "expired" } },
  restarted: { envelope: { status: "lost", exit_code: null }, lease: { state: "expired" } },
  otherTree: { envelope: { pre_tree_fingerprint: "8".repeat(40) } },
  prints41: { stdout: "41" },
}
const fleetOf = (...names) => names.map((kind, place) => ({ name: `m${place}`, ...kinds[kind] }))
const absent = (reason) => ({ absent: [{ machine_id: "x", machine_name: "laptop", reason }] })

describe("replicate", () => {
  it.each([
    ["passes passes", "consistent"],
    ["passes", "consistent"],
    ["passes prints41", "divergent"],
    ["fails timesOut", "failed"],
    ["passes fails", "partial/mixed"],
    ["passes fails lost", "partial/mixed"],
    ["passes lost", "partial/lost"],
    ["passes passes restarted", "partial/lost"],
    ["fails lost", "failed"],
    ["passes refuses refuses", "partial/refused"],
    ["refuses refuses", "partial/refused"],
    ["fails refuses", "failed"],
    ["fails fails otherTree", "unverifiable"],
  ])("%s is %s", (machines, expected) => expect(verdict(fleetOf(...machines.split(" ")))).toBe(expected))

  it("lacks a machine that was asked for and is offline, and no other", () => {
    const both = fleetOf("passes", "passes")
    expect(judged(both, {}, absent("offline"))).toMatchObject({
      reason: "incomplete",
      summary: "Offline: laptop. Passed on m0 and m1.",
      missing: ["laptop"],
    })
    expect(judged(both, {}, { unmatched: ["os windows"] })).toMatchObject({
      reason: "incomplete",
      missing: ["os windows"],
    })
    expect(judged(both, { task_id: "ssh-T1" }, { unmatched: ["os windows"] }).summary).toMatch(/^No SSH host meets/)
    for (const reason of ["not_selected", "offline_not_asked", "other_project"])
      expect(verdict(both, {}, absent(reason))).toBe("consistent")
  })

  it("shows what a cancelled or lost machine had printed", () => {
    const lost = {
      name: "b",
      envelope: null,
      lease: { state: "expired", output_so_far: { stdout: "step 2", stderr: "" } },
    }
    const cancelled = { name: "a", stdout: "step 1", envelope: { status: "cancelled", exit_code: null } }
    expect(judged([cancelled, lost], {}, { cancelled: true }).outputs).toEqual([
      { labels: ["a"], stdout: "step 1", stderr: "", unfinished: true },
      { labels: ["b"], stdout: "step 2", stderr: "", unfinished: true },
    ])
  })

  it("gives no verdict while anything runs", () => {
    const running = { name: "slow", envelope: null, lease: { state: "running" } }
    expect(judged([...fleetOf("fails"), running], {}, { finished_at: null })).toMatchObject({
      status: "pending",
      counts: { pending: 1, failed: 1 },
    })
  })

  it("calls a cancelled run incomplete, not failed, also when a W2M agent reports a crash", () => {
    const stopped = (status) => ({ name: status, envelope: { status, exit_code: null }, lease: { state: "cancelled" } })
    expect(verdict([stopped("cancelled"), stopped("crashed")], {}, { cancelled: true })).toBe("partial/incomplete")
  })

  it("does not believe a status of ok beside another exit code", () => {
    expect(verdict([{ name: "a", envelope: { exit_code: 3 } }])).toBe("failed")
  })
})

describe("anchors", () => {
  it.each([
    ["HEAD, whatever the envelope echoes", { envelope: { head_commit: "d".repeat(40) } }, {}, "commit"],
    [
      "a fingerprint that could not be taken",
      { envelope: { pre_tree_fingerprint: null, fingerprint_error: "GIT_TIMEOUT" } },
      {},
      "tree",
    ],
    ["a task without a tree", {}, { base_tree: null }, "tree"],
    ["another command", { envelope: { command_hash: "0".repeat(64) } }, {}, "command"],
    ["an incomplete envelope", { lease: { validation_errors: ["stdout_sha256"] } }, {}, "envelope"],
  ])("checks %s", (_, machine, request, anchor) => {
    expect(judged([{ name: "a", ...machine }], request)).toMatchObject({
      status: "unverifiable",
      anchor_problems: [{ machine_name: "a", anchor }],
    })
  })

  it("names anchor, machine and paths, offers sync and compares nothing", () => {
    const mismatch = { anchor: "tree", expected: "a".repeat(40), actual: "b".repeat(40), paths: ["src/x.ts"] }
    const report = judged([
      ...fleetOf("passes", "prints41"),
      { name: "mac", envelope: { status: "unverifiable", anchor_mismatches: [mismatch] } },
    ])
    expect(report).toMatchObject({
      differences: [],
      anchor_problems: [{ machine_name: "mac", anchor: "tree", paths: ["src/x.ts"] }],
    })
    expect(report.notes.join()).toMatch(/on mac .* sync/)
  })

  it("lets a command commit, and notes CRLF checkouts of the same source", () => {
    const committed = (name, line_endings) => ({
      name,
      envelope: { pre_head_commit: "c".repeat(40), head_commit: "e".repeat(40), line_endings },
    })
    const report = judged([committed("mac", "lf"), committed("win", "crlf")])
    expect(report).toMatchObject({ status: "consistent", notes: [expect.stringMatching(/CRLF line endings on win/)] })
  })
})

describe("split", () => {
  const slices = (...indexes) =>
    indexes.map((index, place) => ({ name: `m${place % 2}`, index, stdout: `slice ${index}` }))
  const four = { mode: "split", index_total: 4 }

  it("passes when every slice passed once, whatever they printed", () =>
    expect(verdict(slices(0, 1, 2, 3), four)).toBe("consistent"))

  it("warns that a W2M agent may not have told the command its slice", () => {
    const old = slices(0, 1, 2, 3).map((slice) => ({ ...slice, edit: ({ stdout: _ours, ...envelope }) => envelope }))
    expect([judged(old, four).notes, judged(slices(0, 1, 2, 3), four).notes]).toEqual([
      [expect.stringContaining("W2M_INDEX")],
      [],
    ])
  })

  it("names the slices without a result", () => {
    expect(judged(slices(0), four)).toMatchObject({
      status: "partial",
      reason: "incomplete",
      missing: ["slice 1", "slice 2", "slice 3"],
    })
  })

  it("does not count a lease that was handed on", () => {
    const handedOn = { name: "gone", index: 3, envelope: null, lease: { state: "expired", superseded: true } }
    expect(verdict([...slices(0, 1, 2, 3), handedOn], four)).toBe("consistent")
    expect(verdict([...slices(0, 1, 2), { ...handedOn, envelope: {} }], four)).toBe("partial/incomplete")
  })

  it("is consistent exactly when every item has one passing result", () => {
    const { below, shuffled } = chance(1)
    const outcomes = new Set()
    for (let round = 0; round < 150; round++) {
      const items = Array.from({ length: 1 + below(4) }, (_, place) => `t${place}`)
      const times = items.map(() => [0, 1, 1, 1, 1, 2][below(6)])
      const batches = shuffled(items.flatMap((item, place) => Array(times[place]).fill(item))).map((item, index) => ({
        name: `m${below(3)}`,
        index,
        exit: below(8) === 0 ? 1 : 0,
        lease: { items: [item] },
      }))
      const sound = times.every((count) => count === 1) && batches.every(({ exit }) => exit === 0)
      expect(verdict(batches, { items, command_argv: ["t", "{items}"] }) === "consistent").toBe(sound)
      outcomes.add(sound)
    }
    expect(outcomes.size).toBe(2)
  })
})

describe("what the command left behind", () => {
  const pair = (first, second) => [
    { name: "a", envelope: first },
    { name: "b", envelope: second },
  ]
  const built = (digit) => ({ artifacts: [{ path: "dist/app.js", sha256: digit.repeat(64), bytes: 5 }] })

  it.each([
    [pair(built("1"), built("2")), {}, "artifact dist/app.js"],
    [pair(built("1"), {}), {}, "artifact dist/app.js"],
    [pair({ changed_paths: ["x"] }, {}), {}, "changed_paths"],
    [pair({ post_tree_fingerprint: "1" }, { post_tree_fingerprint: "2" }), { write: true }, "post_tree_fingerprint"],
  ])("is compared unless only exit codes are (%#)", (machines, request, field) => {
    expect(judged(machines, request)).toMatchObject({ status: "divergent", differences: [{ field }] })
    expect(verdict(machines, { ...request, compare: "exit_code" })).toBe("consistent")
  })

  it("is incomplete when a glob matches nothing, or an agent left files out", () => {
    const artifacts = ["dist/**", "biuld/*"]
    const told = (...globs) => ({ ...built("1"), unmatched: { junit: [], artifacts: globs } })
    for (const sent of [told("biuld/*"), built("1")]) {
      expect(judged(pair(sent, sent), { artifacts })).toMatchObject({
        reason: "incomplete",
        missing: ["biuld/* on a and b"],
      })
    }
    const one = { artifacts: ["dist/**"] }
    expect(verdict(pair(told(), built("1")), one)).toBe("consistent")
    expect(verdict(pair(told(), { ...built("1"), warnings: ["STALE_FILES"] }), one)).toBe("partial/incomplete")
    expect(verdict(pair(told(), { ...told(), warnings: ["TOO_MANY_ARTIFACTS"] }), one)).toBe("partial/incomplete")
  })

  it("needs one slice to match a plain glob, and each slice to match its own", () => {
    const slices = (glob) =>
      [[], [glob]].map((artifacts, index) => ({ name: "a", index, envelope: { unmatched: { junit: [], artifacts } } }))
    const split = (glob) => ({ mode: "split", index_total: 2, artifacts: [glob] })
    expect(verdict(slices("shots/*"), split("shots/*"))).toBe("consistent")
    expect(verdict(slices("out-1.bin"), split("out-{index}.bin"))).toBe("partial/incomplete")
  })

  it("says so when files that the run did not declare differ", () => {
    const wrote = (post_tree_fingerprint) => ({ changed_paths: ["run.log"], post_tree_fingerprint })
    expect([judged(pair(wrote("1"), wrote("2"))).notes, judged(pair(wrote("1"), wrote("1"))).notes]).toEqual([
      [expect.stringContaining("other content")],
      [],
    ])
  })
})

it("gives the same valid report for any order of the machines", () => {
  const { below, pick, shuffled } = chance(2)
  const seen = new Set()
  for (let round = 0; round < 150; round++) {
    const machines = Array.from({ length: 2 + below(3) }, (_, place) => {
      const os = pick(["linux", "macos", "windows"])
      return {
        name: `m${place}`,
        os,
        stdout: round % 2 ? `on ${os}, took ${below(99)}ms` : "",
        ...kinds[below(4) ? "passes" : pick(Object.keys(kinds))],
      }
    })
    const run = recordOf(round % 25 ? machines : fleetOf("fails", "timesOut"))
    const report = judge(run, "now")
    expect(judge({ ...run, leases: shuffled(run.leases) }, "now")).toEqual(report)
    expect(Schema.is(Report)(report)).toBe(true)
    seen.add(report.status)
  }
  expect(seen.size).toBe(6)
})
