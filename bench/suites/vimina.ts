// The Vimina tools through DSH's tool registry, over SSH to the rig, and VMA by itself.
import { Result } from "effect"
import { launchSample, startProxy, useRig } from "../../scripts/rig/index.ts"
import { Machine } from "../../src/domain/vimina/vma/Machine.ts"
import { parseScript } from "../../src/domain/vimina/vma/parse.ts"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { medianMs, type Row, sideBySide, type Suite } from "../measure.ts"

const ACTIONS = 20

const tenLines = (block: number) =>
  `// block ${block}\nn${block} = (${block} + 2) * 3\nif n${block} > 10 and not windowExists("Save")\n  click(100, n${block} % 500)\nelse\n` +
  `  input Hello there\nendif\nfor i = 1 to 3\n  log("row " + i)\nnext\n`

async function* language(): AsyncIterable<Row> {
  const parsing = (scripts: number, lines: number) => {
    const source = Array.from({ length: lines / 10 }, (_, block) => tenLines(block)).join("")
    return () => Array.from({ length: scripts }, () => Result.getOrThrow(parseScript(source)))
  }
  // Ten small scripts keep as much alive as one large one, so the garbage collector costs both the same.
  const [ours, value] = await sideBySide([parsing(1, 100_000), parsing(10, 10_000)], { samples: 5 })
  const baseline = { name: "ten of 10,000 lines", value }
  yield { name: "Parse a VMA script of 100,000 lines", unit: "ms", ours, baseline, target: { ratio: 1.5 } }
  const program = Result.getOrThrow(parseScript("sum = 0\nfor i = 1 to 500000\n  sum = sum + i % 7\nnext"))
  yield {
    name: "Run 1,000,000 VMA statements",
    unit: "ms",
    ours: await medianMs(() => new Machine(program, new Map(), 2e6).run(() => false), { samples: 5 }),
  }
}

async function* onWindow(call, proxy, buttons: number): AsyncIterable<Row> {
  await using app = await launchSample({ buttons })
  const [scan, read] = await sideBySide(
    [
      () => call("vimina_scan", { title: app.title }),
      () => call("screen_read", { target: { windowTitle: app.title } }),
    ],
    { samples: buttons > 200 ? 3 : 15 },
  )
  yield {
    name: `vimina_scan, ${buttons} controls`,
    unit: "ms",
    ours: scan,
    baseline: { name: "screen_read", value: read },
    target: { ratio: 1.2 },
  }
  if (buttons > 200) return

  const { centerX: x, centerY: y } = (await call("vimina_getElement", { name: "Button 1", window: app.title })).value
  await call("vimina_activate", { title: app.title })
  const repeated = (line: string, count = ACTIONS) =>
    call("vimina_runVma", { script: `loop ${count}\n${line}\nendloop` })
  for (const [line, tool, input] of [
    [`click(${x}, ${y})`, "vimina_clickAt", { x, y }],
    ['key("F6")', "vimina_key", { keys: "F6" }],
  ] as const) {
    const [scripted, called] = await sideBySide(
      [
        () => repeated(line),
        async () => {
          for (let count = 0; count < ACTIONS; count++) await call(tool, input)
        },
      ],
      { samples: 5 },
    )
    const name = `${line.split("(")[0]} in a VMA script`
    yield {
      name,
      unit: "ms",
      ours: scripted / ACTIONS,
      baseline: { name: tool, value: called / ACTIONS },
      target: { ratio: 1 },
    }
  }
  const roundTrips = async (count: number) => {
    proxy.resetCounts()
    await repeated(`click(${x}, ${y})`, count)
    return proxy.counts.roundTrips
  }
  // The difference leaves out what a script does once: it looks at the window in front, and takes and gives up its turn.
  const ours = ((await roundTrips(2 * ACTIONS)) - (await roundTrips(ACTIONS))) / ACTIONS
  yield { name: "Round trips of an action in a VMA script", unit: "round trips", ours, target: { limit: 1 } }
}

const suite: Suite = async function* () {
  yield* language()
  const { ssh } = (await useRig()).config
  using home = scratchHome()
  await using proxy = await startProxy(ssh.port)
  await using dsh = await throughDsh(home.path, { ssh: { ...ssh, port: proxy.port }, maxElements: 2000 })
  for (const buttons of [200, 2000]) yield* onWindow(dsh.call, proxy, buttons)
}

export default suite
