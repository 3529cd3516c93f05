import { withoutDigests } from "../../secrets/redact.ts"
import { shortened } from "../../shortened.ts"
import type { OutputGroup } from "../Report.ts"
import type { Execution } from "./executions.ts"

/** Characters of output in a report: for all groups together, and the least and the most for one stream. */
const BUDGET = { all: 1_000_000, least: 500, most: 64_000 }

/** Executions share a group only when they ended alike and printed the very same. */
export const groupedOutputs = (executions: ReadonlyArray<Execution>) => {
  const printing = executions.flatMap(({ output, ...execution }) => (output ? [{ ...execution, ...output }] : []))
  const groups = [
    ...Map.groupBy(printing, ({ outcome, stdout, stderr }) =>
      JSON.stringify([outcome, stdout.raw ?? stdout.text, stderr.raw ?? stderr.text]),
    ).values(),
  ]
  const limit = Math.max(BUDGET.least, Math.min(BUDGET.most, Math.floor(BUDGET.all / groups.length)))
  const outputs = groups.map((members): OutputGroup => {
    const { outcome, stdout, stderr } = members[0]!
    return {
      labels: members.map(({ label }) => label),
      stdout: shortened(withoutDigests(stdout.text), limit),
      stderr: shortened(withoutDigests(stderr.text), limit),
      ...(outcome !== "ok" && outcome !== "failed" && { unfinished: true }),
    }
  })
  return { outputs, placeOf: new Map(groups.flatMap((members, place) => members.map(({ lease }) => [lease, place]))) }
}
