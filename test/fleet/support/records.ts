import { Result } from "effect"
import { envelopeFor, outputFields } from "../../../src/domain/fleet/agent/envelope.ts"
import { outputCapture } from "../../../src/domain/fleet/agent/outputCapture.ts"
import { acceptTask } from "../../../src/domain/fleet/relay/acceptTask.ts"
import { judge } from "../../../src/domain/fleet/verdict/judge.ts"

export const COMMIT = "c".repeat(40)
export const TREE = "7".repeat(40)
export const KEY = "the key of the run"
const NOW = "2027-01-02T08:00:00.000Z"

export const PLATFORMS = {
  linux: {
    platform: { os: "linux", os_version: "6.8.0-45-generic", arch: "x64" },
    node: "v24.16.0",
    home: "/home/dev",
    temp: "/tmp",
  },
  macos: {
    platform: { os: "macos", os_version: "24.1.0", arch: "arm64" },
    node: "v22.19.0",
    home: "/Users/dev",
    temp: "/var/folders/zz/T",
  },
  windows: {
    platform: { os: "windows", os_version: "10.0.26100", arch: "x64" },
    node: "v24.3.0",
    home: "C:\\Users\\dev",
    temp: "C:\\Users\\dev\\AppData\\Local\\Temp",
  },
}

export const rootOf = (os, name) => [PLATFORMS[os].home, "src", name].join(os === "windows" ? "\\" : "/")

const captured = (data, encoding, key, held) => {
  const capture = outputCapture(encoding, { hiding: { key, held }, hashKey: key })
  capture.write(Buffer.from(data))
  return capture.end()
}

const leaseOf = (task, machine) => {
  const {
    name,
    os = "linux",
    stdout = "",
    stderr = "",
    exit = 0,
    encoding = "utf-8",
    index = 0,
    held,
    lease,
    envelope,
    edit = (same) => same,
  } = machine
  const { platform, node, home, temp } = PLATFORMS[os]
  const own = { machine_id: `id-${name}`, machine_name: name, index, attempt: 1, dedupe_key: "key" }
  const findings = {
    status: exit === 0 ? "ok" : "nonzero_exit",
    exit_code: exit,
    head_commit: COMMIT,
    pre_tree_fingerprint: TREE,
    started_at: NOW,
    duration_ms: 1200,
    toolchain: { node },
    facts: { project_root: [rootOf(os, name)], home: [home], temp: [temp], utc_offset_min: os === "windows" ? 480 : 0 },
    changed_paths: [],
    ...outputFields(captured(stdout, encoding, KEY, held), captured(stderr, encoding, KEY, held)),
    ...envelope,
  }
  const sealed =
    envelope === null
      ? null
      : edit(envelopeFor({ ...task, ...own }, { machine_name: name, platform, caps: {} }, findings))
  const times = { offered_at: NOW, started_at: NOW, ended_at: NOW }
  return {
    ...own,
    ...times,
    state: "done",
    refusal_reason: null,
    phase: null,
    progress: null,
    validation_errors: [],
    envelope: sealed,
    ...lease,
  }
}

/** A finished run with one lease for each of `machines`, whose envelopes are made as the agent makes them. */
export const recordOf = (machines, request = {}, more = {}) => {
  const accepted = Result.getOrThrow(
    acceptTask({ task_id: "T1", command_argv: ["npm", "test"], base_commit: COMMIT, base_tree: TREE, ...request }, 0),
  )
  const task = { ...accepted, secret_key: KEY }
  return {
    task,
    leases: machines.map((machine) => leaseOf(task, machine)),
    absent: [],
    cancelled: false,
    finished_at: NOW,
    ...more,
  }
}

export const judged = (...args) => judge(recordOf(...args), NOW)

/** Repeatable choices. */
export const chance = (seed) => {
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit
  const pick = (values) => values[below(values.length)]
  const shuffled = (values) =>
    values
      .map((value) => [below(1e6), value])
      .toSorted((a, b) => a[0] - b[0])
      .map(([, value]) => value)
  return {
    below,
    pick,
    shuffled,
    text: (pieces, most) => Array.from({ length: below(most + 1) }, () => pick(pieces)).join(""),
  }
}
