import { expect, it } from "vitest"
import { sha256 } from "./wire.ts"

export const PASSWORD = "vK7-made-up-Zq92"
export const TOKEN = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`
const OTHER_TOKEN = `ghp_${"Z9y8X7w6V5".repeat(4).slice(0, 36)}`
const KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
const SYNCING = { features: ["extended", "sync", "work-trees"] }

const everythingShown = async (relay, id) => {
  const paths = ["", `/${id}`, `/${id}/run`, `/${id}/report`, `/${id}/report?format=md`]
  return JSON.stringify(await Promise.all(paths.map((path) => relay.ok("GET", `/v1/tasks${path}`))))
}

export const secretsSuite = (start) => {
  it("gives agents a command's secrets, and shows them to nobody, before or after the verdict", async () => {
    const relay = await start()
    const machine = await relay.join("m", SYNCING)
    const setup = { argv: ["npm", "ci"], next_steps: [["login", `--token=${TOKEN}`]], lock_files: [] }
    const command_argv = ["tool", "--password", PASSWORD]
    const { task_id } = await relay.submit({ command_argv, sync: { prefix: "", packs: { [machine.id]: [] }, setup } })
    const offer = await machine.offer()
    expect([offer.command_argv, offer.sync.setup]).toEqual([command_argv, setup])
    const watcher = await relay.watch(task_id, "?output=true")
    await machine.print(offer, `logging in with ${PASSWORD}\n`)
    const pending = await everythingShown(relay, task_id)
    await machine.report(offer, { stdout: `logging in with ${PASSWORD}\n` })
    await watcher.ended

    const shown = pending + (await everythingShown(relay, task_id)) + JSON.stringify(watcher.events)
    for (const secret of [PASSWORD, TOKEN, offer.secret_key]) expect(shown).not.toContain(secret)
    expect((await relay.view(task_id)).aggregate).toMatchObject({
      status: "consistent",
      command_argv: ["tool", "--password", "[redacted]"],
      outputs: [{ stdout: "logging in with [redacted]\n" }],
    })
  })

  it.each([
    ["a W2M agent", (stdout) => ({ stdout })],
    ["an agent of release 0.1", (stdout) => ({ stdout, whole: true })],
  ])("hides what %s prints, and judges as if it had not", async (_, sending) => {
    const relay = await start()
    const [a, b] = [await relay.join("a"), await relay.join("b")]
    const verdictOn = async (first, second) => {
      const { task_id } = await relay.submit()
      await Promise.all([a.work(sending(first)), b.work(sending(second))])
      const { status } = (await relay.verdict(task_id)).aggregate
      const shown = await everythingShown(relay, task_id)
      for (const secret of [TOKEN, OTHER_TOKEN, sha256(first)]) expect(shown).not.toContain(secret)
      return status
    }
    expect(await verdictOn(`got ${TOKEN}\n`, `got ${TOKEN}\n`)).toBe("consistent")
    expect(await verdictOn(`got ${TOKEN}\n`, `\x1b[1mgot\x1b[0m ${TOKEN}\r\n`)).toBe("consistent")
    expect(await verdictOn(`got ${TOKEN}\n`, `got ${OTHER_TOKEN}\n`)).toBe("divergent")
    expect(await verdictOn(`got ${TOKEN}\n`, "got nothing\n")).toBe("divergent")
  })

  it("hides live output across chunks, and reports what a lost machine had printed", async () => {
    const relay = await start()
    const machine = await relay.join("m")
    const { task_id } = await relay.submit()
    const offer = await machine.offer()
    await machine.beat(offer)
    const watcher = await relay.watch(task_id, "?output=true")
    const key = `-----BEGIN PRIVATE KEY-----\n${KEY_LINE}\n${KEY_LINE}\n-----END PRIVATE KEY-----\n`
    const text = `step 1 ${TOKEN}\n${key}step 2 of`
    for (const chunk of text.match(/[^]{1,23}/g)) await machine.print(offer, chunk)
    await machine.print(offer, "a warning\n", "stderr")
    await relay.ok("POST", "/v1/revoke", { machine: "m" })
    await watcher.ended

    const live = watcher
      .of("output")
      .flatMap(({ stream, text }) => (stream === "stdout" ? text : []))
      .join("")
    expect(live).toMatch(/^step 1 \[redacted\]\n[^]*step 2 of$/)
    expect(live).not.toContain(KEY_LINE.slice(20, 30))
    expect((await relay.view(task_id)).aggregate).toMatchObject({
      reason: "lost",
      outputs: [{ stdout: live, stderr: "a warning\n" }],
    })
  })

  it("hides a result that comes after the verdict", async () => {
    const relay = await start()
    const machine = await relay.join("m")
    const { task_id } = await relay.submit({ command_argv: ["tool", "--password", PASSWORD] })
    const offer = await machine.offer()
    await relay.ok("POST", `/v1/tasks/${task_id}/cancel`)
    await relay.verdict(task_id)
    expect(await machine.report(offer, { stdout: `${PASSWORD} ${TOKEN}\n` })).toMatchObject({ late: true })
    const shown = await everythingShown(relay, task_id)
    expect([shown.includes("late_envelope"), shown.includes(PASSWORD), shown.includes(TOKEN)]).toEqual([
      true,
      false,
      false,
    ])
  })
}
