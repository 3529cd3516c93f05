import { describe, expect, it } from "vitest"
import { Board } from "../../src/domain/fleet/relay/Board.ts"
import { isOpen } from "../../src/domain/fleet/wire/run.ts"
import { device, LEASE_MS, newBoard, playQueue, result, seededRandom } from "./support/boards.ts"

const seeds = (count) => Array.from({ length: count }, (_, seed) => seed + 1)
const named = (count) => Array.from({ length: count }, (_, n) => `t${n}`)

describe("whatever machines do and whenever the relay restarts", () => {
  const SHAPES = {
    queue: (size) => ({ items: named(size) }),
    modulo: (size) => ({ mode: "split", index_total: size }),
    "modulo with halt now": (size) => ({ mode: "split", index_total: size, halt: "now" }),
  }

  it.each(Object.keys(SHAPES))("%s counts no work twice, and drops none while a sound machine is left", (shape) => {
    for (const seed of seeds(150)) {
      const random = seededRandom(seed)
      const pick = (choices) => choices[Math.floor(random() * choices.length)]
      const size = pick([1, 2, 7, 40])
      const devices = ["sound", "a", "b", "c"]
        .slice(0, pick([1, 2, 4]))
        .map((name) => device(name, { slots: pick([1, 3]) }))
      let board = newBoard(SHAPES[shape](size), devices)
      const stored = []
      const unitsOf = (lease) => lease.items ?? [lease.index]

      for (let now = 0, steps = 0; !board.idle; now += pick([1, 1, LEASE_MS / 3])) {
        expect(steps++, `seed ${seed} never ends`).toBeLessThan(5000)
        for (const lease of board.leases)
          if (lease.machine_id === "sound" && isOpen(lease)) board.heartbeat(lease, {}, now)
        const lease = pick(random() < 0.7 ? board.leases.filter(isOpen) : board.leases)
        const outcome = lease.machine_id === "sound" ? "ok" : pick(["ok", "ok", "nonzero_exit", "refused", "lost"])
        pick([
          () => board.report(lease, result(outcome), now),
          () => board.heartbeat(lease, {}, now),
          () => board.expire(now, new Map(devices.map(({ machine_id }) => [machine_id, 0])), 0),
        ])()
        for (const change of board.takeChanges()) stored[change.number] = structuredClone(change)
        if (random() < 0.1) (board = new Board(board.plan, LEASE_MS)).restore(stored)
        const held = board.leases.filter((one) => !one.superseded).flatMap(unitsOf)
        if (new Set(held).size !== held.length) expect.fail(`seed ${seed} holds work twice: ${held}`)
      }

      const lostForGood = board.leases.filter((lease) => lease.state === "expired" && !lease.superseded)
      const done = board.leases.filter((lease) => lease.state === "done")
      expect([...done, ...lostForGood].flatMap(unitsOf), `seed ${seed}`).toHaveLength(size)
      if (shape === "modulo")
        expect(board.leases.filter((lease) => lease.superseded && lease.state !== "refused")).toEqual([])
      else expect(lostForGood, `seed ${seed}`).toEqual([])
      expect(board.leases.filter((lease) => lease.items?.length === 0)).toEqual([])
    }
  })
})

describe("a lease", () => {
  const busy = new Map([
    ["a", 0],
    ["b", 0],
  ])

  it("comes back to a machine that wakes before the verdict", () => {
    const board = newBoard({}, [device("a"), device("b")])
    board.heartbeat(board.leases[1], {}, LEASE_MS)
    board.expire(LEASE_MS + 1, busy, 0)
    expect(board.leases.map(({ state }) => state)).toEqual(["expired", "running"])
    expect(board.heartbeat(board.leases[0], {}, LEASE_MS + 2)).toMatchObject({ cancel: false })
    expect(board.report(board.leases[0], result("ok"), LEASE_MS + 3)).toBe("counted")
  })

  it.each([
    ["is cancelled", 100_000],
    ["is far past its time limit", 5_000_000],
  ])("cannot be held for ever by a hung agent when it %s", (why, end) => {
    const board = newBoard({}, [device("a")])
    board.heartbeat(board.leases[0], { phase: "running" }, 0)
    if (why === "is cancelled") board.cancel(0)
    const states = new Set()
    for (let now = 0; now < end; now += LEASE_MS / 2) {
      board.heartbeat(board.leases[0], { phase: "running" }, now)
      board.expire(now, busy, 0)
      if (now < end / 2) states.add(board.leases[0].state)
    }
    expect([...states, board.leases[0].state]).toEqual(["running", "expired"])
  })

  it("does not expire while the relay itself has only just come back", () => {
    const board = newBoard({}, [device("a")])
    board.expire(10 * LEASE_MS, busy, 11 * LEASE_MS)
    expect(board.idle).toBe(false)
  })
})

describe("a split that waits for machines", () => {
  const paired = new Map(["a", "b"].map((name) => [name, 0]))
  const asleep = (name) => device(name, { online: false })

  it("waits for nobody while one machine is there", () => {
    const board = newBoard({ items: named(4), wait_for_machines: true }, [asleep("a"), device("b")])
    expect(board.leasesOf("a")).toEqual([])
  })

  it.each([{ items: named(6) }, { mode: "split", index_total: 6 }])(
    "gives all of %j to the first that wakes",
    (split) => {
      const board = newBoard({ ...split, wait_for_machines: true }, [asleep("a"), asleep("b")])
      const now = 100 * LEASE_MS
      board.expire(now, paired, 0)
      expect(board.leases.every(isOpen)).toBe(true)
      for (let lease; (lease = board.leasesOf("b").find(isOpen)); board.expire(now, new Map(paired).set("b", now), 0)) {
        board.heartbeat(lease, {}, now)
        board.report(board.leases[lease.number], result("ok"), now)
      }
      const done = board.leases.filter(({ state }) => state === "done")
      expect([board.idle, new Set(done.flatMap((lease) => lease.items ?? [lease.index])).size]).toEqual([true, 6])
    },
  )
})

describe("the queue", () => {
  it("runs an item that a test runner may read as a pattern in a batch of its own", () => {
    const items = [...named(200), "app/[slug]/page.test.js", "a+b.test.js", ...named(400).slice(200)]
    const { leases } = playQueue(new Map(items.map((item) => [item, 1])), { a: 1 })
    const batches = leases.map((lease) => lease.items).filter((batch) => batch.some((item) => item.endsWith(".js")))
    expect(batches).toEqual([["app/[slug]/page.test.js"], ["a+b.test.js"]])
  })

  it("ends near the ideal once it has timed a run, with one machine four times slower", () => {
    for (const seed of seeds(30)) {
      const random = seededRandom(seed)
      const costs = new Map(named(40).map((item) => [item, 50 * Math.exp(3 * random())]))
      const ideal = [...costs.values()].reduce((a, b) => a + b) / 1.25
      const machines = seed % 2 ? { a: 1, b: 4 } : { a: 4, b: 1 }
      const { timings } = playQueue(costs, machines)
      expect(playQueue(costs, machines, { timings }).ms / ideal, `seed ${seed}`).toBeLessThan(1.1)
    }
  })

  it("does not end in a trail of tiny batches, each of which pays for a start", () => {
    const costs = new Map(named(400).map((item) => [item, 100]))
    const { timings } = playQueue(costs, { a: 1, b: 1 })
    expect(playQueue(costs, { a: 1, b: 1 }, { timings, startMs: 300 }).leases.length).toBeLessThanOrEqual(18)
  })

  it("gives each item out once when two relays take turns, also after a refusal", () => {
    const first = newBoard({ items: named(100) }, [device("a"), device("b"), device("c")])
    const boards = [first, new Board(first.plan, LEASE_MS)]
    boards[1].restore(structuredClone(first.takeChanges()))
    for (let turn = 0; !first.idle; turn++) {
      const [board, other] = turn % 2 ? boards : boards.toReversed()
      board.report(board.leases.find(isOpen), result(turn === 7 ? "refused" : "ok"), turn)
      other.restore(structuredClone(board.takeChanges()))
    }
    const done = first.leases.filter(({ state }) => state === "done").flatMap(({ items }) => items)
    expect(done.toSorted()).toEqual(named(100).toSorted())
  })

  it("spreads few items over the machines before it fills the slots of one", () => {
    const board = newBoard({ items: named(2) }, [device("a", { slots: 8 }), device("b", { slots: 8 })])
    expect(board.leases.map(({ machine_id }) => machine_id)).toEqual(["a", "b"])
  })

  it("keeps a batch within batch_size and within a Windows command line", () => {
    expect(newBoard({ items: named(1000), batch_size: 7 }, [device("a")]).leases[0].items).toHaveLength(7)
    const { leases } = playQueue(new Map(named(100_000).map((item) => [`test/${item}.test.ts`, 1])), { a: 1, b: 1 })
    expect(Math.max(...leases.map(({ items }) => items.join(" ").length))).toBeLessThan(6000)
    expect(new Set(leases.flatMap(({ items }) => items)).size).toBe(100_000)
  })

  it("gives a machine whose anchors differ no more work", () => {
    const board = newBoard({ items: named(10) }, [device("stale"), device("b")])
    board.report(board.leases[0], result("unverifiable"), 1)
    expect(board.leasesOf("stale")).toHaveLength(1)
  })
})
