// The packed plugin in the real DSH, over SSH. The test plays the model and the user.
import { readFileSync } from "node:fs"
import { afterAll, expect, it } from "vitest"
import { eventually } from "../../vimina/support/harness.ts"
import { allow, endsWell, pngSize } from "../dsh/support.ts"
import { launchSample, useRig, waitFor } from "../support/index.ts"
import { dshWithPlugin } from "../support/packed.ts"

const rig = await useRig()
const home = await dshWithPlugin()
afterAll(home.remove)

it("scans a form, clicks by label, types Chinese, runs and stops a script, and takes a region screenshot", async () => {
  await using app = await launchSample()
  await using dsh = await home.start({
    config: { ...rig.config, lazyToolLoading: false, vimina: {} },
    approve: allow,
    vision: true,
  })
  expect((await dsh.toolNames()).filter((name) => name.startsWith("vimina_"))).toHaveLength(26)

  const scan = await dsh.call("vimina_scan", { title: app.title })
  await dsh.call("vimina_clickLabel", { label: /^(\w+) Edit "Name"/m.exec(scan)[1] })
  await dsh.call("vimina_input", { text: "你好，世界" })
  await dsh.call("vimina_clickLabel", { label: "Submit" })
  await eventually(async () =>
    expect((await app.state()).values).toMatchObject({ name: "你好，世界", status: "Submitted: 你好，世界" }),
  )
  expect(dsh.questions[1]).toMatch(/^On .*, type 5 characters in .*sample\.exe.* real keyboard:\n你好，世界$/)

  const script = 'loop 2\n  clickLabel("Target")\nendloop\nlog("两次")\nsleep(600000)\nclickLabel("Submit")'
  expect(await dsh.call("vimina_runVma", { script, background: true })).toContain("is running")
  expect(dsh.questions.at(-1)).toContain(script.replaceAll("\n", " \u23CE\n"))
  await waitFor("the script to reach its sleep", async () =>
    (await dsh.call("vimina_vmaStatus")).includes("line 5 of 6"),
  )
  expect(await dsh.call("vimina_vmaStop")).toMatch(/was stopped at line 5[^]*两次/)
  await eventually(() => expect(app.clicks()).toEqual(["submit", "target", "target"]))
  expect(await dsh.call("vimina_runVma", { script: "log(1)\nx = 1 / 0" })).toMatch(
    /^Error: VMA_FAILED: Line 2, column 7/,
  )

  const shot = await dsh.call("vimina_screenshot", { filename: "cover.png", x: 100, y: 200, w: 400, h: 300 })
  const [, path] = / as (.*cover\.png)/.exec(shot)
  expect(path.startsWith(home.folder)).toBe(true)
  expect([readFileSync(path), ...(await dsh.images())].map(pngSize)).toEqual(
    Array.from({ length: 2 }, () => ({ width: 400, height: 300 })),
  )
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})
