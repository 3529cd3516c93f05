import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { bareFleet } from "../../test/support/agents.ts"
import { git } from "../../test/support/repositories.ts"
import { medianMs, type Row, type Suite } from "../measure.ts"
import { checkouts, w2mFingerprints } from "../support/checkouts.ts"

async function* syncRows(files: number): AsyncIterable<Row> {
  using project = await checkouts(files)
  const { here, there, bare, scratch, edit } = project
  const large = files === 50_000
  const name = `a one-file edit in ${files.toLocaleString("en-US")} files`
  const fleet = await bareFleet({ project: here, relay: { state: join(scratch, "relay") } })
  try {
    await fleet.agent({ project: there, acceptSync: true })
    const ours = await medianMs(
      async () => {
        edit(here)
        assert.equal((await fleet.run(["node", "-e", "0"], { sync: {}, withHistory: true })).verdict, "consistent")
      },
      { samples: 7 },
    )
    const byHand = await medianMs(
      () => {
        edit(here)
        git(here, "commit", "-qam", "edit")
        git(here, "push", "-q", bare, "main")
        git(there, "pull", "-q", "--ff-only", bare, "main")
        w2mFingerprints(here, there, scratch)
        execFileSync("node", ["-e", "0"], { cwd: there })
      },
      { samples: 3, warmUp: 0 },
    )
    const baseline = { name: "commit, push, pull, W2M's fingerprints and the command", value: byHand }
    yield { name: `Sync, run and verdict for ${name}`, unit: "ms", ours, baseline, target: { speedup: 2 } }
    yield {
      name: `Pack sent for ${name}`,
      unit: "kB",
      ours: fleet.packBytes[0] / 1000,
      ...(large && { target: { limit: 10 } }),
    }
  } finally {
    await fleet.stop()
  }
}

async function* memoryRows(): AsyncIterable<Row> {
  using project = await checkouts(100)
  const fleet = await bareFleet({ project: project.here })
  try {
    const agent = fleet.agentProcess([
      "--rabbit",
      fleet.relay.url,
      "--pair",
      await fleet.pairingCode(),
      "--project",
      project.there,
      "--allow",
      "node",
    ])
    await agent.online()
    const peakMb = async (megabytes: number) => {
      let peak = 0
      const sample = () =>
        (peak = Math.max(peak, Number(execFileSync("ps", ["-o", "rss=", "-p", String(agent.pid)])) / 1024))
      const sampler = setInterval(sample, 100)
      const script = `const chunk = Buffer.alloc(1e6, "a line of test output\\n")
        stream.Readable.from(Array(${megabytes}).fill(chunk)).pipe(process.stdout)`
      const result = await fleet.run(["node", "-e", script]).finally(() => clearInterval(sampler))
      assert.equal(result.stdout_bytes, megabytes * 1e6)
      return sample()
    }
    const baseline = { name: "under 100 MB of output", value: await peakMb(100) }
    yield {
      name: "Agent's peak memory under 1 GB of output",
      unit: "MB",
      ours: await peakMb(1000),
      baseline,
      target: { ratio: 1.25 },
    }
  } finally {
    await fleet.stop()
  }
}

export default (async function* () {
  for (const files of [5000, 50_000]) yield* syncRows(files)
  yield* memoryRows()
}) satisfies Suite
