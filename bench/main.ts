// `npm run bench` runs every suite; `npm run bench -- fleet` those whose name contains the word.
import { readdirSync } from "node:fs"
import type { Row, Suite } from "./measure.ts"

const figure = (value: number) => Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 3 })

const judge = ({ ours, unit, baseline, target }: Row) => {
  const share = baseline ? ours / baseline.value : Number.NaN
  if (target && "speedup" in target) return [`${figure(1 / share)}x faster`, `>= ${target.speedup}x`, 1 / share >= target.speedup]
  const ratio = baseline ? `${figure(share)}x of it` : ""
  if (!target) return [ratio, "", undefined]
  if ("ratio" in target) return [ratio, `<= ${figure(target.ratio)}x`, share <= target.ratio]
  return [ratio, `<= ${figure(target.limit)} ${unit}`, ours <= target.limit]
}

const line = (row: Row) => {
  const [ratio, target, met] = judge(row)
  const baseline = row.baseline ? `${figure(row.baseline.value)} ${row.unit} (${row.baseline.name})` : ""
  const verdict = met === undefined ? "" : met ? "yes" : "**no**"
  return `| ${[row.name, `${figure(row.ours)} ${row.unit}`, baseline, ratio, target, verdict].join(" | ")} |`
}

const words = process.argv.slice(2)
const folder = new URL("suites/", import.meta.url)
const files = readdirSync(folder).filter((file) => words.length === 0 || words.some((word) => file.includes(word)))
if (files.length === 0) throw new Error(`No suite matches. There are: ${readdirSync(folder).join(", ")}`)

console.log("| What | Farhand | Compared with | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |")
for (const file of files) {
  const suite: Suite = (await import(new URL(file, folder).href)).default
  for await (const row of suite()) console.log(line(row))
}
