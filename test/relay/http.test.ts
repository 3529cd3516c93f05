import { once } from "node:events"
import { request } from "node:http"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { seededRandom } from "./support/boards.ts"
import { embeddedRelay, refused } from "./support/relay.ts"
import { ANCHORS, call, EXTENDED, sha256 } from "./support/wire.ts"

let relay, machine
beforeAll(async () => {
  relay = await embeddedRelay({ pairRateLimit: 0 })
  machine = await relay.join("m", EXTENDED)
})
afterAll(() => relay.stop())

it.each([
  ["POST", "/v1/task", "{not json", 400, "valid JSON"],
  ["POST", "/v1/task", "", 400, "Expected object"],
  ["POST", "/v1/task", { command_argv: "npm test" }, 400, "command_argv"],
  ["POST", "/v1/task", { command_argv: ["a\0b"] }, 400, "NUL"],
  ["POST", "/v1/task", { command_argv: ["x"], timeout_ms: -1 }, 400, "timeout_ms"],
  ["POST", "/v1/task", { command_argv: ["x"], mode: "pipeline" }, 400, "replicate"],
  ["POST", "/v1/task", { command_argv: ["x"], task_id: "../x" }, 400, "task_id"],
  ["POST", "/v1/task", { command_argv: ["x"], mode: "split", index_total: 1e9 }, 400, "10000"],
  ["POST", "/v1/task", { command_argv: ["x"], target_machines: ["nobody"] }, 400, `called "nobody". Paired: m`],
  ["POST", "/v1/task", { command_argv: ["x"], select: { os: ["plan9"] } }, 503, "matches the selection"],
  ["POST", "/v1/pair", { pairing_code: "x", machine_id: "m", machine_name: "a\nb" }, 400, "control character"],
  ["GET", "/v1/tasks?limit=many", undefined, 400, "limit"],
  ["GET", "/v1/tasks/unknown/report?format=pdf", undefined, 400, "format"],
  ["GET", "/v1/tasks/unknown", undefined, 404, "No run has the id unknown"],
  ["GET", "/v1/tasks/unknown/events", undefined, 404, "No run"],
  ["GET", "/v1/tasks/unknown/run?wait_ms=50000", undefined, 404, "No run"],
  ["GET", "/v1/blobs/abc", undefined, 400, "SHA-256"],
  ["GET", "/v1/tasks/%E0%A4%A", undefined, 404, "no route"],
  ["DELETE", "/v1/task", undefined, 404, "no route DELETE /v1/task"],
])("%s %s with %j names the cause", async (method, path, body, status, cause) => {
  expect(await relay.call(method, path, body)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(cause) } },
  })
})

it("refuses an oversized body, with or without its length, and a stranger's before reading it", async () => {
  const body = Buffer.alloc(70_000, " ")
  for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
    const reply = await call(`${relay.url}/v1/pair`, { method: "POST", body, headers, agent: false })
    expect(reply).toMatchObject({
      status: 413,
      body: { error: { code: "FRAME_TOO_LARGE", message: expect.stringContaining("65536 bytes") } },
    })
  }
  expect(await refused(relay.call("POST", "/v1/task", Buffer.alloc(17 * 2 ** 20, " "), { agent: false }))).toBe(
    "413 FRAME_TOO_LARGE",
  )
  expect(await refused(call(`${relay.url}/v1/task`, { method: "POST", body: "{not json" }))).toBe(
    "401 OPERATOR_REQUIRED",
  )
})

it("reads a body with a BOM, and asks for JSON when given a form", async () => {
  expect((await relay.call("POST", "/v1/task", `\uFEFF{"command_argv":["x"]}\r\n`)).status).toBe(200)
  const form = await relay.call("POST", "/v1/task", "{}", {
    headers: { "content-type": "application/x-www-form-urlencoded" },
  })
  expect(form.body.error.message).toContain("Content-Type: application/json")
})

it("takes the longest task id that it accepts in a path", async () => {
  const { task_id } = await relay.submit({ task_id: "T".repeat(100) })
  expect((await relay.view(task_id)).run.task.task_id).toBe(task_id)
})

it("keeps nothing of an upload that breaks off", async () => {
  const bytes = async () => Number(/^farhand_blob_bytes (\d+)$/m.exec(await relay.ok("GET", "/metrics"))[1])
  const upload = request(`${relay.url}/v1/blobs/${sha256("")}`, {
    method: "PUT",
    headers: { authorization: `Bearer ${relay.token}` },
  })
  upload.write(Buffer.alloc(600_000))
  await expect.poll(bytes).toBeGreaterThan(0)
  await Promise.all([once(upload, "error"), upload.destroy()])
  await expect.poll(bytes).toBe(0)
})

it("answers no damaged request with a 500, and gives every run that got a result its verdict", async () => {
  const random = seededRandom(7)
  const pick = (choices) => choices[Math.floor(random() * choices.length)]
  const ODD = [
    null,
    undefined,
    "",
    "\0",
    "\ud800",
    "__proto__",
    -1,
    0,
    1.5,
    2 ** 53,
    true,
    [],
    [null],
    {},
    { toString: 1 },
    "x".repeat(5000),
  ]
  const damage = (value) => {
    if (typeof value !== "object" || value === null || random() < 0.1) return pick(ODD)
    const key = pick(Object.keys(value))
    return Object.assign(structuredClone(value), { [key]: damage(value[key]) })
  }
  const task = {
    command_argv: ["x", "{items}"],
    ...ANCHORS,
    items: ["a"],
    cwd_rel: ".",
    select: { os: ["linux"] },
    created_by: "me",
    junit: ["*.xml"],
  }
  for (let round = 0; round < 120; round++) {
    const { task_id } = await relay.submit(round % 2 ? task : {})
    let offer
    while (offer?.task_id !== task_id) offer = await machine.offer()
    const replies = [
      await relay.call("POST", "/v1/task", damage(task)),
      await machine.call(
        "POST",
        "/v1/heartbeat",
        damage({ task_id, attempt: 1, index: 0, phase: "running", progress: 0 }),
      ),
      await machine.call(
        "POST",
        "/v1/output",
        damage({ task_id, index: 0, chunks: [{ stream: "stdout", text: "x" }] }),
      ),
      await machine.call("POST", "/v1/pair", damage({ ...machine.profile, pairing_code: await relay.code() })),
      await machine.call("POST", "/v1/result", damage(machine.envelope(offer))),
      await relay.call("GET", `/v1/tasks/${task_id}/report?format=md`),
      await relay.call("GET", `/v1/tasks/${task_id}/run`),
    ]
    for (const { status, body } of replies)
      if (status !== 200) expect(body.error.code, `round ${round}`).not.toMatch(/INTERNAL|STORE/)
    if (replies[4].status === 200) expect(replies[6].body.aggregate, `round ${round}`).not.toBeNull()
  }
})

it("takes an envelope that nests too deeply to hash for unverifiable", async () => {
  const { task_id } = await relay.submit({ target_machines: [machine.id] })
  let offer
  while (offer?.task_id !== task_id) offer = await machine.offer()
  await machine.ok(
    "POST",
    "/v1/result",
    `{"deep":${"[".repeat(200_000)}${"]".repeat(200_000)},${JSON.stringify(machine.envelope(offer)).slice(1)}`,
  )
  expect((await relay.verdict(task_id)).aggregate.status).toBe("unverifiable")
})

it("describes its routes in OpenAPI and its state in Prometheus's format", async () => {
  const { body } = await call(`${relay.url}/openapi.json`)
  expect(body.paths["/v1/task"].post).toMatchObject({ security: [{ bearer: [] }], responses: { 200: {}, 401: {} } })
  const metrics = await relay.ok("GET", "/metrics")
  expect(metrics).toContain(`farhand_machines{state="online"} 1\n`)
  for (const line of metrics.trimEnd().split("\n")) {
    expect(line).toMatch(/^(?:# (?:HELP|TYPE) \w+ .+|\w+(?:\{\w+="[\w-]+"\})? [\d.]+)$/)
  }
})

it("serves under a base path and at the root, with streams that a proxy leaves alone", async () => {
  const behind = await embeddedRelay({ basePath: "/a/fleet/", heartbeatMs: 20 })
  onTestFinished(behind.stop)
  expect(behind.url).toBe(`http://127.0.0.1:${behind.port}/a/fleet`)
  const { stream } = await behind.join("m")
  expect(stream.headers).toMatchObject({ "x-accel-buffering": "no", "cache-control": "no-cache, no-transform" })
  await stream.next("ping")
  expect((await call(`http://127.0.0.1:${behind.port}/healthz`)).body.devices).toBe(1)
  expect((await call(behind.url)).headers.location).toBe("/a/fleet/")
})
