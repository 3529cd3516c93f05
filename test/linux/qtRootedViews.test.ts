// The rig has only Qt 6, so this view answers as QAccessibleTable does in Qt 5.15's itemviews.cpp.
import { Effect } from "effect"
import { expect, it } from "vitest"
import { nodeAt } from "../../src/layers/desktop/linux/apps.ts"
import { see } from "../../src/layers/desktop/linux/elements.ts"
import { makeReadings } from "../../src/layers/desktop/linux/Pending.ts"
import { readTable } from "../../src/layers/desktop/linux/tables.ts"
import { walk } from "../../src/layers/desktop/linux/tree.ts"

const [PEER, COLUMNS, ROW_HEIGHT, SHOWN] = [":1.5", 2, 20, (1 << 25) | (1 << 30)]

/** A list of `rows` whose model has `told` at its top. Its first `old` rows are still those of another branch. */
const listOf = ({ rows, told, old = 0 }) => {
  const asked: Array<number> = []
  const child = (index) => {
    const row = Math.floor(index / COLUMNS)
    asked.push(row)
    return [PEER, row < Math.max(rows, old) ? `/cell/${index}` : "/org/a11y/atspi/null"]
  }
  const list = {
    GetRole: () => 31,
    GetState: () => [SHOWN, 0],
    GetInterfaces: () => ["org.a11y.atspi.Table"],
    GetExtents: () => [100, 100, 200, 400],
    ChildCount: () => told * COLUMNS,
    NRows: () => told,
    NColumns: () => COLUMNS,
    GetChildren: () => Array.from({ length: told * COLUMNS }, (_, index) => child(index)),
    GetChildAtIndex: child,
    GetAccessibleAt: (row, column) => (row < told ? child(row * COLUMNS + column) : undefined),
    GetAccessibleAtPoint: (x, y) => {
      const row = Math.floor((y - 100) / ROW_HEIGHT)
      return x < 300 && row < rows ? child(row * COLUMNS) : undefined
    },
  }
  const cell = (index) => {
    const row = Math.floor(index / COLUMNS)
    const isShown = row >= old && index % COLUMNS === 0
    return {
      GetRole: () => 32,
      GetState: () => [isShown ? SHOWN : 0, 0],
      GetExtents: () => (isShown ? [100, 100 + row * ROW_HEIGHT, 200, ROW_HEIGHT] : [0, 0, 0, 0]),
      GetIndexInParent: () => index,
      Name: () => (index % COLUMNS === 0 ? `${row < old ? "Old" : "Row"} ${row}` : "size"),
    }
  }
  const query = (_, path, [, member, , ...args]) => ({
    id: [path, member, ...args].join(),
    send: () => {
      const object = path === "/list" ? list : cell(Number(path.split("/")[2]))
      return Effect.succeed(member === "Get" ? object[args[1]]?.() : object[member]?.(...args))
    },
  })
  const app = {
    peer: PEER,
    toolkit: "qt",
    version: "5.15.15",
    bus: { query },
    constants: new Map(),
    parents: new Map(),
  }
  const [node, around] = [nodeAt(app, "/list"), { scale: 1, offset: { x: 0, y: 0 }, above: "", depth: 0 }]
  const ask = makeReadings()()
  const wanted = ({ type }) => Effect.succeed(type === "ListItem")
  return {
    asked,
    read: () => Effect.runPromise(walk(ask, [{ node, around }], { wanted, enough: Infinity, endsAt: Infinity })),
    table: () => Effect.runPromise(Effect.flatMap(see(ask, node, around), (seen) => readTable(ask, seen, 0, 10_000))),
  }
}

it.each([
  [2, 1],
  [17, 1],
  [18, 1],
  [601, 3],
  [2, 40],
  [0, 1],
])("reads all %i rows of a branch when Qt counts %i", async (rows, told) => {
  const list = listOf({ rows, told })
  const names = Array.from({ length: rows }, (_, row) => `Row ${row}`)
  const { found, oldRows } = await list.read()
  expect({ names: found.map(({ name }) => name), oldRows }).toEqual({ names, oldRows: false })
  expect(await list.table()).toEqual({ rowCount: rows, columnCount: 2, cells: names.map((name) => [name, "size"]) })
})

it("asks a list that counts right for no row past its end", async () => {
  const list = listOf({ rows: 5, told: 5 })
  expect((await list.read()).found).toHaveLength(5)
  expect(Math.max(...list.asked)).toBe(4)
})

it("says so when Qt still hands out the rows of another branch", async () => {
  const list = listOf({ rows: 1, told: 1, old: 3 })
  expect(await list.read()).toMatchObject({ found: [], oldRows: true })
  await expect(list.table()).rejects.toMatchObject({ detail: expect.stringContaining("Rows are missing") })
  expect((await listOf({ rows: 0, told: 1, old: 3 }).table()).note).toContain("None of these rows")
})
