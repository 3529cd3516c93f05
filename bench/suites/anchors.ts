import assert from "node:assert/strict"
import { execFile, execFileSync } from "node:child_process"
import { promisify } from "node:util"
import * as Effect from "effect/Effect"
import { bareFleet } from "../../test/support/agents.ts"
import { git, v1Fingerprint } from "../../test/support/repositories.ts"
import { median, medianMs, type Row, type Suite } from "../measure.ts"
import { checkouts, w2mFingerprints, w2mQuestions } from "../support/checkouts.ts"

const NO_OP = ["node", "-e", "0"]
/** Node's own start takes longer than all else on 100 files. This one shows what is left. */
const QUICKEST = ["git", "--version"]

type Step = readonly [run: () => unknown, prepare?: () => unknown]

/** The median time of each step. They take turns, so that a busy moment costs all of them alike. */
const inTurns = async (rounds: number, steps: ReadonlyArray<Step>) => {
  const times = steps.map((): Array<number> => [])
  for (let round = 0; round < rounds; round++) {
    for (const [at, [run, prepare]] of steps.entries()) {
      await prepare?.()
      times[at].push(await medianMs(run, { samples: 1, warmUp: 0 }))
    }
  }
  return times.map(median)
}

async function* rows(files: number): AsyncIterable<Row> {
  using project = await checkouts(files)
  const { here, there, scratch, edit } = project
  const large = files === 50_000
  const size = `${files.toLocaleString("en-US")} files`
  const rounds = files === 100 ? 31 : 7
  const fleet = await bareFleet({ project: here, relay: { state: `${scratch}/relay` } })
  const take = (folder: string) => Effect.runPromise(fleet.source.take(folder))
  const row = (name: string, ours: number, against: string, value: number, target?: Row["target"]): Row => ({
    name,
    unit: "ms",
    ours,
    baseline: { name: against, value },
    ...(target && { target }),
  })
  const speedup = { speedup: large ? 10 : 2 }

  const fingerprints = async (folder: string, ...twins: Array<string>) => {
    let [ours, theirs] = [(await take(folder)).tree, ""]
    const times = await inTurns(rounds, [
      [async () => (ours = (await take(folder)).tree), () => edit(folder, ...twins)],
      [() => (theirs = v1Fingerprint(folder))],
      [() => take(folder), () => assert.equal(ours, theirs)],
      [() => git(folder, "status", "--porcelain")],
    ])
    return { afterEdit: times[0], recipe: times[1], unchanged: times[2], status: times[3] }
  }

  try {
    const { afterEdit, recipe, unchanged, status } = await fingerprints(here, there)
    yield row(`Fingerprint after an edit, ${size}`, afterEdit, "W2M's recipe", recipe, speedup)
    yield row(`Fingerprint with no new edit, ${size}`, unchanged, "W2M's recipe", recipe, speedup)
    if (large) yield row(`Fingerprint after an edit, ${size}`, afterEdit, "a bare git status", status)
    if (files === 100) {
      const crlf = await fingerprints(await project.withCrlf())
      yield row(`Fingerprint after an edit, ${size} with CRLF`, crlf.afterEdit, "W2M's recipe", crlf.recipe, speedup)
    }
    if (files === 5000) {
      const messy = await fingerprints(await project.cluttered())
      const name = `Fingerprint after an edit, ${size}, 5,000 ignored and 2,000 untracked`
      yield row(name, messy.afterEdit, "W2M's recipe", messy.recipe, speedup)
    }

    await fleet.agent({ project: there, allow: ["node", "git"] })
    const submit = (argv: Array<string>) => async () => assert.equal((await fleet.run(argv)).verdict, "consistent")
    const w2mTask =
      ([program, ...args]: Array<string>) =>
      () => {
        w2mFingerprints(here, there, scratch)
        w2mQuestions(here, there)
        execFileSync(program, args, { cwd: there })
      }
    const direct = async () => {
      await take(here)
      await take(there)
      await promisify(execFile)(NO_OP[0], NO_OP.slice(1), { cwd: there })
      await take(there)
    }
    await medianMs(submit(NO_OP), { samples: 1, warmUp: 2 })
    const [ours, w2m, withoutRelay, oursQuickest, w2mQuickest] = await inTurns(rounds, [
      [submit(NO_OP)],
      [w2mTask(NO_OP)],
      ...(files === 100 ? ([[direct], [submit(QUICKEST)], [w2mTask(QUICKEST)]] as const) : []),
    ])
    const name = `Submit to verdict for node -e 0, ${size}`
    const against = "a W2M task's git calls and the command"
    yield row(name, ours, against, w2m, files === 100 ? undefined : speedup)
    if (withoutRelay)
      yield row(name, ours, "our fingerprints and the spawn, with no relay", withoutRelay, { ratio: 1.5 })
    if (oursQuickest)
      yield row(`Submit to verdict for git --version, ${size}`, oursQuickest, against, w2mQuickest, speedup)

    const [afterCommit, recipeAfterCommit] = await inTurns(rounds, [
      [() => take(here), () => (edit(here), git(here, "commit", "-qam", "edit"))],
      [() => v1Fingerprint(here)],
    ])
    yield row(`First fingerprint after a commit, ${size}`, afterCommit, "W2M's recipe", recipeAfterCommit)
  } finally {
    await fleet.stop()
  }
}

export default (async function* () {
  for (const files of [100, 5000, 50_000]) yield* rows(files)
}) satisfies Suite
