import { spawnSync } from "node:child_process"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { Layer } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, it } from "vitest"
import { NobodyLoggedOn } from "../../src/domain/desktop/connectionErrors.ts"
import { usageGuide } from "../../src/domain/vimina/guide.ts"
import { fakeVimina } from "../../src/layers/fake/FakeVimina.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { clientOf, eventually, form, onFake } from "./support/harness.ts"
import { interpret } from "./support/vma.ts"

const lines = (...parts) => ({ script: parts.join("\n") })

/** Time passes only by `pass`, however slow the machine is. */
const onStoppedClock = (config = {}) => {
  const { layer, ...desktop } = fakeVimina({ windows: [form()] })
  const client = clientOf(Layer.provideMerge(layer, TestClock.layer()), coreServices({ config }))
  return { ...desktop, ...client, pass: (time) => client.run(TestClock.adjust(time)) }
}

describe("a script's actions", () => {
  it("fill in a form by label and by name", async () => {
    const { call, machine } = onFake()
    const { log } = await call(
      "runVma",
      lines(
        'scanWindow("order")',
        "click DJ",
        "input 你好",
        "clickLabel(提交)",
        "loop 2",
        'clickLabel("Subscribe")',
        "end",
        'log(labelCount + " " + labels[1] + " " + getControlByTag("DL").name)',
        "show",
      ),
    )
    expect(machine.received.map(({ kind, control }) => `${kind} ${control.name}`)).toEqual([
      "click Name",
      "type Name",
      "click 提交",
      "click Subscribe",
      "click Subscribe",
    ])
    expect([machine.control("Name").value, log[0], log[3]]).toEqual([
      "你好",
      "3 DJ 提交",
      'DL Button "提交" at 110,182',
    ])
  })

  it("take the labels that the conversation has seen, also after a scan of their own", async () => {
    const { call, machine } = onFake({ windows: [form(), { ...form(), title: "Other" }] })
    await call("scan", { title: "Other" })
    const { label } = (await call("scan", { title: "Order" })).controls.at(-1)
    await call("runVma", lines(`clickLabel ${label}`, 'scan("Order")', `clickLabel ${label}`))
    expect(machine.received.map(({ control }) => control)).toEqual(
      Array(2).fill(machine.window("Order form").controls.at(-1)),
    )
  })

  it("warn when a scan is incomplete", async () => {
    const { call } = onFake({
      windows: [{ title: "Big", controls: Array.from({ length: 2001 }, () => ({ controlType: "Button" })) }],
    })
    expect((await call("runVma", lines("scan"))).warnings).toEqual([
      "The scan ended after 2000 elements; the window has more.",
    ])
  })

  it("cost one request each, between taking the turn and giving it up", async () => {
    const { call, requests } = onStoppedClock({ requireApproval: false })
    await call("scan")
    requests.length = 0
    await call(
      "runVma",
      lines(
        "click(150, 150)",
        "moveTo(1, 2)",
        "drag(1, 2, 3, 4)",
        "scroll(2)",
        'input("a")',
        'key("Enter")',
        "keydown Shift",
        "keyup Shift",
        "activate Order",
        "clicklabel DL",
      ),
    )
    expect(requests.map(({ op }) => op)).toEqual(["turn", ...Array(9).fill("input"), "perform", "turn"])
  })

  it("find, arrange and close windows", async () => {
    const { call, failure, machine } = onFake({ windows: [{ title: "Notes 1" }, { title: "Notes 2" }, form()] })
    const { variables } = await call(
      "runVma",
      lines(
        "activate Notes",
        'front = windowActive("Notes 2")',
        'none = findWindow("Nope")',
        'findWindow("Notes 1")',
        'minimizeWindow("hwnd:" + lastHwnd)',
        "maximizewindow Order",
        'there = windowExists("Order")',
        "count = length(getWindows())",
        "moveTo(7, 8)",
        "getMousePos()",
        "getscreensize size",
      ),
    )
    expect(variables).toMatchObject({
      front: true,
      none: 0,
      there: true,
      count: 3,
      mouseX: 7,
      screenHeight: 1080,
      size: { width: 1920 },
    })
    expect([machine.window("Notes 1").state, machine.window("Order form").state]).toEqual(["minimized", "maximized"])
    expect((await failure("runVma", lines("closewindow Notes"))).message).toContain("More than one match")
    expect((await failure("runVma", lines('closeWindow("")'))).message).toContain("title is empty")
    await call("runVma", lines("restorewindow Order", "closewindow Notes 1"))
    expect(machine.windows.map(({ title, state }) => `${title} ${state}`).toSorted()).toEqual([
      "Notes 2 normal",
      "Order form normal",
    ])
  })

  it("click in the background when told to", async () => {
    const { call, machine } = onFake()
    await call(
      "runVma",
      lines(
        "click(150, 150, useBackend=1)",
        'clickByTitle("Order", 150, 150, useBackend=1)',
        'clickByTitle("Order", 150, 150, rightClick=true)',
      ),
    )
    expect(machine.received.map(({ real, button }) => [real, button])).toEqual([
      [false, "left"],
      [false, "left"],
      [true, "right"],
    ])
  })

  it("keep screenshots in the state folder", async () => {
    const { call, home } = onFake()
    const { variables } = await call("runVma", lines('path = screenshot("../../x.png", 0, 0, 40, 30)'))
    expect([variables.path.startsWith(home), existsSync(variables.path)]).toEqual([true, true])
  })

  it("wait at a message until its box is closed, and close it on stop", async () => {
    const { call, machine } = onFake()
    await call("runVma", { ...lines("msg one", "msg two"), background: true })
    const first = await eventually(() => machine.window("VMA Script"))
    expect((await call("vmaLog")).log).toEqual(["one"])
    machine.close(first)
    await eventually(() => machine.window("VMA Script"))
    expect([(await call("vmaStop")).log, machine.windows.length]).toEqual([["one", "two"], 1])
  })

  it("do not begin when a later line does not parse", async () => {
    const { failure, asked, requests } = onFake()
    expect([(await failure("runVma", lines("click(1, 2)", "", "clik(3, 4)"))).message, asked, requests]).toEqual([
      'Line 3, column 1: Unknown function "clik". Did you mean "click"? Nothing was run.',
      [],
      [],
    ])
  })

  it("are not put to the person when the machine cannot be reached", async () => {
    const { failure, asked, failNext } = onFake()
    failNext(new NobodyLoggedOn({ host: "office" }))
    expect([(await failure("runVma", lines("click(1, 2)")))._tag, asked]).toEqual(["NobodyLoggedOn", []])
  })

  it("begin though the window in front is out of reach, as an administrator's terminal is", async () => {
    const { call, machine } = onFake({ windows: [form(), { title: "Terminal", elevated: true }] })
    await call("runVma", lines("activate Order", "input a"))
    expect(machine.received.map(({ window }) => window.title)).toEqual(["Order form"])
  })

  it("fail at their line, and leave no key down on an error or at the end", async () => {
    const { call, failure, machine } = onFake()
    expect(await failure("runVma", lines("keydown Ctrl", "// then", '  click("left", 5)'))).toMatchObject({
      line: 3,
      column: 3,
    })
    expect(machine.held.size).toBe(0)
    expect([(await call("runVma", lines("keydown Ctrl"))).warnings.length, machine.held.size]).toEqual([1, 0])
  })

  it("leave variables for the conversation's next script, and return a bounded, redacted log", async () => {
    const { call } = onFake()
    await call("runVma", lines("n = 1", "return 5"))
    const report = await call(
      "runVma",
      lines("n = n + 1", "for i = 1 to 5000", 'log("token=abc" + i)', "push big, i", "next", "push big, big"),
    )
    expect([
      report.variables.n,
      report.variables._return === 5,
      report.log.length,
      report.logDropped,
      report.log[0],
    ]).toEqual([2, false, 1000, 4000, "token=[redacted]"])
    expect(report.text.length).toBeLessThan(15_000)
  })
})

describe("control of a running script", () => {
  const atLine = (call, line) => eventually(async () => expect((await call("vmaStatus")).currentLine).toBe(line))

  it("pauses inside sleep, where neither the sleep nor the time limit runs on", async () => {
    const { call, pass, asked } = onStoppedClock({ vimina: { scriptTimeoutMs: 15_000 } })
    await call("runVma", { ...lines("log a", "sleep 10000", "log b", "sleep 10000"), background: true })
    await atLine(call, 2)
    await pass(4000)
    expect(await call("vmaPause")).toMatchObject({
      state: "paused",
      running: true,
      paused: true,
      currentLine: 2,
      totalLines: 4,
    })
    await pass("1 hour")
    await call("vmaResume")
    expect(asked.at(-1).act).toContain("go on from line 2")
    await pass(5999)
    expect((await call("vmaLog")).log).toEqual(["a"])
    await pass(1)
    await atLine(call, 4)
    await pass(5000)
    await eventually(async () => expect((await call("vmaStatus")).error).toMatch(/^Line 4.*scriptTimeoutMs/))
  })

  it("pauses inside waitFor, and acts on the window only after resume", async () => {
    const { call, as, machine, pass } = onStoppedClock()
    await call("runVma", { ...lines('waitFor("Ready", 600)', "click(150, 150)"), background: true })
    await atLine(call, 1)
    await call("vmaPause")
    machine.open({ title: "Ready" })
    expect((await as("first", true).failure("vmaResume"))._tag).toBe("ReadOnlyMode")
    await pass("1 minute")
    expect(machine.received).toEqual([])
    await call("vmaResume")
    await eventually(async () => expect((await pass(100), await call("vmaStatus")).success).toBe(true))
    expect(machine.received).toHaveLength(1)
  })

  it("renews its turn for as long as it runs", async () => {
    const { call, pass, machine } = onStoppedClock()
    await call("runVma", { ...lines("input a", "sleep 600000"), background: true })
    await atLine(call, 2)
    machine.turn = undefined
    await pass(3000)
    await eventually(() => expect(machine.turn).toMatchObject({ conversation: "first" }))
  })

  it("reports a waitFor that runs out", async () => {
    expect((await onFake().failure("runVma", lines('waitFor("Order", 0)', 'waitFor("Never", 0.05)'))).message).toMatch(
      /^Line 2.*No window titled "Never"/,
    )
  })

  it.each(['waitFor("Never", 600)', "while true\nend", "while true\nlog x\nend"])(
    "stops %j, and tells the call that waits for it",
    async (script) => {
      const { call, failure, as } = onFake({ config: { vimina: { maxScriptSteps: 1e9 } } })
      const waiting = failure("runVma", { script })
      await eventually(async () => expect((await call("vmaStatus")).linesExecuted).toBeGreaterThan(0))
      expect((await as("second").failure("runVma", lines("click(1, 1)")))._tag).toBe("ScriptRunning")
      await as("first", true).call("vmaStop")
      expect((await waiting)._tag).toBe("ScriptStopped")
    },
  )

  it("ends a script on cancel and on unload, with its key released", async () => {
    const { call, machine, unload } = onFake()
    const script = lines("keydown Alt", "sleep 600000")
    const abort = new AbortController()
    const cancelled = call("runVma", script, abort.signal).catch(() => {})
    await atLine(call, 2)
    abort.abort()
    await cancelled
    expect([(await call("vmaStatus")).state, machine.held.size]).toEqual(["stopped", 0])
    await call("runVma", { ...script, background: true })
    await eventually(() => expect(machine.held.size).toBe(1))
    await unload()
    expect(machine.held.size).toBe(0)
  })
})

describe("farhand vma", () => {
  const main = fileURLToPath(new URL("../../src/programs/cli/main.ts", import.meta.url))
  const farhand = (content, ...flags) => {
    const home = scratchFolder()
    writeFileSync(join(home, "a.vma"), content)
    const env = { SystemRoot: process.env.SystemRoot, FARHAND_HOME: home }
    return spawnSync(process.execPath, [main, "vma", join(home, "a.vma"), ...flags], { encoding: "utf8", env })
  }

  it("runs a file with a BOM and CRLF, and prints its log", () => {
    expect(farhand('\uFEFFfor i = 1 to 2\r\n\r\n  log("第" + i)\r\nnext\r\n', "--yes")).toMatchObject({
      status: 0,
      stdout: "第1\n第2\n",
    })
  })

  it("names the lines that it would pass over", () => {
    expect(farhand("log a\nend", "--check")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("1 warning"),
      stderr: expect.stringContaining("Line 2"),
    })
  })

  it("reads UTF-16, and refuses a syntax error and a legacy encoding", () => {
    expect(farhand("log a\nif", "--check")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Line 2, column 3"),
    })
    expect(farhand(Buffer.from("\uFEFFlog 好", "utf16le"), "--yes")).toMatchObject({ status: 0, stdout: "好\n" })
    expect(farhand(Buffer.from("log café", "latin1"), "--yes")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("UTF-8"),
    })
  })
})

describe("the examples", () => {
  const pages = ["vma.md", "vimina.md"].map((page) =>
    readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8"),
  )
  const examples = [...pages.join("\n").matchAll(/```vma\n([^]*?)```/g)].map(([, script]) => script)

  it.each(examples.map((script) => [script.split("\n")[0], script]))(
    "of the docs run, and log what their comments say: %s",
    async (_, script) => {
      const order = form()
      order.controls.push(
        { controlType: "Edit", name: "Quantity", value: "" },
        { controlType: "Edit", name: "Discount", value: "0" },
        { controlType: "Button", name: "Calculate" },
        { controlType: "Text", name: "Total for 3: 12.00" },
      )
      const { log, warnings } = await onFake({ windows: [order] }).call("runVma", { script })
      expect([log, warnings]).toEqual([
        [...script.matchAll(/\/\/ logs (.*)/g)].flatMap(([, text]) => text.split(" | ")),
        [],
      ])
    },
  )

  it("of the guide runs", () => {
    expect(interpret(usageGuide.match(/^ {2}.*$/gm).join("\n")).actions).toHaveLength(7)
  })
})

it("hides a secret in a log line, a variable or an error before it shortens them", async () => {
  const token = `ghp_${"Zx9Qw3Er7Ty1Ui5Op2As6Df0Gh4Jk8Lz3Xc7"}`
  const { call, failure } = onFake()
  const report = await call("runVma", { script: `long = "${"a ".repeat(990)}${token}"\nlog(long)` })
  const error = await failure("runVma", { script: `x = "${"a ".repeat(10)}${token}" * 2` })
  expect([report.log[0], report.variables.long, error.message].filter((text) => text.includes("ghp_"))).toEqual([])
  expect(report.log[0]).toMatch(/a \[redacted\]$/)
})

it("lets a loop check its own work, by a field's value and by plain text", async () => {
  const status = { controlType: "Text", name: "Saved 0" }
  let saved = 0
  const controls = [
    { controlType: "Text", name: "Name" },
    { controlType: "Edit", name: "Name", value: "" },
    {
      controlType: "Button",
      name: "Save",
      onClick: ({ machine }) => (machine.control("Saved " + saved).name = `Saved ${++saved}`),
    },
    status,
  ]
  const script = `foreach name in ["Ann", "Bo"]
  scan("Form", all=true)
  clickLabel("Name")
  key("Ctrl+A")
  input(name)
  clickLabel("Save")
  scan("Form", all=true)
  field = getControlByTag("Name")
  shown = getControlList()
  log(field.value + ": " + shown[4].name)
next`
  const { call } = onFake({ windows: [{ title: "Form", controls }] })
  expect((await call("runVma", { script })).log).toEqual(["Ann: Saved 1", "Bo: Saved 2"])
})

it("tells the variables of a script that failed", async () => {
  const { message } = await onFake().failure("runVma", { script: 'row = 7\nclickLabel("ZZ")' })
  expect(message).toMatch(/Its variables:\n<untrusted-content>\n{"row":7}/)
})
