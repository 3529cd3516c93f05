import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { afterAll, beforeAll, expect, it } from "vitest"
import { spawnWindows } from "../../../scripts/rig/guest.ts"
import { toWindowsPath } from "../../../scripts/rig/paths.ts"
import { launchSample } from "../../../scripts/rig/samples/launch.ts"
import { waitFor } from "../../../scripts/rig/waitFor.ts"
import { decodeFrame, encodeFrame } from "../../../src/domain/desktop/protocol/frames.ts"
import { DriverOps } from "../../../src/domain/desktop/protocol/ops.ts"
import type { Step } from "../../../src/domain/desktop/steps.ts"
import { centre, click, drive, find, sharedHelper } from "./support/drive.ts"
import { clientOver, connectTo, installHelper, runLoader, startHelper } from "./support/helper.ts"

const helper = sharedHelper()
let app: Awaited<ReturnType<typeof launchSample>>
let form: Awaited<ReturnType<typeof drive>>
let seen: Awaited<ReturnType<typeof form.read>>
beforeAll(async () => {
  app = await launchSample({ buttons: 5 })
  form = await drive(helper, app)
  seen = await form.read()
})
afterAll(() => app.close())

const pressing = (id: number, name: string) => {
  const { key } = find(seen, name)
  const ways = [{ real: false, calls: [{ kind: "pattern", pattern: "invoke" }] }]
  const params = { window: form.window, guard: [{ key }], on: { key }, ways, look: { settle: true } }
  return { id, op: "perform", params, timeoutMs: 60_000 }
}
const clicksDuring = async (work: () => Promise<unknown>) => {
  const before = app.clicks().length
  await work()
  await app.state()
  return app.clicks().slice(before)
}

it("proves the secret, and serves nobody who cannot", async () => {
  expect(helper.proved).toBe(true)
  const clicks = await clicksDuring(async () => {
    const stranger = await connectTo(helper.ready, { secret: "wrong" })
    stranger.send(pressing(1, "Button 1"))
    await stranger.closed
  })
  expect(clicks).toEqual([])
})

it("outlives damaged frames and malformed requests", async () => {
  let seed = 7
  const random = (below: number) => (seed = (seed * 48_271) % 0x7fffffff) % below
  for (let round = 0; round < 40; round++) {
    const client = await connectTo(helper.ready)
    const frame = encodeFrame({
      client: client.client,
      id: 1,
      op: "window",
      params: { window: { title: 'é\n"', x: [1.5e3, null, true] } },
      timeoutMs: 999,
    })
    frame[random(frame.length)] = random(256)
    client.socket.end(frame)
    await client.closed
  }
  const early = connect(helper.ready.port, "127.0.0.1")
    .on("error", () => {})
    .end("GET / HTTP/1.1\r\n\r\n")
    .resume()
  await new Promise((resolve) => early.on("close", resolve))
  for (const [id, op] of [
    "noSuchOp",
    ...Object.keys(DriverOps).filter((name) => /^(perform|list|find|look|read|file|kill)/.test(name)),
  ].entries()) {
    helper.send({ id, op, params: { window: 3 }, timeoutMs: 9000 })
    expect(await helper.replyTo(id)).toMatchObject({ error: { _tag: "HelperFailed" } })
  }
})

it("runs a request once, and hands its reply to a client that comes back", async () => {
  const clicks = await clicksDuring(async () => {
    const first = await connectTo(helper.ready)
    const request = pressing(1, "Button 1")
    first.send(request)
    await app.waitForEvent({ control: "button1", event: "click" })
    first.socket.destroy()
    using second = await connectTo(helper.ready, { client: first.client })
    second.send({ recall: 1, instance: helper.ready.instance })
    const reply = await second.replyTo(1)
    expect(reply).toMatchObject({ result: { delivered: "message" } })
    second.send(request)
    expect(await second.replyTo(1)).toEqual(reply)
  })
  expect(clicks).toEqual(["button1"])
})

it("never runs a request that it has declared lost, and cannot speak for another instance", async () => {
  using client = await connectTo(helper.ready)
  const clicks = await clicksDuring(async () => {
    client.send({ recall: 5, instance: helper.ready.instance })
    expect(await client.replyTo(5)).toEqual({ id: 5, notRun: true })
    client.send(pressing(5, "Button 1"))
    expect(await client.replyTo(5)).toEqual({ id: 5, notRun: true })
  })
  expect(clicks).toEqual([])
  client.send({ recall: 6, instance: "earlier" })
  expect(await client.replyTo(6)).toMatchObject({ error: { _tag: "UnknownOutcome" } })
})

it("stops at a cancel or a deadline, and keeps two clients' steps apart", async () => {
  using one = await connectTo(helper.ready)
  using two = await connectTo(helper.ready)
  const steps = [
    { kind: "sleep", ms: 50_000 },
    { kind: "click", at: centre(find(seen, "Button 1").rect) },
  ]
  const late = (id: number, timeoutMs: number) => ({ id, op: "input", params: { steps }, timeoutMs })
  const stopped = await clicksDuring(async () => {
    one.send(late(1, 60_000))
    one.send({ cancel: 1 })
    await one.replyTo(1)
    one.send(late(2, 300))
    expect(JSON.stringify(await one.replyTo(2))).toContain("HelperTimeout")
  })
  expect(stopped).toEqual([])
  const thrice = (name: string) => [0, 1, 2].flatMap((): Array<Step> => [click(name), { kind: "sleep", ms: 20 }])
  const batch = (client, name) =>
    client.request("act", { window: form.window, input: "background", steps: thrice(name) })
  const clicks = await clicksDuring(() => Promise.all([batch(one, "Button 3"), batch(two, "Button 4")]))
  expect(clicks.map((name) => name.at(-1)).join("")).toMatch(/^(333444|444333)$/)
})

it("serves the mailbox, waiting for a request that is half written", async () => {
  const frame = encodeFrame({ client: "box", ...pressing(1, "Button 5") })
  const clicks = await clicksDuring(async () => {
    writeFileSync(helper.inFolder("mailbox/a.req"), frame.subarray(0, 40))
    writeFileSync(
      helper.inFolder("mailbox/b.req"),
      encodeFrame({ client: "box", id: 2, op: "ping", params: {}, timeoutMs: 9000 }),
    )
    await waitFor("a reply", () => existsSync(helper.inFolder("mailbox/b.res")))
    appendFileSync(helper.inFolder("mailbox/a.req"), frame.subarray(40))
    await waitFor("a reply", () => existsSync(helper.inFolder("mailbox/a.res")))
  })
  expect(clicks).toEqual(["button5"])
  expect(decodeFrame(readFileSync(helper.inFolder("mailbox/a.res"))).message).toMatchObject({
    id: 1,
    result: { delivered: "message" },
  })
  expect(readdirSync(helper.inFolder("mailbox")).toSorted()).toEqual(["a.res", "b.res"])
})

it("writes a mailbox reply into its slot", async () => {
  const slot = helper.inFolder("mailbox/d.slot")
  writeFileSync(slot, "")
  writeFileSync(
    helper.inFolder("mailbox/d.req"),
    encodeFrame({ client: "box", id: 3, op: "ping", params: {}, timeoutMs: 9000 }),
  )
  await waitFor("a reply", () => readFileSync(slot, "latin1").startsWith("FHD1"))
  expect(decodeFrame(readFileSync(slot)).message).toEqual({ id: 3, result: {} })
  expect(existsSync(helper.inFolder("mailbox/d.res"))).toBe(false)
})

it("is the only helper of its folder, and announces itself again when its file is deleted", async () => {
  expect(await runLoader(helper.folder).exited).toBe(0)
  rmSync(helper.inFolder("ready.json"))
  await waitFor("ready.json", () => existsSync(helper.inFolder("ready.json")))
  expect(JSON.parse(readFileSync(helper.inFolder("ready.json"), "utf8"))).toEqual(helper.ready)
})

it("leaves when idle, and takes its ready file along", async () => {
  await using idle = await startHelper(installHelper(), "-IdleSeconds", "3")
  expect(await idle.child.exited).toBe(0)
  expect(existsSync(idle.inFolder("ready.json"))).toBe(false)
})

it("answers one request on stdio and exits", async () => {
  const child = runLoader(installHelper(), "-Mode", "stdio")
  const client = clientOver(child.stdout!, child.stdin!)
  const window = client.request("window", { window: { windowId: app.windowId } })
  child.stdin!.end()
  expect(await window).toMatchObject({ title: app.title })
  expect(await child.exited).toBe(0)
})

it("names a compile error in either mode", async () => {
  const folder = installHelper()
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".cs"))) rmSync(join(folder, name))
  writeFileSync(join(folder, "Newer.cs"), "class Newer { int Six => 6; }")
  const [resident, stdio] = [runLoader(folder), runLoader(folder, "-Mode", "stdio")]
  expect(JSON.parse(/FARHAND_ERROR (.*)/.exec(await text(stdio.stderr!))![1])).toMatchObject({ reason: "compile" })
  expect(await resident.exited).toBe(1)
  expect(JSON.parse(readFileSync(join(folder, "error.json"), "utf8"))).toMatchObject({
    reason: "compile",
    detail: expect.stringContaining("Newer.cs"),
  })
})

it("compiles again after an edit that keeps a source's size, and not otherwise", async () => {
  const folder = installHelper()
  const named = (ending: string) => readdirSync(folder).filter((file) => file.endsWith(ending))
  for (const name of [...named(".cs"), ...named(".dll")]) rmSync(join(folder, name))
  const says = (word: string) =>
    writeFileSync(
      join(folder, "Program.cs"),
      `namespace Farhand { public static class Program {
        public static void Run(string a, string b, int c, string d) { System.Console.Write("${word}"); } } }`,
    )
  const start = async () => {
    const script = toWindowsPath(join(folder, "farhand.ps1"))
    const child = spawnWindows(["powershell.exe", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", script])
    return [await text(child.stdout!), named(".dll").length]
  }
  says("one")
  expect([await start(), await start()]).toEqual([
    ["one", 1],
    ["one", 1],
  ])
  says("two")
  expect(await start()).toEqual(["two", 2])
})

it("compiles elsewhere when the compiler cannot use a TEMP with a name outside ASCII", async () => {
  const folder = installHelper()
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".cs"))) rmSync(join(folder, name))
  writeFileSync(
    join(folder, "Program.cs"),
    `namespace Farhand { public static class Program { public static void Run(string a, string b, int c, string d) {
      System.Console.Write(System.Environment.GetEnvironmentVariable("TMP") == b ? "started" : "TMP is not restored"); } } }`,
  )
  // PowerShell 7 compiles in memory, so this fails as Windows PowerShell's compiler is reported to.
  writeFileSync(
    join(folder, "start.ps1"),
    String.raw`$env:TMP = $env:TEMP = $PSScriptRoot
    function Add-Type($LiteralPath, $ReferencedAssemblies, $CompilerOptions, $IgnoreWarnings, $WarningAction) {
      if ([IO.Path]::GetTempPath() -cmatch '[^ -~]') { throw 'error CS2001: Source file could not be found' }
      Microsoft.PowerShell.Utility\Add-Type @PSBoundParameters
    }
    & "$PSScriptRoot\farhand.ps1" -Mode stdio -NoCache`,
  )
  const script = toWindowsPath(join(folder, "start.ps1"))
  const child = spawnWindows(["powershell.exe", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", script])
  expect(await Promise.all([text(child.stderr!), text(child.stdout!)])).toEqual(["", "started"])
})

it("lets go of a key whose mailbox client has gone quiet", async () => {
  const params = { activate: { windowId: app.windowId }, steps: [{ kind: "keyDown", key: { name: "Shift" } }] }
  writeFileSync(
    helper.inFolder("mailbox/c.req"),
    encodeFrame({ client: "quiet", id: 1, op: "input", params, timeoutMs: 60_000 }),
  )
  await app.waitForEvent({ event: "keyDown" })
  expect(await waitFor("the key's release", () => app.events("keyUp")[0])).toMatchObject({ key: 0x10 })
})

it("keeps its memory and handles flat over 10,000 operations", async () => {
  const ref = { windowId: app.windowId }
  const target = find(await form.read(), "Button 1")
  const repeat = async (count, work) => {
    for (let done = 0; done < count; done++) await work()
  }
  // Few at a time: Wine reports the size of the handle table, which the handles of 50 worker threads would double.
  const rounds = async (count: number) => {
    await repeat(count, () =>
      Promise.all([
        form.act([{ kind: "click", target }], { read: { keepFrame: true } }),
        form.read({ pixels: true }),
        helper.request("capture", { region: target.rect, marks: [{ label: "e1", rect: target.rect }] }),
        helper.request("windows", {}),
        helper.request("pointer", {}),
        repeat(15, () => helper.request("perform", { window: form.window, guard: [], ways: [], look: {} })),
        repeat(30, () => helper.request("window", { window: ref })),
      ]),
    )
    return helper.request("stats", {})
  }
  const warm = await rounds(70)
  const after = await rounds(200)
  expect(after.requests - warm.requests).toBeGreaterThanOrEqual(10_000)
  expect(after.managedBytes - warm.managedBytes).toBeLessThan(2 << 20)
  // Each worker thread has a few handles, and their number follows the load.
  expect(after.handles - warm.handles).toBeLessThan(50 + 8 * Math.max(0, after.threads - warm.threads))
  expect(after.gdiObjects + after.userObjects - warm.gdiObjects - warm.userObjects).toBeLessThan(20)
})
