// The seeded fault runs of test/rig/faults, on each way to a Linux desktop.
import { basename, join } from "node:path"
import { Layer } from "effect"
import { expect, it } from "vitest"
import { killLinuxSshd, linuxInfo, linuxPath } from "../../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../../scripts/rig/linux/launchSample.ts"
import { startProxy } from "../../../scripts/rig/tcpProxy.ts"
import { AuditFile } from "../../../src/layers/AuditFile.ts"
import { ObservationsLive } from "../../../src/layers/desktop/ObservationsLive.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { scratchFolder } from "../../support/core.ts"
import { BUTTONS, desktopJobs } from "../faults/support/desktopJobs.ts"
import { callerFaults, faultRun, linkFaults, outage, TIME_LIMIT } from "../faults/support/faultRun.ts"
import { product } from "../faults/support/product.ts"
import { smallDisk } from "../faults/support/smallDisk.ts"
import { linuxChannelNames, openChannel } from "../support/channels.ts"
import * as L from "./support.ts"

/** The config that leads through a proxy, and that proxy. The local channel has no link. */
const overBadLink = async ({ ssh, fleet }) => {
  if (!ssh && !fleet) return { config: {} }
  const proxy = await startProxy(ssh?.port ?? Number(new URL(fleet.rabbitUrl).port), { latencyMs: 6 })
  const config = ssh
    ? { ssh: { ...ssh, port: proxy.port } }
    : { fleet: { ...fleet, rabbitUrl: `http://127.0.0.1:${proxy.port}` } }
  return { proxy, config }
}

it.each(linuxChannelNames)("keeps its promises under faults over %s", TIME_LIMIT, async (name) => {
  await using app = await launchGtkSample({ buttons: BUTTONS })
  await using opened = new AsyncDisposableStack()
  const channel = opened.adopt(await openChannel(name, "linux"), ({ close }) => close())
  const { proxy, config } = await overBadLink(channel.config)
  opened.use(proxy)
  using disk = smallDisk(join(scratchFolder(), "disk"), 4)
  const home = join(disk.folder, "home")
  const toolsets = Layer.provideMerge(
    Layer.merge(ObservationsLive, ViminaLive),
    Layer.merge(AuditFile, channel.desktop),
  )
  await using farhand = product(config, { FARHAND_HOME: home }, toolsets)
  await using neighbour = product(linuxInfo().config, { FARHAND_HOME: scratchFolder() })
  const folder = L.sh("mktemp -d").trim()
  const toRemotePath = (file) => join(folder, basename(file))
  const { jobs, typingJob, afterwards, strayFiles } = desktopJobs(farhand, app, linuxPath(folder), toRemotePath)
  const map = L.keyboardMap()
  let restart
  const kill = { sockets: killLinuxSshd, local: channel.kill, relay: channel.kill }[name]
  await farhand.call("cursor_location")

  await faultRun(`Linux over ${name}`, {
    jobs: { ...jobs, vimina_input: typingJob },
    home,
    approval: farhand.approval,
    mostFaultsARound: 4,
    faults: {
      ...(proxy && linkFaults(() => proxy, 8)),
      ...(proxy &&
        outage(
          "stall link past the timeouts",
          (roll) => (proxy.stall(roll.pick(["up", "down", "both"])), proxy.resume),
        )),
      ...callerFaults(disk, home, { cancel: 8, deny: 3, fill: 4 }),
      [`kill ${{ sockets: "sshd", local: "the driver", relay: "the agent" }[name]}`]: {
        weight: 2,
        strike: async () => (restart = await kill()),
      },
    },
    heal: async () => {
      disk.free()
      await restart?.()
      restart = undefined
    },
    afterwards: ({ faults, ending }) =>
      afterwards(neighbour, async () => {
        if (faults.length === 0) expect(ending.error).toBeUndefined()
        await expect.poll(L.keysDown, { timeout: 20_000 }).toEqual([])
        await expect.poll(L.keyboardMap, { timeout: 20_000 }).toBe(map)
      }),
  })

  await expect.poll(strayFiles).toEqual([])
})
