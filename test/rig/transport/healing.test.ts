import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { liveDesktop } from "../../transport/support/client.ts"
import { profileFolder, runPowerShell, runWindows, startProxy, useRig, waitFor } from "../support/index.ts"

let rig
beforeAll(async () => void (rig = await useRig()))

/** A script that leaves a mark each time it runs, and then waits for `finish`. */
const marking = () => {
  const name = `marks-${crypto.randomUUID()}.txt`
  const marks = () =>
    existsSync(join(profileFolder, name)) ? readFileSync(join(profileFolder, name), "utf8").trim() : ""
  const path = `$env:USERPROFILE\\${name}`
  const script = `[IO.File]::AppendAllText("${path}", "x$PID "); while (!(Test-Path "${path}.go")) { Start-Sleep -m 50 }; 'done'`
  const finish = () => writeFileSync(join(profileFolder, `${name}.go`), "")
  onTestFinished(finish)
  return {
    marks,
    finish,
    params: { script, timeoutMs: 100_000, maxOutputLength: 100 },
    hasRun: () => waitFor("the script to run", marks, 90_000),
  }
}
const patiently = { timeoutMs: 110_000 }
const kill = (pid) => runWindows(`taskkill /F /PID ${pid}`)

describe.each(["standard", "withoutForwarding"])("through sshd %s", (port) => {
  const connect = async (config = {}) => {
    const proxy = await startProxy(rig.ports[port])
    onTestFinished(proxy.close)
    const desktop = liveDesktop({ ssh: { ...rig.config.ssh, port: proxy.port }, ...config })
    return { proxy, desktop, helper: (await desktop.request("status")).result }
  }

  it("recovers the reply of an action whose link dropped, without running it again", async () => {
    const { proxy, desktop } = await connect()
    const { params, marks, hasRun, finish } = marking()
    const action = desktop.request("powershell", params, patiently)
    await hasRun()
    proxy.drop()
    finish()
    expect((await action).result.stdout).toContain("done")
    expect(marks()).toMatch(/^x\d+$/)
    expect(proxy.counts.connections).toBe(2)
  })

  it("does not run a cancelled action that a dead link delivers after the next one", async () => {
    const { proxy, desktop } = await connect()
    const controller = new AbortController()
    // These pauses only give the late action its chance: to be ready, to reach the proxy, and to run.
    await sleep(300)
    proxy.stall("up")
    const action = desktop.request("clipboardSet", { text: "late" }, { signal: controller.signal })
    await sleep(300)
    const deliver = proxy.dropClients()
    controller.abort()
    await expect(action).rejects.toThrow()
    await desktop.request("clipboardSet", { text: "next" })
    deliver()
    await sleep(1000)
    expect((await desktop.request("clipboardGet")).result.text).toBe("next")
  })

  it("stops a cancelled script on Windows", async () => {
    const { desktop } = await connect()
    const { params, hasRun } = marking()
    const controller = new AbortController()
    const action = desktop.request("powershell", params, { ...patiently, signal: controller.signal })
    const pid = Number((await hasRun()).slice(1))
    controller.abort()
    await expect(action).rejects.toThrow()
    await expect
      .poll(async () => (await desktop.request("processes")).result.processes.some((entry) => entry.pid === pid), {
        timeout: 30_000,
      })
      .toBe(false)
  })

  it("runs an action on a new helper after the old one was killed", async () => {
    const { desktop, helper } = await connect()
    await kill(helper.processId)
    // taskkill returns before the process is gone. An action sent in between is rightly of unknown outcome.
    await runPowerShell(`Wait-Process -Id ${helper.processId} -ErrorAction SilentlyContinue`)
    await desktop.request("clipboardSet", { text: port })
    expect((await desktop.request("clipboardGet")).result.text).toBe(port)
    expect((await desktop.request("status")).result.instance).not.toBe(helper.instance)
  })
})

it("calls the outcome unknown when the helper is killed during an action", async () => {
  const desktop = liveDesktop(rig.config)
  const { processId } = (await desktop.request("status")).result
  const { params, marks, hasRun } = marking()
  const action = desktop.failure("powershell", params, patiently)
  await hasRun()
  await kill(processId)
  expect((await action)._tag).toBe("UnknownOutcome")
  await desktop.request("ping")
  expect(marks()).toMatch(/^x\d+$/)
})

it("replaces a helper that has frozen", async () => {
  const { processId, instance } = (await liveDesktop(rig.config).request("status")).result
  await runPowerShell(`$native = Add-Type -PassThru -Name Freeze -MemberDefinition '[DllImport("ntdll.dll")] public static extern int NtSuspendProcess(IntPtr process);'
    $native::NtSuspendProcess((Get-Process -Id ${processId}).Handle)`)
  expect((await liveDesktop(rig.config).request("status")).result.instance).not.toBe(instance)
})

it("takes one round trip for a warm request, and leaves a link that has stalled", async () => {
  await using proxy = await startProxy(rig.ports.standard)
  const desktop = liveDesktop({ ssh: { ...rig.config.ssh, port: proxy.port } })
  await desktop.request("ping")
  const trips = []
  for (let round = 0; round < 5; round++) {
    proxy.resetCounts()
    await desktop.request("displays")
    trips.push(proxy.counts.roundTrips)
  }
  // A keepalive can fall into one of the rounds.
  expect(trips.toSorted()[2]).toBe(1)

  proxy.stall()
  const action = desktop.request("clipboardSet", { text: "after a stall" }, patiently)
  await waitFor("a new connection", () => proxy.counts.connections === 1)
  proxy.resume()
  await action
  expect((await desktop.request("clipboardGet")).result.text).toBe("after a stall")
})
