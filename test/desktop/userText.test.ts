// What the user wrote is not lost, and their secrets go only where they belong.
import { describe, expect, it } from "vitest"
import { selectionIn } from "../../src/domain/desktop/labels.ts"
import { isFormatted, isInSameUnit } from "../../src/domain/desktop/rules/typing.ts"
import { driveFake, idIn } from "./driver.ts"

const TOKEN = "api_key=k7Qw92LmZx41"
const NOTE = `title=old\n${TOKEN}\nend`

const start = async (options) => {
  const controls = [
    { controlType: "Edit", name: "Name" },
    { controlType: "Edit", name: "Password", password: true },
    { controlType: "Edit", name: "Code", value: "24 characters by the app", accepts: (text) => text.slice(0, 10) },
    { controlType: "Document", name: "Note", value: NOTE },
    { controlType: "Button", name: "Save" },
  ]
  const driver = driveFake([{ title: "Editor", executablePath: "C:\\Apps\\editor.exe", controls }], options)
  const seen = await driver.call("screen_read")
  return { ...driver, seen, basedOn: seen.basedOn, valueOf: (name) => driver.machine.control(name).value }
}

describe("a hidden secret", () => {
  it.each([
    ["type", (text) => ({ text, mode: "replace" })],
    ["type", (text) => ({ text, mode: "replace", hardware: true })],
    ["invoke", (value) => ({ pattern: "setValue", value })],
  ])("survives an edit of another line through %s (%#)", async (tool, writing) => {
    const { call, basedOn, valueOf, asked, records } = await start({ config: { allowHardwareInput: true } })
    const { text } = await call("read_text", { basedOn, name: "Note" })
    const result = await call(tool, { basedOn, name: "Note", ...writing(text.replace("old", "new")) })
    expect([result.confirmed, valueOf("Note")]).toEqual([true, NOTE.replace("old", "new")])
    expect(JSON.stringify([text, result, asked, records])).not.toContain("k7Qw92")
  })

  it("goes into no other field, clipboard, script or argument", async () => {
    const { call, refusal, basedOn, machine } = await start({ config: { enablePowerShellTool: true } })
    const { text } = await call("read_text", { basedOn, name: "Note" })
    for (const [tool, input] of [
      ["type", { basedOn, name: "Name", text }],
      ["clipboard", { action: "set", text }],
      ["powershell", { script: `Set-Content a.env '${text}'` }],
      ["app_launch", { name: "editor", args: [text] }],
    ]) {
      expect((await refusal(tool, input)).code, tool).toBe("SECRET_WOULD_BE_LOST")
    }
    expect([machine.received, machine.clipboard]).toEqual([[], null])
  })

  it("is not copied by an append", async () => {
    const { refusal, basedOn } = await start()
    const appending = { basedOn, name: "Note", text: "\napi_key=[redacted]", mode: "append" }
    expect((await refusal("type", appending)).code).toBe("SECRET_WOULD_BE_LOST")
  })

  it.each([0, 5000])("cannot be spelled out by searches, %i characters into a text", async (offset) => {
    const { call, machine } = await start()
    machine.control("Note").value = `${"word ".repeat(offset / 5)}\n${NOTE}`
    const found = async (search) => (await call("screen_read", { search })).elements.length
    const met = async (value) =>
      (await call("wait_for", { condition: { kind: "element", target: {}, match: { value } }, timeoutMs: 1 })).met
    expect([await found("k7Qw"), await found("api_key="), await met("key=k7"), await met("title=old")]).toEqual([
      0,
      1,
      false,
      true,
    ])
  })

  it("counts in no page of a search, and turns up in none after an action", async () => {
    const { call, machine } = await start()
    const answers = async (search) => {
      for (const name of ["Name", "Code"]) machine.control(name).value = `guess ${search}`
      const pages = []
      for (const offset of [0, 1, 2]) pages.push(await call("screen_read", { search, maxElements: 1, offset }))
      const { basedOn } = await call("screen_read", { search })
      const { changes } = await call("click", { basedOn, element: "Save" })
      return [pages.map(({ elements, nextOffset }) => [elements.length, nextOffset]), changes.added]
    }
    const pages = [
      [1, 1],
      [1, undefined],
      [0, undefined],
    ]
    for (const search of ["k7Qw", "k7Zz"]) expect(await answers(search)).toEqual([pages, []])
  })

  it.each([
    ["k7Qw92LmZx41", "[redacted]"],
    ["Qw92", "[redacted]"],
    ["Zx41\r\nend", "[redacted]\nend"],
    ["old\napi_key=k7", "old\napi_key=[redacted]"],
    ["title", "title"],
    ["beyond the cut", undefined],
  ])("stays hidden in the selection %j", (selection, shown) => expect(selectionIn(NOTE, selection)).toBe(shown))

  it("does not follow a real Tab out of its field", async () => {
    const { refusal, basedOn, machine } = await start({ config: { allowHardwareInput: true } })
    const typing = { basedOn, name: "Note", text: "\t\napi_key=[redacted]", hardware: true }
    expect((await refusal("type", typing)).message).toContain("another field")
    expect(machine.received).toEqual([])
  })

  it("survives an edit of the clipboard", async () => {
    const { call, machine } = await start()
    machine.clipboard = NOTE
    const { text } = await call("clipboard", { action: "get" })
    const result = await call("clipboard", { action: "set", text: `${text}!` })
    expect([machine.clipboard, JSON.stringify(result).includes("k7Qw92")]).toEqual([`${NOTE}!`, false])
  })

  it("is hidden before a long name is cut for an error", async () => {
    const { refusal, basedOn, seen, machine } = await start()
    machine.control("Save").name = `${"x".repeat(100)} ghp_${"a1B2c3".repeat(6)}`
    const { message } = await refusal("click", { basedOn, target: { elementId: idIn(seen, "Save") } })
    expect([message.includes("is now"), message.includes("a1B2")]).toEqual([true, false])
  })
})

it("hides a value that only its label, its row's name or its column marks as a secret", async () => {
  const word = "f8Gh27sLq0PzXw41"
  const table = {
    headers: ["Name", "Type", "Data", "Password"],
    rows: [
      ["SMTP_PASSWORD", "REG_SZ", word, ""],
      ["Port", "REG_SZ", "587", word],
    ],
  }
  const rows = [{ controlType: "ListItem", name: "SMTP_PASSWORD", value: `REG_SZ | ${word}` }]
  const controls = [
    { controlType: "Edit", name: "API key:", automationId: "key", value: word },
    { controlType: "List", name: "Values", table, children: rows },
  ]
  const { call } = driveFake([{ title: "Settings", controls }])
  const seen = await call("screen_read")
  const { basedOn } = seen
  const results = [
    await call("read_text", { basedOn, elementId: idIn(seen, "API key:") }),
    await call("read_text", { basedOn, automationId: "key" }),
    await call("read_table", { basedOn, name: "Values" }),
    await call("screen_read", { search: word.slice(0, 5) }),
  ]
  expect(JSON.stringify([seen, results])).not.toContain(word)
  expect([results[2].cells[1], results[3].elements]).toEqual([["Port", "REG_SZ", "587", "[redacted]"], []])
})

describe("text that changed since it was read", () => {
  it.each([
    ["type", ({ seen }) => ({ elementId: idIn(seen, "Name"), text: "x" })],
    ["type", () => ({ name: "Name", text: "x" })],
    ["type", () => ({ text: "x", mode: "replace" })],
    ["invoke", () => ({ name: "Name", pattern: "setValue", value: "x" })],
  ])("is not replaced by %s (%#)", async (tool, input) => {
    const app = await start()
    app.machine.control("Name").value = "typed by the user"
    app.machine.windows[0].focus = app.machine.control("Name")
    expect((await app.refusal(tool, { basedOn: app.basedOn, ...input(app) })).code).toBe("STALE_TREE")
    expect(app.valueOf("Name")).toBe("typed by the user")
  })

  it("stops a batch before its first step, but not when the batch itself changes it", async () => {
    const { call, basedOn, machine, valueOf } = await start()
    const steps = [
      { kind: "click", name: "Save" },
      { kind: "type", name: "Name", text: "x" },
    ]
    machine.control("Save").onClick = () => (machine.control("Name").value = "by the app")
    expect((await call("multi_action", { basedOn, steps })).ok).toBe(true)
    machine.control("Name").value = "by the user"
    const refused = await call("multi_action", { basedOn, steps, continueOnError: true })
    expect([refused.steps.map(({ code }) => code), valueOf("Name")]).toEqual([
      ["STALE_TREE", "STALE_TREE"],
      "by the user",
    ])
  })

  it("can be added to, and replaced once it has been seen", async () => {
    const { call, basedOn, machine, valueOf } = await start()
    machine.control("Name").value = "Ann"
    await call("type", { basedOn, name: "Name", text: "a", mode: "append" })
    await call("type", { basedOn, name: "Name", text: "Bo" })
    expect(valueOf("Name")).toBe("Bo")
  })

  it("counts, and is reported, beyond the part that is shown", async () => {
    const { call, refusal, machine } = await start()
    machine.control("Note").value = "long ".repeat(1000)
    const { basedOn } = await call("screen_read")
    machine.control("Note").value += "and more"
    expect((await refusal("type", { basedOn, name: "Note", text: "x", mode: "replace" })).code).toBe("STALE_TREE")
    expect((await call("click", { basedOn, target: { name: "Save" } })).shown).toContain(
      "different where it is not shown",
    )
  })
})

it("does not push over a file that changed since it was pulled, however the path is spelled", async () => {
  const { call, refusal, machine } = await start()
  const path = "C:\\Users\\test\\a.env"
  machine.files.set(path, Buffer.from(NOTE))
  const { content } = await call("filesystem_pull", { remotePath: "a.env" })
  for (const title of ["new", "newer"])
    await call("filesystem_push", { remotePath: path, content: content.replace("old", title) })
  machine.files.set(path, Buffer.from(`${NOTE}\nby the user`))
  expect((await refusal("filesystem_push", { remotePath: path, content })).code).toBe("STALE_FILE")
  expect(Buffer.from(machine.files.get(path)).toString()).toContain("by the user")
  await call("filesystem_pull", { remotePath: path })
  await call("filesystem_push", { remotePath: "a.env", content })
  expect(Buffer.from(machine.files.get(path)).toString()).toBe(NOTE)
})

it("says what a field holds and held when a write fails and is not undone", async () => {
  const { refusal, basedOn } = await start({ config: { rollbackEnabled: false } })
  expect((await refusal("type", { basedOn, name: "Code", text: "twenty-one characters" })).message).toContain(
    'It now holds "twenty-one"; before, it held "24 characters by the app"',
  )
})

it.each([
  ["ab1", "AB1", true],
  ["5551234567", "(555) 123-4567", true],
  ["01022027", "01.02.2027", true],
  ["1234", "1,234", true],
  ["99", "$99.00", true],
  ["1.5", "1.50", true],
  ["1.5", "15", false],
  ["1234", "12.34", false],
  ["12", "120", false],
  ["1", "1.000", false],
  ["5", "-5", false],
  ["5", "\u22125", false],
  ["-5", "5", false],
  ["a b", "ab", false],
  ["Ber", "Berlin", false],
  ["", "( )", false],
])("takes typed %j that became %j for formatted: %s", (text, now, expected) =>
  expect(isFormatted(text, now)).toBe(expected),
)

it.each([
  ["7", "5 min", "7 min", true],
  ["2.5", "Width 1.00 cm", "Width 2.50 cm", true],
  ["-3", "6 dB", "-3 dB", true],
  ["3", "-6 dB", "-3 dB", false],
  ["3", "\u22126 dB", "\u22123 dB", false],
  ["700", "5 min", "70 min", false],
  ["7", "5 min", "57 min", false],
  ["7", "5 min", "5 min", false],
  ["2", "500 MB", "2 GB", false],
  ["7 h", "5 min", "7 min", false],
  ["7", "Default", "Default", false],
])("takes %j, typed over %j and shown as %j, for that number in the same unit: %s", (text, before, now, expected) =>
  expect(isInSameUnit(text, before, now)).toBe(expected),
)

describe("a document that has text", () => {
  it("is replaced only when the call says so", async () => {
    const { call, refusal, basedOn, seen, valueOf } = await start()
    for (const target of [{ elementId: idIn(seen, "Note") }, { name: "Note" }]) {
      expect((await refusal("type", { basedOn, ...target, text: "x" })).message).toContain("already has text")
    }
    expect(valueOf("Note")).toBe(NOTE)
    await call("type", { basedOn, name: "Note", text: "", mode: "replace" })
    await call("type", { basedOn, name: "Note", text: "x" })
    expect(valueOf("Note")).toBe("x")
  })

  it("is pointed out when an app starts with it", async () => {
    const { call, machine } = await start()
    machine.apps.set("notepad", ([value]) => ({ title: "Notepad", controls: [{ controlType: "Document", value }] }))
    expect((await call("app_launch", { name: "notepad", args: ["draft"] })).shown).toContain("has text")
    expect((await call("app_launch", { name: "notepad", args: [""] })).shown).not.toContain("has text")
  })
})

describe("a named secret", () => {
  const VALUE = "correct-horse-81"
  const withSecret = (more, config, options) =>
    start({
      env: { LOGIN_WORD: VALUE },
      config: {
        secrets: { login: { env: "LOGIN_WORD", hosts: ["default"], programs: ["^editor\\.exe$"], ...more } },
        ...config,
      },
      ...options,
    })

  it("reaches a password field, alone or in a batch, and no call, question, result or record", async () => {
    const { call, basedOn, valueOf, asked, records } = await withSecret()
    const results = [
      await call("type", { basedOn, name: "Password", secret: "login" }),
      await call("multi_action", {
        basedOn,
        steps: [{ kind: "type", name: "Password", secret: "login", mode: "append" }],
      }),
    ]
    expect(valueOf("Password")).toBe(VALUE + VALUE)
    expect(asked[0].act).toContain('with the secret "login"')
    expect(JSON.stringify([results, asked, records])).not.toContain(VALUE)
  })

  it("goes into no other field unless its config says so, and is hidden there too", async () => {
    const strict = await withSecret()
    const typing = { name: "Name", secret: "login" }
    expect((await strict.refusal("type", { basedOn: strict.basedOn, ...typing })).message).toContain(
      "not a password field",
    )
    expect(strict.machine.received).toEqual([])
    const { call, refusal, basedOn, valueOf } = await withSecret({ anyField: true }, { rollbackEnabled: false })
    const result = await call("type", { basedOn, ...typing })
    const cut = await refusal("type", { basedOn, ...typing, name: "Code" })
    expect(valueOf("Name")).toBe(VALUE)
    expect(JSON.stringify([result, cut.message])).not.toContain("correct-")
  })

  it("is refused by a field that stopped being a password field while the person decided", async () => {
    const app = await withSecret({}, {}, { answer: () => ((app.machine.control("Password").password = false), true) })
    const typing = { basedOn: app.basedOn, elementId: idIn(app.seen, "Password"), secret: "login" }
    expect([(await app.refusal("type", typing)).code, app.machine.received]).toEqual(["UNSUPPORTED", []])
  })

  it("is asked about whatever the allow rules say, and is not for another program", async () => {
    const lenient = { autoApproveWindows: [".*"], requireApproval: false }
    const typing = { name: "Password", secret: "login" }
    const denied = await withSecret({}, lenient, { answer: false })
    expect((await denied.refusal("type", { basedOn: denied.basedOn, ...typing })).code).toBe("APPROVAL_DENIED")
    const other = await withSecret({ programs: ["^bank\\.exe$"] })
    expect((await other.refusal("type", { basedOn: other.basedOn, ...typing })).code).toBe("SECRET_UNAVAILABLE")
  })
})
