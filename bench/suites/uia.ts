// Reads and clicks through UI Automation, against Microsoft's WPF providers, with the requests that each costs the app.
import { launchLargeWpfSample, launchWpfSample, useRig, watchUiaRequests } from "../../scripts/rig/index.ts"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import { medianMs, type Row, type Suite } from "../measure.ts"

async function* measure(name: string, app, run: () => unknown, limit: number): AsyncIterable<Row> {
  yield { name, unit: "ms", ours: await medianMs(run, { samples: 11 }) }
  const requests = watchUiaRequests(app.pid)
  await run()
  yield { name: `${name}: requests to the app`, unit: "requests", ours: requests().length, target: { limit } }
}

async function* inWindow(call, launching, what: string, button: string): AsyncIterable<Row> {
  await using app = await launching
  const { windowId } = app
  const read = () => call("screen_read", { target: { windowId } })
  yield* measure(`screen_read, ${what}`, app, read, 10)

  let { observationId, elements } = (await read()).value
  const { elementId } = elements.find(({ name }) => name === button)
  const act = (tool: string, input: object) => async () => {
    observationId = (await call(tool, { basedOn: { observationId, windowId }, ...input })).value.observationId
  }
  yield* measure(`invoke and the new read, ${what}`, app, act("invoke", { elementId, pattern: "invoke" }), 20)
  yield* measure(`click by name with the real mouse, ${what}`, app, act("click", { target: { name: button } }), 25)
}

const suite: Suite = async function* () {
  const { ssh } = (await useRig()).config
  using home = scratchHome()
  await using dsh = await throughDsh(home.path, { ssh, focusFallback: "allow" })
  yield* inWindow(dsh.call, launchWpfSample(), "a WPF form", "Submit")
  yield* inWindow(dsh.call, launchLargeWpfSample(), "500 WPF elements", "Button 250")
}

export default suite
