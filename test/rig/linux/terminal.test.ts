import { expect, it } from "vitest"
import { connect, endAfterTest, fileInHome, writeInHome } from "./support.ts"

it("does a job in a VTE terminal by its exact text, without seeing a secret that wraps round its edge", async () => {
  const { launch, act } = connect()
  const [title, number] = [crypto.randomUUID(), Date.now()]
  writeInHome("invoice.txt", `${"x".repeat(70)} ghp_${"aB3dE5".repeat(6)}\n发票 no. ${number}\n`)
  await launch("xfce4-terminal", ["--disable-server", "--title", title], title, { value: "$" })
  const run = (text, value) =>
    act("multi_action", {
      steps: [
        { kind: "type", element: "Terminal *", text },
        { kind: "wait_for", value },
      ],
    })

  const { shown } = await run("cat invoice.txt\n", "no.")
  expect(shown).toContain(`$ cat invoice.txt\n | ${"x".repeat(70)} [redacted]\n | 发票 no. `)
  const filed = await run(`mv -v invoice.txt ${/no\. (\d+)/.exec(shown)[1]}.txt\n`, "renamed")
  expect(filed.shown).not.toContain("发票")
  expect(fileInHome(`${number}.txt`).toString()).toContain("发票")
  expect((await act("read_text", { element: "Terminal *" })).text).toMatch(/\[redacted\]\n发票[^]*renamed/)
})

const ASCII = String.fromCharCode(...Array.from({ length: 94 }, (_, index) => 33 + index))

const openXterm = async (client, ...args) => {
  const title = crypto.randomUUID()
  endAfterTest((await client.call("app_launch", { name: "xterm", args: ["-T", title, ...args] })).processId)
  expect((await client.call("wait_for", { window: title, value: "$" })).met).toBe(true)
  return title
}

it.each([[[]], [["-sb", "-rv", "-b", "7"]], [["-sb", "-rightbar", "-geometry", "47x30"]]])(
  "reads every character of xterm %j exactly, in each style, and hides a secret that wraps",
  async (args) => {
    const client = connect()
    const styles = ["0", "1", "7", "1;31;44", "32"]
    const lines = [...styles.map((style) => `\x1b[${style}m${ASCII}\x1b[0m`), "\x1b[4mIl1O0rn\x1b[0m café"]
    const file = writeInHome("styles.txt", `${lines.join(" .\n")}\n${"x".repeat(70)} ghp_${"aB3dE5".repeat(6)}\n`)
    const window = await openXterm(client, ...args, "-e", "sh", "-c", `cat ${file}; exec sh`)

    const { elements, shown } = await client.call("screen_read", { window })
    expect(elements.map(({ controlType }) => controlType)).toEqual(["Terminal"])
    expect(shown).not.toMatch(/ocr|no elements/)
    expect((await client.act("read_text", { element: "Terminal *" })).text).toBe(
      `${styles.map(() => `${ASCII} .\n`).join("")}Il1O0rn café\n${"x".repeat(70)} [redacted]\n$`,
    )
  },
)

it("reads the boxes that xterm draws itself, without the recogniser", async () => {
  const client = connect()
  const file = writeInHome("boxes.txt", "Pick one\n\x1b(0lwk\nxxx\ntnu\n\x1b[7mmvj\x1b[0m\x1b(B\n")
  const window = await openXterm(client, "-e", "sh", "-c", `cat ${file}; exec sh`)
  const { elements } = await client.call("screen_read", { window })
  expect(elements.map(({ value }) => value)).toEqual(["Pick one\n┌┬┐\n│││\n├┼┤\n└┴┘\n$"])
})

it("marks the cells of xterm that it cannot read", async () => {
  const client = connect()
  const window = await openXterm(
    client,
    "-e",
    "sh",
    "-c",
    "printf 'Ready to go\\n\\033[9mvoid\\033[0m 4711\\n'; exec sh",
  )
  const { elements } = await client.call("screen_read", { window })
  expect(elements.at(-1).value).toBe(`Ready to go\n${"\ufffd".repeat(4)} 4711\n$`)
  expect(elements.map(({ name }) => name).join()).toMatch(/^(?!.*Ready).*4711/)
})

it("does a job in xterm, also behind another window, and keeps a password out of the recording", async () => {
  const client = connect()
  const [number, password] = [`Il1O0-${Date.now()}`, "walnut-kettle"]
  writeInHome("bill.txt", `no. ${number}\n`)
  const window = await openXterm(client, "-geometry", "+100+100", "-e", "sh")
  await openXterm(client, "-geometry", "+120+120", "-e", "sh")
  await client.call("screen_read", { window })

  const { shown } = await client.act("type", { element: "Terminal *", text: "cat bill.txt\n" })
  await client.act("type", { text: `mv -v bill.txt ${/no\. (\S+)/.exec(shown)[1]}.txt\n` })
  expect((await client.call("wait_for", { window, value: "renamed" })).met).toBe(true)
  expect(fileInHome(`${number}.txt`).toString()).toContain(number)

  await client.act("type", { text: `bash -c 'read -sp Password: p; echo; echo $p | tee typed.txt | wc -c'\n` })
  await client.act("type", { text: `${password}\n` })
  expect(fileInHome("typed.txt").toString()).toBe(`${password}\n`)
  expect((await client.call("recorded_script", {})).shown).not.toContain(password)
  expect((await client.refused("type", { element: "Terminal *", text: "a", mode: "replace" })).message).toContain(
    "cannot be replaced",
  )
})
