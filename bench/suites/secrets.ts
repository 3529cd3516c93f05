// Hiding secrets has no peer to run beside. Its limits are absolute, and a hostile text is held against a tenth of itself.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { projectRoot } from "../../scripts/lib/paths.mjs"
import { redact } from "../../src/domain/secrets/redact.ts"
import { redactStream } from "../../src/domain/secrets/redactStream.ts"
import { medianMs, type Suite } from "../measure.ts"

const MEGABYTES = 50
const CHUNK = 65_536

const filled = (text: string, length: number) =>
  Buffer.from(text.repeat(Math.ceil(length / text.length)).slice(0, length)).toString()

const streamMs = (text: string) =>
  medianMs(
    () => {
      const stream = redactStream({ key: "key" })
      for (let at = 0; at < text.length; at += CHUNK) stream.push(text.slice(at, at + CHUNK))
      stream.end()
    },
    { samples: 3, warmUp: 1 },
  )

const testLog = Array.from({ length: 1000 }, (_, place) =>
  [
    ` \x1b[32m✓\x1b[0m test/auth/session${place}.test.ts > renews the token before it expires ${place % 90}ms`,
    `tests/test_requests.py::TestRequests::test_http_302_allows_redirect[${place}] PASSED [ 12%]`,
    `--- PASS: TestParseHeaders/case_${place} (0.00s)\n`,
  ].join("\n"),
).join("")

const suite: Suite = async function* () {
  const source = readFileSync(join(projectRoot, "node_modules/effect/src/Schema.ts"), "utf8")
  for (const [name, text] of [
    ["test runners' output", testLog],
    ["source code", source],
  ]) {
    const ours = await streamMs(filled(text, MEGABYTES * 1e6))
    yield { name: `Hide secrets in ${MEGABYTES} MB of ${name}`, unit: "ms", ours, target: { limit: 1000 } }
  }

  const hostile = 'token: password="a://b:c -----BEGIN PRIVATE KEY----- xoxb-a-eyJ '
  const baseline = { name: "a tenth of it", value: await streamMs(filled(hostile, 1e6)) }
  yield {
    name: "Hide secrets in 10 MB of near misses on one line",
    unit: "ms",
    ours: await streamMs(filled(hostile, 1e7)),
    baseline,
    target: { ratio: 12 },
  }

  const labels = Array.from({ length: 200 }, (_, place) => [
    `Customer name ${place}`,
    `Order ${place} of March`,
    `txtField${place}`,
  ]).flat()
  const ours = await medianMs(() => labels.map((label) => redact(label)), { warmUp: 20 })
  yield { name: "Hide secrets in a read of 200 controls", unit: "ms", ours, target: { limit: 1 } }
}
export default suite
