import { expect, it } from "vitest"
import { connect, fileInHome, writeInHome } from "./support.ts"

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
