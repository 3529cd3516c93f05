import childProcess from "node:child_process"
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { delimiter, join, relative } from "node:path"
import { Result } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { NobodyLoggedOn } from "../../src/domain/desktop/connectionErrors.ts"
import { FakeMachine } from "../../src/layers/fake/desktop/FakeMachine.ts"
import { findVimina } from "../../src/layers/vimina/process/findVimina.ts"
import { scratchFolder } from "../support/core.ts"
import { eventually, isAlive, onProcess, wireControl, wireForm } from "./support/harness.ts"

describe("finding Vimina.exe", () => {
  const install = (root, ...parts) => {
    mkdirSync(join(root, ...parts), { recursive: true })
    writeFileSync(join(root, ...parts, "Vimina.exe"), "")
    return join(root, ...parts, "Vimina.exe")
  }
  const find = (exePath, env) => Result.getOrElse(findVimina(exePath, env), ({ message }) => message)

  it("tries exePath, the variable, the install folders, then PATH", () => {
    const root = scratchFolder()
    const [configured, variable, local, shared, onPath] = [
      ["a"],
      ["b"],
      ["local", "Programs", "Vimina"],
      ["files", "Vimina"],
      ["bin"],
    ].map((parts) => install(root, ...parts))
    const env = { Path: ["", join(root, "bin")].join(delimiter) }
    expect(find(undefined, env)).toBe(onPath)
    expect(find(undefined, Object.assign(env, { ProgramFiles: join(root, "files") }))).toBe(shared)
    expect(find(undefined, Object.assign(env, { LOCALAPPDATA: join(root, "local") }))).toBe(local)
    expect(find(undefined, Object.assign(env, { VIMINA_EXE: `"${variable}"` }))).toBe(variable)
    expect(find("Vimina.exe", env)).toBe(variable)
    expect(find(` ${configured} `, env)).toBe(configured)
  })

  it("never takes a path that depends on the working directory", () => {
    const root = scratchFolder()
    const nearby = relative(process.cwd(), install(root, "Vimina"))
    // On Windows there is no relative path to another drive.
    const path = nearby.includes(":") ? join("tools", "Vimina.exe") : nearby
    expect(find(path, {})).toContain("relative path")
    expect(find(undefined, { PATH: join(path, ".."), ProgramFiles: join(path, "..", "..") })).toContain(
      "neither in the usual install folders",
    )
    expect(find(join(root, "gone.exe"), {})).toMatch(/vimina.exePath names .* not a file.*engine: builtin/)
  })

  it("picks the engine from exePath, the variable and the host", async () => {
    const engineOf = async (options, input) => (await onProcess(options).call("info", input)).engine
    expect(await engineOf({ vimina: { exePath: "" } })).toBe("builtin")
    expect(await engineOf({ vimina: { exePath: "" }, env: { VIMINA_EXE: process.execPath } })).toBe("process")
    expect(await engineOf({ vimina: { engine: "builtin" } })).toBe("builtin")
    expect(await engineOf({ hosts: { office: new FakeMachine() } }, { host: "office" })).toBe("builtin")
    const { failure } = onProcess({ vimina: { engine: "process" }, hosts: { office: new FakeMachine() } })
    expect((await failure("scan", { host: "office" })).message).toContain("only the machine that it runs on")
  })
})

describe("starting it", () => {
  it("starts once, on first use, with a token and without the harness's keys", async () => {
    const { call, seen, pids } = onProcess({
      env: { DEEPSEEK_API_KEY: "sk-1", SSH_PASSWORD: "p", VIMINA_API_PORT: "6000" },
    })
    await call("vmaStatus")
    expect(pids()).toEqual([])
    const [info] = await Promise.all([call("info"), call("getWindows"), call("getMousePos")])
    expect(info).toMatchObject({ engine: "process", version: "9.9", apiPort: 51401, auth: true })
    const [env, ...others] = seen("started")
    expect([others, env.DEEPSEEK_API_KEY, env.SSH_PASSWORD, env.VIMINA_API_PORT]).toEqual([
      [],
      undefined,
      undefined,
      "6000",
    ])
    expect(env.VIMINA_API_TOKEN.length).toBeGreaterThan(30)
  })

  it("ends a build that never answers, explains, and does not start it again", async () => {
    const spawn = spyOnSpawn()
    const { call, failure } = onProcess({ world: { start: "silent" }, vimina: { startTimeoutMs: 400 } })
    expect(await failure("scan")).toMatchObject({ _tag: "ViminaCannotServe", reason: "silent" })
    const info = await call("info")
    expect(info.text).toMatch(/No public Vimina build has serve[^]*Chromium/)
    expect(spawn.mock.results.map(({ value }) => isAlive(value.pid))).toEqual([false])
  })

  it("explains a build that quits at once", async () => {
    const { failure, asked } = onProcess({ world: { start: "exit" } })
    expect((await failure("runVma", { script: "log a" })).message).toContain("already running")
    expect(asked).toEqual([])
  })

  it("gives EPERM from a sandbox its own message", async () => {
    spyOnSpawn().mockImplementation(() => {
      throw Object.assign(new Error("spawn EPERM"), { code: "EPERM" })
    })
    expect((await onProcess().failure("scan")).message).toMatch(/EPERM.*sandbox/)
  })

  it("reports a file that is no program", async () => {
    const exePath = join(scratchFolder(), "Vimina.exe")
    writeFileSync(exePath, "")
    expect((await onProcess({ vimina: { exePath } }).failure("scan"))._tag).toBe("ViminaStartRefused")
  })
})

function spyOnSpawn() {
  const spawn = vi.spyOn(childProcess, "spawn")
  syncBuiltinESMExports()
  onTestFinished(() => {
    spawn.mockRestore()
    syncBuiltinESMExports()
  })
  return spawn
}

describe("a child that misbehaves", () => {
  it("is understood through BOMs, CRLF, noise and split characters, and is written to in ASCII", async () => {
    const { call, seen } = onProcess({ world: { messy: true } })
    expect((await call("scan")).controls.map(({ name }) => name)).toEqual(["Name", "提交"])
    await call("input", { text: "你好😀" })
    expect(seen("typed")).toEqual(["你好😀"])
    expect(seen("line").join("")).toMatch(/^[ -~]+$/)
  })

  it("fails on each way of saying no, and on a reply of the wrong shape", async () => {
    const { failure, arrange } = onProcess()
    const refusals = [
      { ok: false, error: "不行" },
      { ok: true, result: { success: false, message: "不行" } },
      { ok: true, result: { error: "不行" } },
    ]
    for (const reply of refusals) {
      arrange({ faults: { clickAt: { reply }, runVma: { reply } } })
      expect((await failure("clickAt", { x: 1, y: 1 })).message).toContain("不行")
      expect((await failure("scroll", { delta: 1 })).message).toContain("不行")
      expect((await failure("runVma", { script: "log a" })).message).toContain("不行")
    }
    arrange({ faults: { scan: { reply: { ok: true, result: { controls: 5 } } } } })
    expect((await failure("scan")).message).toContain("unexpected reply")
  })

  it("is restarted after a crash, with its keys released and its half line forgotten", async () => {
    const { call, failure, held, pids } = onProcess({ world: { faults: { getWindows: "crash" } } })
    await call("keyDown", { keys: "Ctrl" })
    await call("mouseDown", { x: 5, y: 5, button: "right" })
    expect((await failure("getWindows")).message).toMatch(/exited with code 3 during getWindows.*boom/)
    await eventually(() => expect(held()).toEqual([]))
    expect([(await call("scan")).total, pids().length]).toEqual([2, 2])
  })

  it("is ended when late, and a call that waited behind it gets its full time", async () => {
    const { call, failure, pids, seen, run } = onProcess({
      world: { faults: { drag: "hang" } },
      vimina: { timeoutMs: 1500 },
      clock: TestClock.layer(),
    })
    const late = failure("drag", { x1: 1, y1: 1, x2: 2, y2: 2 })
    await eventually(() => expect(seen("method")).toContain("drag"))
    const waiting = call("getWindows")
    await run(TestClock.adjust(1500))
    expect((await late).code).toBe("VIMINA_TIMEOUT")
    expect([(await waiting).windows.length, isAlive(pids()[0])]).toEqual([1, false])
  })

  it("is ended on cancel, so that the action cannot happen later", async () => {
    const { call, seen, pids } = onProcess({ world: { faults: { clickAt: { delayMs: 600_000 } } } })
    const abort = new AbortController()
    const click = call("clickAt", { x: 120, y: 160 }, abort.signal).catch(() => "cancelled")
    await eventually(() => expect(seen("method")).toContain("clickAt"))
    abort.abort()
    expect([await click, isAlive(pids()[0]), seen("clicked")]).toEqual(["cancelled", false, []])
  })

  it("is ended when it writes an endless line", async () => {
    expect((await onProcess({ world: { faults: { scan: "flood" } } }).failure("scan")).message).toContain(
      "writing a line of over",
    )
  })

  it("cannot crash the host by closing its input", async () => {
    const { call, failure } = onProcess({
      world: { faults: { getWindows: "closeInput" } },
      vimina: { timeoutMs: 20_000 },
    })
    await call("getWindows")
    expect((await failure("scan"))._tag).toBe("ViminaLost")
    expect((await call("scan")).total).toBe(2)
  })

  it("is gone after unload though it ignores exit, and so is one inside a script", async () => {
    const stubborn = onProcess({ world: { ignoresExit: true } })
    await stubborn.call("info")
    await stubborn.unload()
    const busy = onProcess()
    await busy.call("runVma", { script: 'keyDown("A")\nsleep(600000)', background: true })
    await eventually(() => expect(busy.held()).toEqual(["A"]))
    await busy.unload()
    expect([...stubborn.pids(), ...busy.pids()].filter(isAlive)).toEqual([])
    expect(busy.held()).toEqual([])
  })
})

describe("what Vimina itself does not check", () => {
  it("gives a repeated label to one control only, and clicks the right one", async () => {
    const controls = [wireControl("AS", "Button", "Keep", 0), wireControl("AS", "Button", "Delete", 1)]
    const { call, seen } = onProcess({ world: { windows: [{ title: "Many", controls }] } })
    const labels = (await call("scan")).controls.map(({ label }) => label)
    expect(new Set(labels).size).toBe(2)
    for (const label of labels) await call("clickLabel", { label })
    expect(seen("clicked")).toEqual(["Keep", "Delete"])
  })

  it("clicks this conversation's control after another conversation has scanned", async () => {
    const other = { title: "Other", controls: [wireControl("DK", "Button", "Format disk", 0)] }
    const { call, as, seen } = onProcess({ world: { windows: [wireForm(), other] } })
    await call("scan")
    await as("second").call("scan", { title: "Other" })
    await call("clickLabel", { label: "DK" })
    expect(seen("clicked")).toEqual(["提交"])
  })

  it("types nothing when the window does not come to the front", async () => {
    const { failure, seen } = onProcess({
      world: { windows: [wireForm(), { title: "Chat", controls: [] }], stuckInFront: "Chat" },
    })
    expect((await failure("input", { text: "secret", window: "Order" }))._tag).toBe("InputBlocked")
    expect(seen("typed")).toEqual([])
  })

  it("refuses a backend click on Chromium, and asks though a rule would match", async () => {
    const windows = [wireForm(), { title: "News", className: "Chrome_WidgetWin_1", controls: [] }]
    const { call, failure, asked } = onProcess({ world: { windows }, config: { autoApproveWindows: ["."] } })
    expect((await failure("clickAt", { x: 1, y: 1, backend: true, window: "News" })).message).toContain("Chromium")
    await call("clickAt", { x: 1, y: 1, backend: true, window: "Order" })
    expect(asked).toHaveLength(1)
  })

  it("says that a running script cannot be paused, and refuses other calls at once", async () => {
    const { call, failure, asked } = onProcess()
    await call("runVma", { script: "sleep(600000)", background: true })
    expect(asked[0].act).toContain("cannot pause")
    await eventually(async () =>
      expect((await call("vmaStatus")).text).toMatch(/is running[^]*cannot pause a script, and tells its line/),
    )
    expect((await failure("vmaPause")).message).toContain("the script goes on")
    expect([(await call("vmaResume")).state, (await failure("scan"))._tag]).toEqual(["running", "ScriptRunning"])
  })

  it("hides text for a window that shows any sign of a password field", async () => {
    const windowWith = (title, control) => ({ title, controls: [{ ...wireControl("DJ", "Text", "", 0), ...control }] })
    const windows = [
      windowWith("Flagged", { isPassword: true }),
      windowWith("English", { name: "Password:" }),
      windowWith("登录", { name: "密码" }),
    ]
    const { call, asked, records, seen } = onProcess({ world: { windows } })
    for (const { title } of windows) await call("input", { text: "hunter2", window: title })
    await call("key", { keys: "§" })
    expect([seen("typed"), asked[0].detail]).toEqual([Array(3).fill("hunter2"), expect.stringContaining("•••••••")])
    expect(JSON.stringify([asked, records])).not.toMatch(/hunter2|§/)
  })

  it("asks the helper on the same machine which field has the focus, and works on when that cannot start", async () => {
    const local = new FakeMachine()
    const window = local.open({
      title: "Order form",
      controls: [
        { controlType: "Edit", name: "Name" },
        { controlType: "Edit", name: "Key", password: true },
      ],
    })
    const { call, asked, failNext } = onProcess({ hosts: { local } })
    for (const control of window.controls) {
      window.focus = control
      await call("input", { text: "ab" })
    }
    failNext(new NobodyLoggedOn({ host: "local" }))
    await call("input", { text: "cd" })
    expect(asked.map(({ detail }) => detail)).toEqual(["ab", expect.stringContaining('"••"'), "cd"])
  })

  it("takes the handle that getWindows gave, unless Vimina would pick another window for its title", async () => {
    const { call, failure } = onProcess({
      world: { windows: [wireForm(), { title: "Chat", controls: [] }, { title: "Order", controls: [] }] },
    })
    await call("activate", { title: "hwnd:101" })
    expect([(await call("scan")).windowTitle, (await call("scan", { title: "hwnd:100" })).windowTitle]).toEqual([
      "Chat",
      "Order form",
    ])
    expect([
      (await failure("scan", { title: "hwnd:102" }))._tag,
      (await failure("activate", { title: "hwnd:7" }))._tag,
    ]).toEqual(["Unsupported", "NotFound"])
  })

  it("clicks no label of a window that stays covered", async () => {
    const { call, failure, seen } = onProcess({
      world: { windows: [wireForm(), { title: "Chat", controls: [] }], stuckInFront: "Chat" },
    })
    await call("scan", { title: "Order" })
    expect([(await failure("clickLabel", { label: "提交" }))._tag, seen("clicked")]).toEqual(["InputBlocked", []])
  })

  it("gets no script that does not parse, or whose screenshot could leave our folder", async () => {
    const { failure, seen, asked } = onProcess()
    const refused = [
      "clik(1, 2)",
      "screenshot C:\\a.png",
      'screenshot("../a.png")',
      "screenshot(name)",
      "screenshot name",
      "screenshot nul.png",
      "screenshot a.png // ../b",
      "screenshot ../a.png\nfunction screenshot(name)\nend",
    ]
    for (const line of refused)
      expect(await failure("runVma", { script: `log a\n${line}` }), line).toMatchObject({
        _tag: "ScriptSyntaxError",
        line: 2,
      })
    expect([asked, seen("method")]).toEqual([[], []])
    const script = 'screenshot\nscreenshot()\nscreenshot 封面.png 0 0 4 3\nscreenshot("a.png", -1, 0, 4, 3)'
    await failure("runVma", { script })
    expect(seen("params").at(-1)).toEqual({ script })
  })

  it("bounds and redacts a scan", async () => {
    const controls = Array.from({ length: 30 }, (_, row) =>
      wireControl(`L${row}`, "Edit", `token=abc${row} ${"x".repeat(5000)}`, row),
    )
    const { call } = onProcess({ world: { windows: [{ title: "Big", controls }] }, config: { maxElements: 20 } })
    const [first, rest] = [await call("scan"), await call("scan", { offset: 20 })]
    expect([first.total, first.nextOffset, rest.total, rest.nextOffset]).toEqual([20, 20, 10, undefined])
    expect(first.controls[0].name).toMatch(/^token=\[redacted\] x{182}…$/)
  })

  it("leaves no screenshot behind, and neither reads nor removes a file that Vimina names", async () => {
    const { call, failure, arrange, folder } = onProcess()
    await call("screenshot")
    expect(readdirSync(folder).filter((name) => name.endsWith(".png"))).toEqual([])
    const path = join(scratchFolder(), "diary.png")
    writeFileSync(path, "mine")
    arrange({ faults: { screenshot: { reply: { ok: true, result: { path } } } } })
    expect([(await failure("screenshot"))._tag, existsSync(path)]).toEqual(["ViminaFailed", true])
  })
})
