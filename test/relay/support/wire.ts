// Speaks protocol v1 from its description alone. It imports nothing of ours, so it checks the wire and not our types.
import { createHash, randomUUID } from "node:crypto"
import { request as httpRequest } from "node:http"
import { request as httpsRequest } from "node:https"
import canonicalize from "canonicalize"

export const sha256 = (data) => createHash("sha256").update(data).digest("hex")

export const ANCHORS = { base_commit: "c".repeat(40), base_tree: "7".repeat(40) }

/** Resolves with the response as soon as its head has come. */
const send = (url, { method = "GET", token, headers, body, ...options } = {}) =>
  new Promise((resolve, reject) => {
    const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array
    const all = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers }
    const request = (url.startsWith("https") ? httpsRequest : httpRequest)(
      url,
      { method, headers: all, ...options },
      resolve,
    )
    request.on("error", reject).end(raw ? body : JSON.stringify(body))
  })

export const call = async (url, options) => {
  const response = await send(url, options)
  const bytes = Buffer.concat(await response.toArray())
  const json = response.headers["content-type"]?.includes("json")
  return {
    status: response.statusCode,
    headers: response.headers,
    bytes,
    body: json ? JSON.parse(bytes) : bytes.toString(),
  }
}

/** An open SSE response. `next(type)` takes the first event of that type which has not been taken yet. */
export const listen = async (url, token, onEvent = () => {}, headers = {}) => {
  const response = await send(url, { token, headers, agent: false })
  if (response.statusCode !== 200) throw new Error(`${response.statusCode} ${Buffer.concat(await response.toArray())}`)
  const events = []
  const taken = new Set()
  let changed = Promise.withResolvers()
  let rest = ""
  response
    .setEncoding("utf8")
    .on("error", () => {})
    .on("data", (text) => {
      const frames = (rest + text).split("\n\n")
      rest = frames.pop()
      for (const frame of frames) {
        const [, id, type, data] = /^id: (\d+)\nevent: (.+)\ndata: ([^\n]+)$/.exec(frame)
        const event = JSON.parse(data)
        if (event.type !== type || event.seq !== Number(id))
          throw new Error(`The frame disagrees with its data: ${frame}`)
        events.push(event)
        onEvent(event)
      }
      changed.resolve()
      changed = Promise.withResolvers()
    })
  const ended = new Promise((resolve) => response.on("close", resolve))
  const next = async (type) => {
    for (;;) {
      const event = events.find((one) => one.type === type && !taken.has(one))
      if (event) return taken.add(event) && event
      if (response.closed) throw new Error(`The stream ended before ${type}`)
      await Promise.race([changed.promise, ended])
    }
  }
  const of = (type) => events.filter((event) => event.type === type)
  return { events, next, of, ended, headers: response.headers, close: () => response.destroy() }
}

/** Holds the operator token. `ok` returns the body of a call that must succeed. */
export class Operator {
  constructor(url, token) {
    this.url = url
    this.token = token
  }
  call(method, path, body, options) {
    return call(this.url + path, { method, token: this.token, headers: this.headers, body, ...options })
  }
  async ok(method, path, body) {
    const reply = await this.call(method, path, body)
    if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${reply.bytes}`)
    return reply.body
  }
  submit(task) {
    return this.ok("POST", "/v1/task", { command_argv: ["node", "--test"], ...ANCHORS, ...task })
  }
  view(taskId) {
    return this.ok("GET", `/v1/tasks/${taskId}/run`)
  }
  verdict(taskId) {
    return this.ok("GET", `/v1/tasks/${taskId}/run?wait_ms=50000`)
  }
  watch(taskId, query = "") {
    return listen(`${this.url}/v1/tasks/${taskId}/events${query}`, this.token)
  }
  async devices() {
    return (await this.ok("GET", "/v1/devices")).devices
  }
  async code() {
    return (await this.ok("POST", "/v1/pairing-codes")).pairing_code
  }
  async pair(name, profile) {
    const machine = new Machine(this.url, name, profile)
    machine.token = (
      await machine.ok("POST", "/v1/pair", { ...machine.profile, pairing_code: await this.code() })
    ).device_token
    return machine
  }
  /** A paired machine with its stream open. */
  async join(name, profile, onEvent) {
    return (await this.pair(name, profile)).attach(onEvent)
  }
}

export const EXTENDED = { features: ["extended"] }

/** A scripted agent. With no more in its profile, it is a W2M agent. */
export class Machine extends Operator {
  constructor(url, name, profile) {
    super(url)
    this.profile = {
      machine_id: randomUUID(),
      machine_name: name,
      platform: {
        os: "linux",
        os_version: "6.1",
        arch: "x64",
        shell: "bash",
        shell_version: null,
        shell_path: "/bin/bash",
      },
      caps: { case_sensitive_fs: true, symlinks: true, exec_bit: true, python: null, npm: "10.9.0", node: "v22.19.0" },
      ...profile,
    }
    this.id = this.profile.machine_id
  }
  async attach(onEvent) {
    this.stream = await listen(
      `${this.url}/v1/stream?machine_id=${this.id}&seq=1`,
      this.token,
      (event) => onEvent?.(event, this),
      this.headers,
    )
    await this.stream.next("ready")
    return this
  }
  /** Another agent process with this machine's token. */
  process(instance) {
    return Object.assign(new Machine(this.url, "", this.profile), {
      token: this.token,
      headers: { "x-farhand-instance": instance },
    })
  }
  print({ task_id, index }, text, stream = "stdout") {
    return this.ok("POST", "/v1/output", { task_id, index, chunks: [{ stream, text }] })
  }
  offer() {
    return this.stream.next("task.offer")
  }
  beat({ task_id, attempt, index }, more) {
    const place = this.profile.features && { index }
    return this.ok("POST", "/v1/heartbeat", {
      task_id,
      machine_id: this.id,
      attempt,
      phase: "running",
      progress: 50,
      ...place,
      ...more,
    })
  }
  envelope(offer, { stdout = "ok\n", stderr = "", whole = false, ...more } = {}) {
    const { task_id, attempt, dedupe_key, index, index_total, mode, cwd_rel, base_commit, base_tree, command_argv } =
      offer
    const { machine_id, machine_name, platform, caps } = this.profile
    const unsigned = {
      envelope_version: "1.0",
      task_id,
      attempt,
      dedupe_key,
      machine_id,
      machine_name,
      platform,
      caps,
      index,
      index_total,
      mode,
      cwd_rel,
      base_commit,
      base_tree,
      pre_tree_fingerprint: base_tree,
      post_tree_fingerprint: null,
      fingerprint_algo: "git-temp-index-tree/v1",
      fingerprint_error: null,
      head_commit: base_commit,
      dirty_before: false,
      command_argv,
      command_hash: sha256(`${canonicalize(command_argv)}|direct-exec|${cwd_rel}`),
      shell_id: "direct-exec",
      started_at: new Date().toISOString(),
      ended_at: new Date().toISOString(),
      duration_ms: 5,
      exit_code: 0,
      status: "ok",
      refusal_reason: null,
      stdout_sha256: sha256(stdout),
      stdout_bytes: Buffer.byteLength(stdout),
      stderr_sha256: sha256(stderr),
      stderr_bytes: Buffer.byteLength(stderr),
      warnings: [],
      stdout_normalized_sha256: sha256(stdout.replaceAll("\r\n", "\n").trimEnd()),
      stdout_head: stdout,
      stdout_tail: stdout,
      stderr_head: stderr,
      stderr_tail: stderr,
      untracked: [],
      diff_numstat: [],
      toolchain: { node: caps.node, python: null, npm: caps.npm, git: "2.39.5" },
      ...(whole && { stdout: { head: stdout, tail: "", omitted_bytes: 0 } }),
      ...more,
    }
    return { ...unsigned, envelope_sha256: sha256(canonicalize(unsigned)) }
  }
  report(offer, more) {
    return this.ok("POST", "/v1/result", this.envelope(offer, more))
  }
  /** Takes the next offer through to its result. */
  async work(more) {
    const offer = await this.offer()
    await this.beat(offer)
    await this.report(offer, more)
    return offer
  }
}
