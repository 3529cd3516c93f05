// The command line: over SSH, and inside the session with no config at all.
import { execFile } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, it, onTestFinished } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { linuxInfo, onLinuxNode } from "../../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../../scripts/rig/linux/launchSample.ts"
import { centreOf } from "../../../src/domain/desktop/geometry.ts"
import { scratchFolder } from "../../support/core.ts"
import * as L from "./support.ts"

const bin = "src/programs/cli/bin.ts"

const overSshIn = async (home, ...args) => {
  writeFileSync(
    join(home, "config.yaml"),
    JSON.stringify({ ...linuxInfo().config, autoApproveWindows: ["^sample"], focusFallback: "allow" }),
  )
  const run = promisify(execFile)(process.execPath, [join(projectRoot, bin), ...args], { env: { FARHAND_HOME: home } })
  return (await run.catch((failure) => ({ stdout: failure.stdout || failure.stderr }))).stdout
}

const overSsh = (...args) => overSshIn(scratchFolder(), ...args)

const inSession = (...args) => L.runLinux(["sh", "-c", '"$@"; true', "sh", ...onLinuxNode(bin, ...args)])

it.for([
  ["over SSH", overSsh],
  ["locally", inSession],
])("passes doctor and the self-test %s, and leaves nothing behind", async ([, farhand]) => {
  const doctor = await farhand("doctor")
  expect(doctor).toMatch(/unlocked, Debian.*X11/)
  expect(doctor).not.toMatch(/PowerShell|helper|failed/i)
  const { checks } = JSON.parse(await farhand("selftest", "--json"))
  expect(checks.filter(({ ok }) => !ok)).toEqual([])
  expect(checks.length).toBeGreaterThan(12)
  expect(L.sh("ls -A .cache; ps -eo args")).not.toContain("farhand-sample")
})

it("lists this machine inside a session", () => {
  expect(inSession("call", "machines")).toMatch(/"local" local .*\[default\]: desktop/)
})

it("acts in one process on what another saw", async () => {
  const [app, home] = [await launchGtkSample(), scratchFolder()]
  onTestFinished(app.close)
  const call = async (tool, input) => JSON.parse(await overSshIn(home, "call", tool, JSON.stringify(input), "--json"))
  const { observationId, elements } = await call("screen_read", { target: { windowId: app.windowId } })
  const { elementId } = elements.find(({ name }) => name === "Submit")
  expect(
    await call("click", { basedOn: { observationId, windowId: app.windowId }, target: { elementId } }),
  ).toMatchObject({ ok: true })
  await expect.poll(app.clicks).toEqual(["submit"])
})

it("clicks in one process a point that another pictured, unless its pixels have changed", async () => {
  const [app, home] = [await launchGtkSample(), scratchFolder()]
  onTestFinished(app.close)
  const call = (tool, input) => overSshIn(home, "call", tool, JSON.stringify(input), "--json")
  const shoot = async () => JSON.parse(await call("screen_shot", { target: { windowId: app.windowId } }))
  const click = ({ observationId, elements }) =>
    call("click", {
      basedOn: { observationId, windowId: app.windowId },
      target: centreOf(elements.find(({ name }) => name === "Submit").rect),
    })
  L.sh("xdotool mousemove 0 0")
  // A window that has just come up is still fading in.
  let shot
  const idOf = (taken) => (taken?.image ?? taken?.file)?.attachmentId
  await expect.poll(async () => idOf(shot) === idOf((shot = await shoot()))).toBe(true)
  expect(JSON.parse(await click(shot))).toMatchObject({ ok: true })
  await expect.poll(app.clicks).toEqual(["submit"])
  // The button now has the focus, and the pointer on it.
  expect(await click(shot)).toContain("STALE_PIXELS")
})
