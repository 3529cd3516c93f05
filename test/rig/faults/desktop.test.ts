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
  toWindowsPath,
  useRig,
  waitFor,
} from "../support/index.ts"
import { BUTTONS, desktopJobs } from "./support/desktopJobs.ts"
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
  const folder = mkdtempSync(join(profileFolder, "faults-"))
  const { jobs, afterwards, strayFiles } = desktopJobs(farhand, app, folder, toWindowsPath)
  let sshdIsDown = false
  // The helper's start must not count as the time that a job takes.
  await farhand.call("cursor_location")

  await faultRun(`Desktop over ${channel}`, {
    // The last job lets faults fall into the helper's start.
    jobs: { ...jobs, "filesystem_push on a stopped helper": { ...jobs.filesystem_push, prepare: killHelper } },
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
    afterwards: () =>
      afterwards(neighbour, () =>
        waitFor("no scheduled task to be left", () => schtasksCalls().at(-1).tasks.length === 0, 20_000),
      ),
  })

  await waitFor("one helper and no setup to be left", () => helpers().length === 1 && setups().length === 0, 20_000)
  expect(strayFiles()).toEqual([])
})
