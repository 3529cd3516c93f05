import { join } from "node:path"
import { expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { makeRepository } from "../../support/repositories.ts"
import { waitFor } from "../support/index.ts"
import { callerFaults, faultRun, linkFaults, outage, TIME_LIMIT } from "./support/faultRun.ts"
import { faultyFleet } from "./support/faultyFleet.ts"
import { fleetJobs, PROJECT_FILES } from "./support/fleetJobs.ts"
import { processesMatching } from "./support/processes.ts"

it("keeps its promises under faults on a fleet", TIME_LIMIT, async () => {
  const folder = scratchFolder()
  const project = makeRepository(join(folder, "project"), PROJECT_FILES)
  await using fleet = await faultyFleet(folder, project)
  const { relay, agents, farhand, disk, home } = fleet
  const { jobs, ranAfterItsVerdict } = fleetJobs(farhand, project, folder)
  const onAgent = (how, harm) => (roll, round) => {
    const agent = roll.pick(agents)
    round.harmed = [...(round.harmed ?? []), `${how} ${agent.name}`]
    return harm(agent)
  }

  await faultRun("Fleet", {
    jobs,
    home,
    approval: farhand.approval,
    mostFaultsARound: 8,
    faults: {
      ...linkFaults((roll) => roll.pick([fleet, ...agents]).link, 8),
      ...outage(
        "stall link past the lease",
        onAgent("lost", ({ link }) => (link.stall(), link.resume)),
      ),
      ...callerFaults(disk, home, { cancel: 2, deny: 1, fill: 2 }),
      "fill relay's disk": { weight: 4, strike: () => relay.disk.fill() },
      "fill agent's disk": { weight: 4, strike: onAgent("filled", ({ disk }) => disk.fill()) },
      "kill relay": { weight: 2, strike: relay.kill },
      "kill agent": { weight: 3, strike: onAgent("lost", ({ kill }) => kill()) },
    },
    heal: async () => {
      for (const owner of [fleet, relay, ...agents]) owner.disk.free()
      await Promise.all([relay, ...agents].map(({ start }) => start()))
    },
    afterwards: async () => {
      await fleet.allOnline()
      await waitFor(
        "no command to be left",
        () => processesMatching(new RegExp(`job\\.sh.${folder}`)).length === 0,
        10_000,
      )
    },
  })
  expect(ranAfterItsVerdict()).toEqual([])
})
