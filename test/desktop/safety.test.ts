import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, it } from "vitest"
import { ConnectionLost } from "../../src/domain/desktop/connectionErrors.ts"
import { ObservationsOnDisk } from "../../src/layers/desktop/ObservationsOnDisk.ts"
import { FakeMachine, memoryDesktop } from "../../src/programs/testing.ts"
import { scratchFolder } from "../support/core.ts"
import { drive, driveFake, idIn } from "./driver.ts"

const notepad = (...more) => ({
  title: "notes - Notepad",
  executablePath: "C:\\Windows\\notepad.exe",
  controls: [{ controlType: "Button", name: "Save" }, { controlType: "Edit", name: "Text" }, ...more],
})

const start = async (options, ...controls) => {
  const driver = driveFake([notepad(...controls)], options)
  const seen = await driver.call("screen_read")
  return {
    ...driver,
    seen,
    basedOn: seen.basedOn,
    save: { basedOn: seen.basedOn, target: { elementId: idIn(seen, "Save") } },
  }
}

describe("a change while the person decides", () => {
  it.each([
    ["STALE_TREE", (machine) => (machine.control("Save").name = "Delete")],
    ["STALE_IDENTITY", (machine) => machine.close(machine.windows[0])],
    ["PROCESS_CHANGED", (machine) => machine.replaceProcess(machine.windows[0])],
    ["DESKTOP_LOCKED", (machine) => (machine.desktop = "locked")],
    ["ELEVATED_TARGET", (machine) => (machine.windows[0].elevated = true)],
    ["APP_HUNG", (machine) => (machine.windows[0].hung = true)],
  ])("is refused with %s", async (code, change) => {
    const { refusal, machine, save, records } = await start({ answer: () => (change(machine), true) })
    expect((await refusal("click", save)).code).toBe(code)
    expect(machine.received).toEqual([])
    expect(records.at(-1)).toMatchObject({ outcome: "error", error: code })
  })

  it.each([
    ["Invoice 7", "STALE_TREE"],
    ["Orders.Row", "STALE_TREE"],
    ["2 minutes ago", "clicked"],
    ["Invoice 6", "clicked"],
    ["Invoice 7", "STALE_TREE", { search: "Delete" }],
    ["2 minutes ago", "clicked", { search: "Delete" }],
  ])("in %j, beside a row's own button, gives %s", async (changed, expected, view = {}) => {
    const row = (name, ...texts) => ({
      controlType: "DataItem",
      name,
      children: [
        ...texts.map((name) => ({ controlType: "Text", name })),
        { controlType: "Group", children: [{ controlType: "Button", name: "Delete" }] },
      ],
    })
    const { call, machine, asked } = driveFake([
      notepad(row("", "Invoice 6"), row("Orders.Row", "Invoice 7", "2 minutes ago")),
    ])
    const { basedOn, elements } = await call("screen_read", view)
    machine.control(changed).name = "Another"
    const { elementId } = elements.findLast(({ name }) => name === "Delete")
    expect(
      await call("click", { basedOn, target: { elementId } }).then(
        () => "clicked",
        (error) => error.code,
      ),
    ).toBe(expected)
    expect(asked[0].act).toContain('the Button "Delete" of the row "Invoice 7"')
  })

  it.each([
    ["svchost.exe", {}, "STALE_TREE"],
    ["svchost.exe", { search: "4012" }, "STALE_TREE"],
    ["other.exe", {}, "clicked"],
  ])("in the cells of a row beside %s, read with %j, gives %s", async (neighbour, view, expected) => {
    const rows = [
      ["svchost.exe", "4012 | 1 MB"],
      [neighbour, "77 | 1 MB"],
    ].map(([name, value]) => ({ controlType: "ListItem", name, value }))
    const { call, machine } = driveFake([notepad(...rows)])
    const { basedOn, elements } = await call("screen_read", view)
    const { elementId } = elements.find(({ value }) => value?.startsWith("4012"))
    const click = () =>
      call("click", { basedOn, target: { elementId } }).then(
        () => "clicked",
        (error) => error.code,
      )
    expect(await click()).toBe("clicked")
    machine.control("svchost.exe").value = "90 | 1 MB"
    expect(await click()).toBe(expected)
  })

  it("refuses nothing when it is elsewhere: a clock, the title, the window's place", async () => {
    const { call, machine, save, basedOn } = await start({}, { controlType: "Text", name: "12:00" })
    Object.assign(machine.windows[0], { title: "*notes", rect: { ...machine.windows[0].rect, x: -900 } })
    machine.control("12:00").name = "12:01"
    await call("click", save)
    await call("click", { basedOn, target: { x: 115, y: 115 } })
    expect(machine.received).toMatchObject([{ control: { name: "Save" } }, { at: { x: -885, y: 115 } }])
  })

  it.each([
    [{}, "STALE_PIXELS"],
    [{ staleCheckPixels: false }, "clicked"],
    [{ staleCheckPixelsExemptWindows: ["^notes"] }, "clicked"],
  ])("in the pixels at a point, with %j, gives %s", async (config, expected) => {
    const { call, machine, basedOn } = await start({ config })
    machine.control("Save").color = [255, 0, 0]
    expect(
      await call("click", { basedOn, target: { x: 115, y: 115 } }).then(
        () => "clicked",
        (error) => error.code,
      ),
    ).toBe(expected)
  })
})

describe("observations", () => {
  it("expire with age, but not with time spent waiting for approval", async () => {
    const { call, refusal, runtime, save } = await start({
      extra: TestClock.layer(),
      answer: () => Effect.as(TestClock.adjust("1 hour"), true),
    })
    await call("click", save)
    await call("click", save)
    await runtime.runPromise(TestClock.adjust("301 seconds"))
    expect((await refusal("click", save)).code).toBe("EXPIRED")
  })

  it.each([
    ["screen_shot", {}],
    ["wait_for", { condition: { kind: "element", target: {}, match: { name: "Text" } } }],
  ])("from %s, which lists no tree, show a renamed element before it can be clicked", async (tool, input) => {
    const { call, machine } = await start()
    machine.control("Save").name = "Delete"
    expect((await call(tool, input)).shown).toMatch(/~ e1 Button "Delete".*\(was "Save"\)/)
  })

  it("are bounded, and tied to their window", async () => {
    const { call, refusal, save, basedOn, asked } = await start({ config: { maxCachedObservations: 3 } })
    expect((await refusal("click", { ...save, basedOn: { ...basedOn, windowId: 7 } })).code).toBe("UNKNOWN_OBSERVATION")
    expect(
      (await refusal("click", { ...save, basedOn: (await call("screen_shot", { wholeScreen: true })).basedOn }))
        .message,
    ).toMatch(/names no window/)
    for (let round = 0; round < 3; round++) await call("screen_read")
    expect((await refusal("click", save)).code).toBe("UNKNOWN_OBSERVATION")
    expect(asked).toEqual([])
  })

  it("outlast any amount of work in another window", async () => {
    const { call, machine, save } = await start()
    machine.open({ title: "Other" })
    for (let round = 0; round < 20; round++) await call("screen_read", { target: { windowTitle: "Other" } })
    expect((await call("click", save)).ok).toBe(true)
  })

  it("send an action to the machine that they came from, whose ids mean nothing on another", async () => {
    const lab = new FakeMachine()
    lab.open(notepad())
    const { call, refusal, machine, save, asked } = await start({ hosts: { lab } })
    const there = await call("screen_read", { host: "lab" })
    expect((await refusal("click", { ...save, basedOn: there.basedOn })).code).toBe("NOT_FOUND")
    await call("click", { basedOn: there.basedOn, target: { elementId: idIn(there, "Save") } })
    expect([lab.received.length, machine.received.length, asked[0].machine]).toEqual([1, 0, "lab"])
  })

  describe("on disk", () => {
    const processes = () => {
      const home = scratchFolder()
      const fake = memoryDesktop({
        windows: [
          notepad({ controlType: "Text", name: "token=abc123" }, { controlType: "Edit", value: "password: abc123" }),
        ],
      })
      const files = () =>
        readdirSync(join(home, "observations"))
          .filter((name) => name !== ".farhand-folder")
          .map((name) => join(home, "observations", name))
      return { ...fake, files, next: () => drive(fake.layer, { home, observations: ObservationsOnDisk }) }
    }

    it("back an action of a later process, privately and without secrets", async () => {
      const { next, files, machine } = processes()
      const [seen, again] = await Promise.all([next().call("screen_read"), next().call("screen_read")])
      const click = { basedOn: seen.basedOn, target: { elementId: idIn(again, "Save") } }
      await next().call("click", click)
      expect((await next().refusal("click", click, { conversation: "other" })).code).toBe("UNKNOWN_OBSERVATION")
      expect(machine.received).toHaveLength(1)
      for (const file of files()) {
        expect(readFileSync(file, "utf8")).not.toContain("abc123")
        if (process.platform !== "win32") expect(statSync(file).mode & 0o077).toBe(0)
      }
    })

    it("outlast a damaged file and an abandoned lock, and are pruned", async () => {
      const { next, files } = processes()
      await next().call("screen_read")
      const [file] = files()
      writeFileSync(file, '{"version":1,"ids":[[')
      writeFileSync(`${file}.lock`, "")
      utimesSync(`${file}.lock`, new Date(Date.now() - 60_000), new Date(Date.now() - 60_000))
      await next().call("key", { basedOn: (await next().call("screen_read")).basedOn, keys: "F5" })
      utimesSync(file, 0, 0)
      await next().call("screen_read", {}, { conversation: "other" })
      expect(files()).not.toContain(file)
    })
  })
})

describe("approval", () => {
  it("is skipped for an allowed window's actions, and for nothing else", async () => {
    const { call, refusal, save, basedOn, records } = await start({
      answer: false,
      config: { autoApproveWindows: [".*"], focusFallback: "allow", enablePowerShellTool: true },
    })
    await call("click", save)
    expect(records.at(-1)).toMatchObject({ approved: "allowlist" })
    expect((await refusal("click", save, { readOnly: true })).code).toBe("READ_ONLY_MODE")
    for (const [tool, input] of [
      ["key", { basedOn, keys: "Win+R" }],
      [
        "multi_action",
        {
          basedOn,
          steps: [
            { kind: "key", keys: "F5" },
            { kind: "key", keys: "Ctrl+Esc" },
          ],
        },
      ],
      ["app_launch", { name: "notepad.exe" }],
      ["powershell", { script: "Notepad" }],
      ["filesystem_pull", { remotePath: "notepad.exe" }],
      ["filesystem_push", { remotePath: "notepad.exe", content: "" }],
      ["clipboard", { action: "set", text: "Notepad" }],
      ["process", { action: "kill", name: "notepad" }],
      ["notify", { title: "Notepad", message: "" }],
    ])
      expect((await refusal(tool, input)).code, tool).toBe("APPROVAL_DENIED")
  })

  it("is asked again once the title has left the rule", async () => {
    const { call, refusal, machine, save } = await start({
      answer: false,
      config: { autoApproveWindows: [{ exe: "^notepad", title: "^notes" }] },
    })
    await call("click", save)
    machine.windows[0].title = "wallet - Notepad"
    expect((await refusal("click", save)).code).toBe("APPROVAL_DENIED")
  })

  it("does not end a program that got the pid while the person decided", async () => {
    const { refusal, machine } = await start({
      answer: () => ((machine.windows[0].executablePath = "C:\\other.exe"), true),
    })
    const { processId: pid } = machine.windows[0]
    expect((await refusal("process", { action: "kill", pid, force: true })).code).toBe("NOT_FOUND")
    expect(machine.windows.map(({ processId }) => processId)).toContain(pid)
  })

  it("names the exact act, and keeps what is typed out of the audit log", async () => {
    const { call, refusal, basedOn, asked, records, machine } = await start({
      config: { allowHardwareInput: true, enablePowerShellTool: true },
    })
    const place = '"notes - Notepad" (notepad.exe)'
    const script = `${"# padding\n".repeat(100)}Remove-Item private`
    await call("type", { basedOn, name: "Text", text: "private\n" })
    await call("click", {
      basedOn,
      target: { x: 115, y: 115 },
      button: "right",
      count: 2,
      modifiers: ["shift"],
      hardware: true,
    })
    await call("key", { basedOn, keys: "§" })
    await call("window_control", { basedOn, action: "move", x: 1, y: 2 })
    await call("powershell", { script })
    await refusal("app_launch", { name: "x", args: ["private file"] })
    await call("process", { action: "kill", pid: machine.windows[0].processId, force: true })
    expect(asked.map(({ act, detail }) => [act, detail])).toEqual([
      [`replace the text of the element "Text" in ${place}`, '"private\\n"'],
      [
        `Shift-double-right-click (115, 115) on the Button "Save" in ${place}, with the real mouse and keyboard`,
        undefined,
      ],
      [`press a character key in ${place}`, '"§"'],
      [`move the window ${place} to (1, 2)`, undefined],
      ["run a PowerShell script", script],
      ['start "x" with 1 argument', '"private file"'],
      ["end process 4001 (notepad) by force, losing unsaved work", undefined],
    ])
    expect(JSON.stringify(records)).not.toMatch(/private|§/)
  })
})

describe("no false success", () => {
  it("reports text that the control changed, and puts the old value back", async () => {
    const { refusal, machine, basedOn } = await start(
      {},
      { controlType: "Edit", name: "Code", value: "123", accepts: (text) => text.slice(0, 3) },
    )
    expect((await refusal("type", { basedOn, name: "Code", text: "98765" })).message).toMatch(/old value was put back/)
    expect(machine.control("Code").value).toBe("123")
  })

  it("does not take a broken link for a condition not yet met", async () => {
    const { refusal, failNext } = await start()
    failNext(new ConnectionLost({ host: "desk", reason: "reset" }))
    expect((await refusal("wait_for", { condition: { kind: "window", match: { title: "x" } } })).code).toBe(
      "CONNECTION_LOST",
    )
  })

  it("is not ok after a failed step, a failed kill or a script that timed out", async () => {
    const { call, machine, basedOn } = await start({ config: { enablePowerShellTool: true } })
    const batch = await call("multi_action", {
      basedOn,
      continueOnError: true,
      steps: [
        { kind: "click", name: "None" },
        { kind: "click", name: "Save" },
      ],
    })
    expect(batch).toMatchObject({ ok: false, steps: [{ ok: false, code: "NOT_FOUND" }, { ok: true }] })
    machine.windows[0].elevated = true
    machine.runScript = () => ({ stdout: "half", timedOut: true })
    expect((await call("process", { action: "kill", name: "NOTEPAD.exe" })).shown).toBe(
      "NOT ended: 4001 (access is denied).",
    )
    expect(await call("powershell", { script: "x" })).toMatchObject({ ok: false, timedOut: true, stdout: "half" })
  })
})

describe("secrets", () => {
  it("are hidden in every kind of text, errors included", async () => {
    const secret = "api_key=abc123"
    const { call, refusal, machine, basedOn, records } = await start(
      { config: { enablePowerShellTool: true } },
      {
        controlType: "Document",
        name: secret,
        automationId: "doc",
        value: secret,
        table: { headers: [secret], rows: [[secret]] },
      },
      { controlType: "Document", name: secret },
    )
    Object.assign(machine, { clipboard: secret, runScript: () => ({ stdout: secret, stderr: secret }) })
    machine.windows[0].title = secret
    machine.files.set("C:\\a.env", Buffer.from(secret))
    const results = [
      await call("screen_read"),
      await call("screen_shot"),
      await call("app_list"),
      await call("process", { action: "list" }),
      await call("read_text", { basedOn, automationId: "doc" }),
      await call("read_table", { basedOn, automationId: "doc" }),
      await call("clipboard", { action: "get" }),
      await call("powershell", { script: "x" }),
      await call("filesystem_pull", { remotePath: "C:\\a.env" }),
      await call("multi_action", { basedOn, steps: [{ kind: "click", controlType: "Document" }] }),
    ]
    const error = await refusal("click", { basedOn, target: { controlType: "Document" } })
    for (const result of results) expect(result.shown).toContain("api_key=[redacted]")
    expect(JSON.stringify([results, error, error.message, error.stack, records])).not.toContain("abc123")
  })

  it("are masked in a question when they go to the focused password field, or to one not yet seen", async () => {
    const { call, machine, asked } = await start(
      {},
      { controlType: "Edit", name: "Key:", automationId: "Key", password: true },
    )
    machine.windows[0].focus = machine.control("Key")
    const { basedOn } = await call("screen_read")
    await call("type", { basedOn, text: "hunter2" })
    await call("type", { basedOn, name: "key", text: "hunter2" })
    await call("multi_action", {
      basedOn,
      steps: [
        { kind: "click", name: "Save" },
        { kind: "type", name: "New password", text: "hunter2" },
      ],
    })
    expect(machine.control("Key").value).toBe("hunter2")
    expect(JSON.stringify(asked)).not.toContain("hunter2")
  })

  it("are masked in a question when the window has a password field and told of no focus", async () => {
    const { call, machine, asked } = await start({}, { controlType: "Edit", name: "Key:", password: true })
    machine.windows[0].focus = undefined
    const { basedOn } = await call("screen_read")
    machine.windows[0].focus = machine.control("Key:")
    await call("type", { basedOn, text: "hunter2" })
    expect(machine.control("Key:").value).toBe("hunter2")
    expect(JSON.stringify(asked)).not.toContain("hunter2")
  })

  it("cannot be overwritten with their marker", async () => {
    const { call, refusal, basedOn } = await start()
    expect((await refusal("filesystem_push", { remotePath: "a.env", content: "token=[redacted]" })).code).toBe(
      "SECRET_WOULD_BE_LOST",
    )
    expect((await refusal("type", { basedOn, name: "Text", text: "token=[redacted]" })).code).toBe(
      "SECRET_WOULD_BE_LOST",
    )
    await call("type", { basedOn, name: "Text", text: "The witness, [redacted], said so." })
  })
})
