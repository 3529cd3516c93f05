import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import * as Effect from "effect/Effect"
import { startFleet } from "../../test/support/agents.ts"
import { v1Fingerprint } from "../../test/support/repositories.ts"
import { medianMs, type Row, type Suite } from "../measure.ts"
import { checkouts, w2mFingerprints } from "../support/checkouts.ts"

const NO_OP = ["node", "-e", "0"]

async function* rows(files: number): AsyncIterable<Row> {
  using project = await checkouts(files)
  const { here, there, scratch, edit } = project
  const large = files === 50_000
  const size = `${files.toLocaleString("en-US")} files`
  const slowly = large ? { samples: 3, warmUp: 0 } : { samples: 5, warmUp: 1 }
  const fleet = await startFleet(scratch, here, { state: `${scratch}/relay` })
  try {
    const take = (folder: string) => Effect.runPromise(fleet.source.take(folder))
    edit(here, there)
    const recipe = { name: "W2M's recipe", value: await medianMs(() => v1Fingerprint(here), slowly) }
    const target = large ? { target: { speedup: 10 } } : {}
    const afterEdit = await medianMs(() => (edit(here), take(here)), { samples: 11 })
    assert.equal((await take(here)).tree, v1Fingerprint(here))
    yield { name: `Fingerprint after an edit, ${size}`, unit: "ms", ours: afterEdit, baseline: recipe, ...target }
    yield {
      name: `Fingerprint with no new edit, ${size}`,
      unit: "ms",
      ours: await medianMs(() => take(here), { samples: 11 }),
      baseline: recipe,
      ...target,
    }

    edit(here, there)
    await fleet.agent({ project: there })
    const samples = large ? 9 : 41
    const ours = await medianMs(async () => assert.equal((await fleet.run(NO_OP)).verdict, "consistent"), { samples })
    const name = `Submit to verdict for a no-op, ${size}`
    yield {
      name,
      unit: "ms",
      ours,
      baseline: {
        name: "W2M's fingerprints alone",
        value: await medianMs(() => w2mFingerprints(here, there, scratch), slowly),
      },
      ...target,
    }
    if (files > 100) return
    const direct = await medianMs(async () => {
      await take(here)
      await take(there)
      await promisify(execFile)(NO_OP[0], NO_OP.slice(1), { cwd: there })
      await take(there)
    }, { samples })
    yield {
      name,
      unit: "ms",
      ours,
      baseline: { name: "our fingerprints and the spawn, with no relay", value: direct },
      target: { ratio: 1.5 },
    }
  } finally {
    await fleet.close()
  }
}

export default (async function* () {
  for (const files of [100, 5000, 50_000]) yield* rows(files)
}) satisfies Suite
