import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { endsWell } from "./support.ts"

it("puts DSH's own machine in the fleet, on a relay that is named or on one that it hosts", async () => {
  const fleet = await startFleet({ machines: ["alpha"] })
  onTestFinished(fleet.stop)
  using home = await dshWithPlugin()
  const own = { autoStartAgent: true, machineName: "desk", allowedCommands: ["node -p"], projectDir: fleet.project }

  const runsOn = async (config, machines) => {
    await using dsh = await home.start({ config: { fleet: { ...config, ...own } }, approve: () => true })
    await dsh.call("pc_control")
    await expect.poll(() => dsh.call("w2m_devices"), { timeout: 30_000, interval: 300 }).toMatch(/desk.*\bonline/)
    const verdict = await dsh.call("w2m_run", { command_argv: ["node", "-p", "6 * 7"], wait: true })
    for (const part of [/\bconsistent\b/, /42/, ...machines]) expect(verdict).toMatch(part)
    expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
  }
  await runsOn({}, ["desk"])
  await runsOn({ ...fleet.config.fleet, pairingCode: await fleet.pairingCode() }, ["alpha", "desk"])
})
