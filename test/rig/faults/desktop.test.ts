import { mkdtempSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import {
  launchSample,
  profileFolder,
  schtasksCalls,
  startProxy,
  startSshd,
  stopSshd,
  useRig,
  waitFor,
} from "../support/index.ts"
import { BUTTONS, desktopJobs, shiftIsDown } from "./support/desktopJobs.ts"
import { callerFaults, faultRun, linkFaults, outage, TIME_LIMIT } from "./support/faultRun.ts"
import { helpers, killHelper, setups } from "./support/processes.ts"
import { product } from "./support/product.ts"
import { smallDisk } from "./support/smallDisk.ts"

const rig = await useRig()

it.each([
  ["forward", "standard"],
  ["SFTP", "withoutForwarding"],
])("keeps its promises under faults over %s", TIME_LIMIT, async (channel, port) => {
  await using app = await launchSample({ buttons: BUTTONS })
  await using proxy = await startProxy(rig.ports[port], { latencyMs: 6 })
  using disk = smallDisk(join(scratchFolder(), "disk"), 4)
  const home = join(disk.folder, "home")
  await using farhand = product({ ssh: { ...rig.config.ssh, port: proxy.port } }, { FARHAND_HOME: home })
  await using neighbour = product(rig.config, { FARHAND_HOME: scratchFolder() })
  const { jobs, checkWitness, strayFiles } = desktopJobs(farhand, app, mkdtempSync(join(profileFolder, "faults-")))
  let sshdIsDown = false
  // The helper's start must not count as the time that a job takes.
  await farhand.call("cursor_location")

  await faultRun(`Desktop over ${channel}`, {
    jobs,
    home,
    approval: farhand.approval,
    mostFaultsARound: 4,
    faults: {
      ...linkFaults(() => proxy, 8),
      ...outage(
        "stall link past the timeouts",
        (roll) => (proxy.stall(roll.pick(["up", "down", "both"])), proxy.resume),
      ),
      ...callerFaults(disk, home, { cancel: 8, deny: 3, fill: 4 }),
      "kill sshd": { weight: 2, strike: () => ((sshdIsDown = true), stopSshd()) },
      "kill helper": { weight: 1, strike: killHelper },
    },
    heal: async () => {
      disk.free()
      if (sshdIsDown) await startSshd()
      sshdIsDown = false
    },
    afterwards: async () => {
      await farhand.call("cursor_location")
      await checkWitness()
      await waitFor("no scheduled task to be left", () => schtasksCalls().at(-1).tasks.length === 0, 20_000)
      await waitFor("Shift to be released", () => !shiftIsDown(app), 20_000).catch(async (error) => {
        await farhand.call("vimina_keyUp", { keys: "Shift" })
        throw error
      })
      // A turn that the round left behind must not keep another client out.
      await neighbour.call("cursor_location")
      await neighbour.call("vimina_moveMouse", { x: 5, y: 5 })
    },
  })

  await waitFor("one helper and no setup to be left", () => helpers().length === 1 && setups().length === 0, 20_000)
  expect(strayFiles()).toEqual([])
})
