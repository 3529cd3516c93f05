import { describe, expect, it } from "vitest"
import { recordOf } from "../../src/domain/fleet/relay/views.ts"
import { device, newBoard } from "./support/boards.ts"

const project = (...roots) => ({ project: { name: "p", roots: roots.map((digit) => digit.repeat(40)) } })
const SYNCING = { features: ["extended", "sync"] }
const ANCHORS = { base_commit: "c", base_tree: "t" }

/** What becomes of each machine, and of the parts of the selection that none meets. */
const fates = (request, devices) => {
  const board = newBoard(request, devices)
  const {
    leases,
    absent,
    unmatched = [],
  } = recordOf(
    board.plan,
    board.leases.map((lease) => ({ lease, envelope: null })),
    {},
  )
  return [
    ...leases.map((lease) => `${lease.machine_name} ${lease.refusal_reason ?? lease.state}`),
    ...absent.map(({ machine_name, reason }) => `${machine_name} ${reason}`),
    ...unmatched,
  ]
}

describe("a selection", () => {
  const fleet = [device("a"), device("mac", { platform: { os: "macos" }, online: false })]

  it.each([
    [{}, ["a offered", "mac offline"]],
    [{ select: { machines: ["a", "mac"] } }, ["a offered", "mac offline"]],
    [{ select: { machines: ["a"] } }, ["a offered", "mac not_selected"]],
    [{ select: { os: ["linux", "win32", "windows"] } }, ["a offered", "mac not_selected", "os windows"]],
    [{ select: { os: ["linux", "macos"], machines: ["a"] } }, ["a offered", "mac not_selected", "os macos"]],
    [{ select: { os: ["linux", "windows"] }, mode: "split" }, ["a offered", "mac not_selected"]],
    [{ select: { os: ["linux", "macos", "windows"] }, online: true }, ["a offered", "mac offline_not_asked"]],
    [{ wait_for_machines: true }, ["a offered", "mac offered"]],
    [{ wait_for_machines: true, approved_machines: ["a"] }, ["a offered", "mac offline"]],
  ])("of %j gives %j", (request, expected) => expect(fates(request, fleet)).toEqual(expected))

  it("that no SSH host meets is refused without a word of pairing", () =>
    expect(() => newBoard({ task_id: "ssh-T1", select: { os: ["windows"] } }, fleet)).toThrow(/^None of the SSH hosts/))
})

describe("on a relay with several projects", () => {
  const fleet = [
    device("same", project("1", "2")),
    device("shallow", project()),
    device("silent"),
    device("other", project("3")),
    device("syncs", { ...project("3"), ...SYNCING }),
    device("sleeps", { ...project("3"), online: false }),
  ]

  it("a run without sync leaves out only the machines that are known to hold another", () => {
    expect(fates(project("2"), fleet)).toEqual([
      ...["same", "shallow", "silent"].map((name) => `${name} offered`),
      ...["other", "syncs", "sleeps"].map((name) => `${name} other_project`),
    ])
    expect(fates(project(), fleet).filter((fate) => fate.includes("other_project"))).toEqual([])
    expect(fates({ ...project("2"), select: { machines: ["other"] } }, fleet)[0]).toBe("other offered")
    expect(() => newBoard(project("4"), [fleet[0]])).toThrow(/holds another project: same/)
  })

  it("a synced run goes to any machine that accepts sync", () => {
    const sync = { prefix: "", packs: { syncs: [] } }
    expect(fates({ ...ANCHORS, ...project("2"), sync }, [fleet[0], ...fleet.slice(3)])).toEqual([
      "same SYNC_NOT_ACCEPTED",
      "syncs offered",
      "other other_project",
      "sleeps other_project",
    ])
  })
})
