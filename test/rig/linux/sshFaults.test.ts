// The seeded fleet fault runs of test/rig/faults, on two machines that join each run through SSH.
import { basename, join } from "node:path"
import { expect, it } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { killLinuxSshd, linuxInfo, linuxPath } from "../../../scripts/rig/linux/instance.ts"
import { startProxy } from "../../../scripts/rig/tcpProxy.ts"
import { scratchFolder } from "../../support/core.ts"
import { makeRepository } from "../../support/repositories.ts"
import { callerFaults, faultRun, linkFaults, outage, TIME_LIMIT } from "../faults/support/faultRun.ts"
import { MACHINES } from "../faults/support/faultyFleet.ts"
import { fleetJobs, PROJECT_FILES } from "../faults/support/fleetJobs.ts"
import { product } from "../faults/support/product.ts"
import { smallDisk } from "../faults/support/smallDisk.ts"
import * as L from "./support.ts"

const pidsOf = (pattern) => L.sh("ps -eo pid,args", "root").match(new RegExp(`\\d+(?= ${pattern})`, "g")) ?? []
const nothingRuns = () =>
  L.waitFor("no agent or command to be left", () => pidsOf("(node -e eval|\\S*sh job)").length === 0)

it("keeps its promises under faults over SSH", TIME_LIMIT, async () => {
  const folder = scratchFolder()
  const project = makeRepository(join(folder, "project"), PROJECT_FILES)
  const { ssh } = linuxInfo().config
  await using opened = new AsyncDisposableStack()
  const links = new Map()
  for (const name of MACHINES) links.set(name, opened.use(await startProxy(ssh.port, { latencyMs: 6 })))
  const hosts = Object.fromEntries([...links].map(([name, { port }]) => [name, { ...ssh, port, allowCommands: true }]))
  const disk = opened.use(smallDisk(join(folder, "disk"), 32))
  const home = join(disk.folder, "home")
  const farhand = opened.use(
    product({ hosts, fleet: { projectDir: project } }, { ...fleetEnv(folder), FARHAND_HOME: home }),
  )
  await farhand.call("w2m_status")

  const logs = L.sh("mktemp -d").trim()
  // A lost machine's command is ended when its agent learns of that, which may be after the verdict.
  const call = (name, ...rest) => farhand.call(name, ...rest).finally(() => name === "w2m_run" && nothingRuns())
  const { jobs, ranAfterItsVerdict } = fleetJobs({ call }, project, linuxPath(logs), {
    input: { ssh: MACHINES },
    onMachine: (file) => (L.runLinux(["touch", join(logs, basename(file))]), join(logs, basename(file))),
  })
  const lose = (round, names) => (round.harmed = [...(round.harmed ?? []), ...names.map((name) => `lost ${name}`)])
  /** A link that is only stalled for a moment excuses nothing. */
  const onLink = ([kind, { weight }]) => {
    const strike = (roll, round) => {
      const name = roll.pick(MACHINES)
      if (kind !== "stall link") lose(round, [name])
      return linkFaults(() => links.get(name), weight)[kind].strike(roll)
    }
    return [kind, { weight, strike }]
  }
  let restart

  await faultRun("Fleet over SSH", {
    jobs,
    home,
    approval: farhand.approval,
    mostFaultsARound: 3,
    faults: {
      ...Object.fromEntries(Object.entries(linkFaults(undefined, 4)).map(onLink)),
      ...outage("stall link past the timeouts", (_roll, round) => {
        lose(round, ["alpha"])
        links.get("alpha").stall()
        return links.get("alpha").resume
      }),
      ...callerFaults(disk, home, { cancel: 4, deny: 1, fill: 3 }),
      "kill sshd": {
        weight: 1,
        strike: async (_roll, round) => (lose(round, MACHINES), (restart = await killLinuxSshd())),
      },
      "kill agent": {
        weight: 3,
        strike: (roll, round) => {
          lose(round, MACHINES)
          L.sh(`kill -9 ${roll.pick([...pidsOf("node -e eval"), ""])} 2>/dev/null; true`)
        },
      },
    },
    heal: async () => {
      disk.free()
      restart = void (await restart?.())
    },
    afterwards: nothingRuns,
  })
  expect(ranAfterItsVerdict()).toEqual([])
})
