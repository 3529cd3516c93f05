// Runs one suite for main.ts, and sends it each row as it is measured.
import type { Suite } from "./measure.ts"

const suite: Suite = (await import(`./suites/${process.argv[2]}.ts`)).default
for await (const row of suite()) await new Promise((sent) => process.send!(row, sent))
process.exit()
