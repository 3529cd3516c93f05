import { describe, expect, it } from "@effect/vitest"
import { Result, Schema } from "effect"
import { acceptTask } from "../../src/domain/fleet/relay/acceptTask.ts"
import { estimate, learn } from "../../src/domain/fleet/relay/timings.ts"
import { DeviceEvent } from "../../src/domain/fleet/wire/events.ts"
import {
  commandHash,
  commandHashAsWritten,
  dedupeKey,
  envelopeHash,
  normalizeCwd,
} from "../../src/domain/fleet/wire/hashes.ts"
import { unmetRequirement, versionMatches } from "../../src/domain/fleet/wire/requirements.ts"
import { selectMachines } from "../../src/domain/fleet/wire/selection.ts"
import { Task, TaskRequest } from "../../src/domain/fleet/wire/task.ts"
import { sha256 } from "../../src/domain/sha256.ts"
import { device } from "./support/boards.ts"

const seeded = { arbitrary: { seed: 1 } }

describe("hashes", () => {
  it("match W2M's vectors", () => {
    const command_hash = commandHash(["node", "--test"], ".")
    expect(command_hash).toBe("02bc02060745d32859c9a1354235d5411d77b2c7c11318d82d73e5ccab111d64")
    expect(dedupeKey({ task_id: "T1", command_hash, base_tree: null }, 0)).toBe(
      "e32e55985d910df0e357e0a7c6388d3fdec39519ab53303c66d537c398845454",
    )
  })

  it("take an envelope in canonical form, without its own hash", () => {
    expect(envelopeHash({ b: [1.0, "é"], envelope_sha256: "x", a: { d: null, c: 1e21 } })).toBe(
      sha256(`{"a":{"c":1e+21,"d":null},"b":[1,"é"]}`),
    )
  })

  it.each([
    ["", "."],
    ["./", "."],
    ["./pkg", "pkg"],
    ["pkg/", "pkg"],
    ["pkg\\a\\..\\b//", "pkg/b"],
    ["..pkg", "..pkg"],
    ["..", undefined],
    ["a/../../b", undefined],
    ["/etc", undefined],
    ["C:\\x", undefined],
    ["./C:x", undefined],
    ["\\\\server\\share", undefined],
  ])("read the folder %j as %j", (cwd, normal) => expect(normalizeCwd(cwd)).toBe(normal))

  it.prop(
    "leave a normal folder as it is, and inside the project",
    [Schema.Array(Schema.Literals(["..", ".", "/", "\\", "a", "C:"]))],
    ([parts]) => {
      const normal = normalizeCwd(parts.join("")) ?? "."
      expect(normalizeCwd(normal)).toBe(normal)
      expect(normal.split("/").filter((part) => part === ".." || part === "")).toEqual([])
    },
    seeded,
  )
})

describe("requirements", () => {
  it.each([
    ["v20.11.1", "20", true],
    ["v20.11.1", ">=18 <21", true],
    ["v20.11.1", ">=18, <20", false],
    ["3.12.0", "==3.12.0", true],
    ["v22.1.0", "^20 || ^22", true],
    ["v22.1.0", "~22.0", false],
    ["git version 2.39.2.windows.1", ">=2.39", true],
    ["Python 3.13.0rc1", ">= 3.12", true],
    ["v25.0.0-nightly", "*", true],
    ["unknown", "*", false],
    ["1.0.0", "latest", false],
  ])("%s against %s is %s", (version, range, fits) => expect(versionMatches(version, range)).toBe(fits))

  it.prop(
    "never throw",
    [Schema.String, Schema.String],
    ([version, range]) => void versionMatches(`${version}1`, range),
    seeded,
  )

  it("name what is needed and what is there", () => {
    const machine = { os: "macos", tools: { node: "v18.0.0", python: null } }
    expect(unmetRequirement({ platform: ["Darwin"], toolchain: { node: "18" } }, machine)).toBeUndefined()
    expect(unmetRequirement({ toolchain: { node: ">=20" } }, machine)).toEqual({
      code: "MISSING_NODE",
      message: "The run needs node >=20; this machine has v18.0.0.",
    })
    expect(unmetRequirement({ toolchain: { constructor: "*" } }, machine).code).toBe("MISSING_CONSTRUCTOR")
  })
})

it("refuses a name that is unknown or shared, and lets an id win over a name", () => {
  const devices = [
    device("1", { machine_name: "twin" }),
    device("2", { machine_name: "Twin" }),
    device("3", { machine_name: "1" }),
  ]
  const pick = (name) => Result.merge(selectMachines(devices, { select: { machines: [name] } }))
  expect(pick("twin")).toBe(`Several machines are called "twin". Use an id: 1, 2.`)
  expect(pick("twine")).toBe(`No paired machine is called "twine". Paired: twin, Twin, 1.`)
  expect(pick("1")).toEqual([devices[0]])
})

describe("a task request", () => {
  const accept = (request) => Result.merge(acceptTask({ command_argv: ["x", "{items}"], ...request }, 0))

  it.each([
    [{ command_argv: [""] }, "must name a program"],
    [{ cwd_rel: "../up" }, "inside the project"],
    [{ index_total: 2 }, `need mode "split"`],
    [{ items: [] }, "nothing to run"],
    [{ items: ["a", "b", "a"] }, `"a" twice`],
    [{ items: ["a"], command_argv: ["x"] }, "must hold {items}"],
    [{ assignments: { a: [0], b: [0] } }, "index 0 twice"],
    [{ assignments: { a: [0, 2] }, index_total: 3 }, "each index from 0 to 2"],
    [{ assignments: {} }, "each index"],
    [{ requirements: { toolchain: { node: "newest" } } }, "not a version range for node"],
    [{ sync: { prefix: "", packs: {} } }, "needs base_commit"],
  ])("%j is refused", (request, cause) => expect(accept(request)).toContain(cause))

  it("has the hash that an agent will find, unless the caller's is wrong", () => {
    const argv = ["x", "{items}"]
    expect(accept({ cwd_rel: "./pkg/", command_hash: commandHashAsWritten(argv, "./pkg/") }).command_hash).toBe(
      commandHash(argv, "pkg"),
    )
    expect(accept({ command_hash: "0".repeat(64) }).command_hash).toBe("0".repeat(64))
  })

  it.prop(
    "becomes a valid task or a reason",
    [TaskRequest],
    ([request]) => {
      const accepted = Result.merge(acceptTask(request, 0))
      expect(typeof accepted === "string" || Schema.is(Task)(accepted)).toBe(true)
    },
    seeded,
  )
})

it.prop(
  "any event decodes, so that one from a later release breaks no stream",
  [Schema.Json],
  ([data]) => {
    expect(Schema.decodeUnknownSync(DeviceEvent)({ type: "task.offer", data }).type).toBe("unknown")
  },
  seeded,
)

it("times the items of a batch from its test report", () => {
  const cases = [
    { file: "pkg/a.js", duration_ms: 9 },
    { file: "pkg/b.js", duration_ms: 89 },
  ]
  const items = ["a.js", "./b.js"]
  const leases = [{ machine_id: "m", items, envelope: { status: "ok", duration_ms: 1000, tests: { cases } } }]
  expect(estimate(learn([], { task: { items, cwd_rel: "pkg" }, leases }), [...items, "new.js"]).weights).toEqual([
    100, 900, 500,
  ])
})
