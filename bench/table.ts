import type { Row, Timings } from "./measure.ts"

export const HEADER = "| What | Farhand | Compared with | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |"

const figure = (value: number, digits = 3) =>
  Number(value.toPrecision(digits)).toLocaleString("en-US", { maximumFractionDigits: 3 })

const cells = (...texts: Array<string>) =>
  `| ${Array.from({ length: 6 }, (_, index) => texts[index] ?? "").join(" | ")} |`

/** Undefined without a target. A figure that is not a number meets none. */
export const isMet = (row: Row | Timings) => {
  if (!("ours" in row) || !row.target) return undefined
  const { ours, target, baseline } = row
  if ("limit" in target) return ours <= target.limit
  const share = ours / (baseline?.value ?? Number.NaN)
  return "ratio" in target ? share <= target.ratio : 1 / share >= target.speedup
}

const targetText = ({ target, unit }: Row) => {
  if (!target) return ""
  if ("speedup" in target) return `>= ${target.speedup}x`
  return "ratio" in target ? `<= ${figure(target.ratio)}x` : `<= ${figure(target.limit)} ${unit}`
}

const rowLine = (row: Row) => {
  const { name, ours, unit, baseline, target } = row
  const ratio = ({ value }) =>
    target && "speedup" in target && value > ours ? `${figure(value / ours)}x faster` : `${figure(ours / value)}x of it`
  const met = isMet(row)
  return cells(
    name,
    `${figure(ours)} ${unit}`,
    baseline ? `${figure(baseline.value)} ${unit} (${baseline.name})` : "",
    baseline ? ratio(baseline) : "",
    targetText(row),
    met === undefined ? "" : met ? "yes" : "**no**",
  )
}

const timingsLine = ({ name, ms }: Timings) => {
  const each = Object.entries(ms).map(
    ([way, sizes]) => `${way} ${sizes.map((time) => figure(time, 2)).join(" / ") || "-"}`,
  )
  return cells(name, `${each.join(", ")} ms`)
}

export const line = (row: Row | Timings) => ("ours" in row ? rowLine(row) : timingsLine(row))

export const failureLine = (suite: string) => cells(`The rest of the suite \`${suite}\``, "**failed**; see stderr")
