// The relay is a process of its own on SQLite, and its machines are scripted. Chromium opens the run's link afresh.
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { chromiumPath } from "../../scripts/rig/index.ts"
import { relayProcess } from "../../test/relay/support/relay.ts"
import { EXTENDED } from "../../test/relay/support/wire.ts"
import { median, onceMs, type Suite } from "../measure.ts"

const BATCHES = 1000
const SAMPLES = 5

const items = Array.from({ length: BATCHES }, (_, n) => `test/integration/checkout/paymentGateway${n}.test.js`)
const outputOf = (item: string) => Array.from({ length: 20 }, (_, line) => `${item}: step ${line} is fine\n`).join("")

export default (async function* () {
  await using stack = new AsyncDisposableStack()
  const state = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  stack.defer(() => rmSync(state, { recursive: true }))
  const relay = await relayProcess(state)
  stack.defer(async () => void (await relay.stop()))
  const browser = stack.use(await chromium.launch({ executablePath: await chromiumPath() }))

  const last = Promise.withResolvers<() => Promise<unknown>>()
  let reported = 0
  const answer = async (offer, machine) => {
    if (offer.type !== "task.offer") return
    const [item] = offer.items
    await machine.beat(offer)
    await machine.print(offer, outputOf(item))
    const report = () =>
      machine.report(offer, {
        stdout: outputOf(item),
        ...(item === items[700] && { status: "nonzero_exit", exit_code: 1 }),
      })
    // The last batch stays open, so that the run is first seen live.
    if (++reported === BATCHES) last.resolve(report)
    else await report()
  }
  for (const name of ["linux", "mac", "win"]) await relay.join(name, EXTENDED, answer)
  const { task_id } = await relay.submit({ command_argv: ["test", "{items}"], items, batch_size: 1 })
  const finish = await last.promise
  const link = `${relay.url}/#${task_id}~${(await relay.ok("GET", `/page/runs/${task_id}`)).read_token}`

  /** From the request for the page to the frame after the one that holds the failing batch. */
  const timeToShow = async (selector: string) => {
    const times = []
    for (let sample = 0; sample <= SAMPLES; sample++) {
      await using page = await browser.newPage()
      const shown = ([where, text]) =>
        [...document.querySelectorAll(where)].some((one) => one.textContent.includes(text))
      const open = async () => {
        await page.goto(link, { waitUntil: "commit" })
        await page.waitForFunction(shown, [selector, items[700]])
        await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))))
      }
      times.push(await onceMs(open))
    }
    return median(times.slice(1))
  }
  const row = (name: string, ours: number) => ({
    name: `Relay's page: ${name}`,
    unit: "ms",
    ours,
    target: { limit: 1000 },
  })
  yield row("show a run of 1,000 batches that is still going", await timeToShow(".panes .soft"))
  await finish()
  yield row("show the verdict on a run of 1,000 batches", await timeToShow(".report td"))
}) satisfies Suite
