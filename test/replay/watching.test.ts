import { mkdirSync, writeFileSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { Layer } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { decodePng, rasterOf } from "../../src/domain/desktop/linux/pictures.ts"
import { encodePng } from "../../src/domain/desktop/linux/png.ts"
import { isSameMachine } from "../../src/domain/desktop/watching.ts"
import { ChangingPicture } from "../../src/layers/desktop/watch/ChangingPicture.ts"
import { WatchersLive } from "../../src/layers/desktop/watch/WatchersLive.ts"
import { watchFolder } from "../../src/layers/desktop/watch/watchFolder.ts"
import { memoryDesktop } from "../../src/layers/fake/MemoryDesktop.ts"
import { ViminaLive } from "../../src/layers/vimina/ViminaLive.ts"
import { fakeViminaProcess } from "../../src/programs/fakeViminaProcess.ts"
import { Driver } from "../../src/services/desktop/Driver.ts"
import { w2mHistory, w2mRun } from "../../src/tools/fleet/index.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { dice } from "../support/dice.ts"
import { clientOf, form } from "../vimina/support/harness.ts"

it("brings a page of any age up to date with only the tiles that changed", async () => {
  const { below } = dice(3)
  const [width, height] = [200, 150]
  const screen = { width, height, pixels: new Uint32Array(width * height) }
  const picture = new ChangingPicture()
  const pages = [1, 2, 7].map((every) => ({ every, version: 0, pixels: new Uint32Array(width * height) }))
  for (let round = 0; round < 60; round++) {
    screen.pixels[below(width * height)] = 1 + round
    picture.add(await encodePng(rasterOf(screen)), { x: 0, y: 0, width, height })
    for (const page of pages.filter(({ every }) => round % every === 0)) {
      const { version, patches } = await picture.since(page.version)
      const parts = patches.map(({ png, ...place }) => ({ ...place, ...decodePng(Buffer.from(png, "base64")) }))
      for (const part of parts)
        part.pixels.forEach(
          (pixel, at) =>
            (page.pixels[(part.y + Math.floor(at / part.width)) * width + part.x + (at % part.width)] = pixel),
        )
      if (page.every === 1 && round > 0) expect(parts.map(({ pixels }) => pixels.length <= 64 * 64)).toEqual([true])
      expect(Buffer.from(page.pixels.buffer).equals(Buffer.from(screen.pixels.buffer))).toBe(true)
      expect(await picture.since((page.version = version))).toBeUndefined()
    }
  }
})

it.for([
  ["OFFICE-PC-NUMBE", "office-pc-number-7.example.com", true],
  ["debian 1a", "debian 2b", false],
  ["debian 1a", "debian", true],
  ["", "", false],
])("takes %j and %j for one machine: %s", ([a, b, same]) =>
  expect(isSameMachine({ hostId: "a", machine: a }, { hostId: "b", machine: b })).toBe(same),
)

it("holds to a stop of format 1, and to a damaged one", () => {
  const home = scratchFolder()
  const file = join(home, "watch", "stop-25bf8e1a2393f1108d37029b3df55932.json")
  mkdirSync(join(home, "watch"))
  writeFileSync(file, '{"format":1,"hostId":"local","machine":"OFFICE"}')
  const isStopped = (hostId, machine) => watchFolder(home).isStopped({ hostId, machine })
  expect([isStopped("other", "office"), isStopped("other", "lab")]).toEqual([true, false])
  writeFileSync(file, "")
  expect(isStopped("local")).toBe(true)
})

it("refuses Vimina.exe's actions while this computer is stopped", async () => {
  const [vimina, desktop, core] = [fakeViminaProcess({ windows: [form()] }), memoryDesktop(), coreServices()]
  const watchers = Layer.provide(WatchersLive, Layer.succeed(Driver, desktop.driver))
  const { call, failure, asked } = clientOf(
    Layer.merge(Layer.provide(ViminaLive, [vimina.layer, desktop.layer]), watchers),
    core,
  )
  const [stops, here] = [watchFolder(core.home), { hostId: "local", machine: hostname() }]
  await call("scan")
  stops.stop(here)
  for (const [tool, input] of [
    ["clickLabel", { label: "提交" }],
    ["input", { text: "a" }],
    ["runVma", { script: 'key("A")' }],
  ])
    expect((await failure(tool, input)).code).toBe("MACHINE_STOPPED")
  expect([asked, vimina.machine.received]).toEqual([[], []])
  stops.lift(here)
  expect(await call("clickLabel", { label: "提交" })).toMatchObject({ ok: true })
})

it("starts no fleet run that includes a stopped machine", async () => {
  const fleet = await startFleet({ machines: ["win-office", "lab"] })
  onTestFinished(fleet.stop)
  watchFolder(fleet.env.FARHAND_HOME).stop({ hostId: "ssh:default:ann@10.0.0.5", machine: "OFFICE" })
  const run = (more) => fleet.run(w2mRun.run({ command_argv: ["node", "-v"], wait: true, ...more }))
  await expect(run()).rejects.toMatchObject({ code: "MACHINE_STOPPED", host: "win-office" })
  expect(JSON.stringify(await fleet.run(w2mHistory.run({})))).not.toContain("node")
  expect((await run({ machines: ["lab"] })).state).toBe("consistent")
})
