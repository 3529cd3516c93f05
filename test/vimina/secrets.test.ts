import { describe, expect, it } from "vitest"
import { form, onFake, onFakeProcess } from "./support/harness.ts"

const VALUE = "Vq7!mZ2#kP9x"
const login = (executablePath = "C:\\Apps\\mail.exe") => ({
  title: "Sign in",
  executablePath,
  controls: [
    { controlType: "Edit", name: "User", value: "" },
    { controlType: "Edit", name: "Password", password: true, value: "" },
  ],
})
const withSecret = (secret = {}, { windows = [login()], open = onFake } = {}) =>
  open({
    windows,
    env: { MAIL_LOGIN: VALUE },
    config: {
      requireApproval: false,
      secrets: { mail: { env: "MAIL_LOGIN", hosts: ["default"], programs: ["mail"], ...secret } },
    },
  })
const typing = (field) =>
  `scan("Sign in")\nclickLabel("${field}")\nx = inputSecret("mail")\nscan("Sign in")\nall = getControlList()\nlog(all)`

describe("a named secret", () => {
  it("reaches a password field by a script or a call, asks by its name, and shows nowhere", async () => {
    const { call, machine, asked, records } = withSecret()
    const results = [await call("runVma", { script: typing("Password") }), await call("input", { secret: "mail" })]
    expect(machine.control("Password").value).toBe(VALUE + VALUE)
    expect(asked.map(({ act }) => act.includes('the secret "mail"'))).toEqual([true, true])
    expect(JSON.stringify([results, asked, records])).not.toContain(VALUE)
  })

  it("goes into a plain field only with anyField, and is hidden when read back", async () => {
    const strict = withSecret()
    expect((await strict.failure("runVma", { script: typing("User") })).message).toContain("password field")
    expect((await strict.failure("input", { secret: "mail" })).message).toContain("password field")
    expect(strict.machine.control("User").value).toBe("")

    const { call, machine, asked } = withSecret({ anyField: true, ask: false })
    const results = [await call("runVma", { script: typing("User") }), await call("scan")]
    expect([machine.control("User").value, asked]).toEqual([VALUE, []])
    expect(JSON.stringify(results)).not.toContain(VALUE)
  })

  it("goes to no other program", async () => {
    const { failure, machine } = withSecret({}, { windows: [login("C:\\Apps\\hotmail.exe")] })
    expect((await failure("runVma", { script: typing("Password") })).message).toContain("only for the programs")
    expect((await failure("input", { secret: "mail" })).code).toBe("SECRET_UNAVAILABLE")
    expect(machine.control("Password").value).toBe("")
  })

  it("must be known and written out before any line of the script runs", async () => {
    const { failure, machine, asked } = withSecret()
    const codeOf = async (last) => (await failure("runVma", { script: `n = "mail"\nkey("Tab")\n${last}` })).code
    expect(await codeOf('inputSecret("bank")')).toBe("SECRET_UNAVAILABLE")
    expect([await codeOf("inputSecret(n)"), await codeOf('inputSecret("ma" + "il")')]).toEqual([
      "VMA_SYNTAX",
      "VMA_SYNTAX",
    ])
    expect((await failure("input", { secret: "mail", text: "a" }))._tag).toBe("InvalidInput")
    expect([asked, machine.received]).toEqual([[], []])
  })

  it("is not given to Vimina.exe", async () => {
    const { failure, requests } = withSecret({}, { open: onFakeProcess })
    for (const call of [
      ["input", { secret: "mail" }],
      ["runVma", { script: 'inputSecret("mail")' }],
    ])
      expect((await failure(...call)).message).toContain("vimina.engine: builtin")
    expect(requests).toEqual([])
  })
})

describe("the marker of a hidden secret", () => {
  const before = "port=80\nDB_PASSWORD=Zk8pq2Lw7xT"
  const editor = () => ({
    title: "Editor",
    controls: [
      { controlType: "Document", name: "Text", value: before },
      { controlType: "Edit", name: "Chat", value: "" },
    ],
  })

  it.each([
    ["input", { text: "DB_PASSWORD=[redacted]" }],
    ["runVma", { script: 'input("DB_PASSWORD=[redacted]")' }],
  ])("stands for the secret in the field that has it, and is typed into no other: %s", async (name, input) => {
    const { call, failure, machine, asked } = onFake({ windows: [editor()] })
    await call("scan")
    await call("clickLabel", { label: "Chat" })
    expect((await failure(name, input)).message).toContain("hidden secret")
    await call("clickLabel", { label: "Text" })
    await call("key", { keys: "Ctrl+A" })
    const result = await call(name, input)
    expect([machine.control("Chat").value, machine.control("Text").value]).toEqual(["", "DB_PASSWORD=Zk8pq2Lw7xT"])
    expect(JSON.stringify([result, asked])).not.toContain("Zk8pq")
  })

  it("is not typed by keypress, nor by Vimina.exe", async () => {
    const builtin = onFake()
    await builtin.failure("runVma", { script: "keypress password=[redacted]" })
    const external = onFakeProcess()
    for (const call of [
      ["input", { text: "token=[redacted]" }],
      ["runVma", { script: "input token=[redacted]" }],
    ])
      expect((await external.failure(...call)).code).toBe("SECRET_WOULD_BE_LOST")
    expect([builtin.machine.received, external.machine.received]).toEqual([[], []])
  })
})

it.each([300, 3000, 30_000])("hides the start of a token of %i characters in a scan", async (length) => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url")
  const token = `${part({ alg: "HS256" })}.${part({ sub: "ann", roles: "r".repeat(length) })}.Zk8pq2Lw7xTVq7mZ2kP9xZk8pq2Lw7xT`
  const { call } = onFake({
    windows: [{ ...form(), controls: [{ controlType: "Edit", name: "Session", value: token }] }],
  })
  const results = [await call("scan"), await call("getElement", { name: "Session" })]
  expect(results[0].controls[0].value).toBe("[redacted]")
  expect(JSON.stringify(results)).not.toContain("eyJ")
})

it("shows the whole of a script that mentions a key in its question", async () => {
  const { call, asked } = onFake()
  const script = 'log("-----BEGIN PRIVATE KEY-----")\ninput("Remove-Item C:\\data")'
  await call("runVma", { script })
  expect(asked[0].detail).toBe(script)
})
