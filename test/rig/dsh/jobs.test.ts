import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { scratchFolder } from "../../support/core.ts"
import { dshWithPlugin } from "../support/packed.ts"
import { allow, endsWell } from "./support.ts"

const UNTIL_FILE = "setInterval(() => fs.existsSync(process.argv[1]) && process.exit(), 50)"

it("teaches the fleet by a skill, and tells the model once when a run has ended", async () => {
  const fleet = await startFleet({ machines: ["alpha"] })
  onTestFinished(fleet.stop)
  using home = await dshWithPlugin()
  await using dsh = await home.start({ config: fleet.config, approve: allow })
  expect(await dsh.conversation()).toContain("farhand-fleet")
  expect(await dsh.call("skill", { name: "farhand-fleet" })).toContain("divergent-platform")
  await dsh.call("pc_control")
  const start = async () => {
    const file = join(scratchFolder(), "go")
    const text = await dsh.call("w2m_run", { command_argv: ["node", "-e", UNTIL_FILE, file] })
    const [, job] = /background job (\S+)/.exec(text)
    return {
      job,
      finish: () => writeFileSync(file, ""),
      task_id: /Fleet run ([\w-]+)/.exec((await dsh.call("job_list")).split(job)[1])[1],
    }
  }
  const notices = async () => (await dsh.conversation()).match(/job fleet-\d+[^"]* finished/g) ?? []

  const first = await start()
  first.finish()
  await expect.poll(async () => (await dsh.call("job_list"), notices()), { interval: 300 }).toHaveLength(1)
  expect(await dsh.call("job_output", { job_id: first.job })).toContain("Verdict: consistent")

  const second = await start()
  const waiting = await dsh.send("w2m_wait", { task_id: second.task_id })
  // DSH shows no sign that a call has begun.
  setTimeout(second.finish, 3000)
  expect(await dsh.resultOf(waiting)).toContain("Verdict: consistent")
  expect(await dsh.call("job_list")).not.toContain("running")
  expect(await notices()).toHaveLength(1)
  expect(await dsh.finish()).toEqual({ ...endsWell, stderr: "" })
})
