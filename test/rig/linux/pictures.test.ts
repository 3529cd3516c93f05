// Tk offers no tree on Linux, so it is worked by the text of its picture.
import { expect, it } from "vitest"
import { connect, endAfterTest, fileInHome, uniqueName, writeInHome } from "./support.ts"

const FORM = `
import sys, tkinter as tk
root = tk.Tk()
root.title(sys.argv[1])
root.option_add("*Font", ("WenQuanYi Micro Hei", -15))
name = tk.Entry(root, insertofftime=0)
name.insert(0, "old")
lamp = tk.Canvas(root, width=60, height=60, background="red")
def save():
    open(sys.argv[1], "w").write(name.get())
    status.config(text="保存成功")
status = tk.Label(root, text="尚未保存")
parts = [tk.Label(root, text="姓名"), name, tk.Button(root, text="提交订单", command=save), status,
    tk.Button(root, text="Paint", command=lambda: lamp.config(background="blue")), lamp,
    tk.Checkbutton(root, text="Fragile")]
for index, part in enumerate(parts):
    part.grid(row=index // 2, column=index % 2, padx=20, pady=12)
root.mainloop()
`

const start = async (client, name, args, window, element) => {
  endAfterTest((await client.call("app_launch", { name, args })).processId)
  expect((await client.call("wait_for", { window, element })).met).toBe(true)
}

it("fills in a Tk form in Chinese, and says what text changed or where the picture did", async () => {
  const client = connect()
  const file = uniqueName("txt")
  await start(client, "python3", [writeInHome(uniqueName("py"), FORM), file], file, "提交订单")

  expect((await client.act("type", { element: "姓名", text: "Ann Lee" })).confirmed).toBe(false)
  const saved = await client.act("click", { element: "提交订单" })
  expect(saved.shown).toMatch(/\+ e\d+ Text "保存成功"[^]*- e\d+ Text "尚未保存"/)
  expect(fileInHome(file).toString()).toBe("Ann Lee")

  const painted = await client.act("click", { element: "Paint" })
  expect(painted.shown).toContain("No text has changed, but the picture has")

  expect((await client.act("click", { element: "Fragile" })).shown).toMatch(/CheckBox "Fragile".*\bchecked/)
})

it("reads an xterm with an outline font from its picture", async () => {
  const client = connect()
  const title = `xterm ${crypto.randomUUID().slice(0, 8)}`
  const args = ["-fa", "DejaVu Sans Mono", "-fs", "11", "-T", title, "-e", "sh", "-c", "echo Ready to start; exec sh"]
  await start(client, "xterm", args, title, "Ready to start")

  await client.act("type", { text: "echo The total is $((4700 + 11))\n" })
  const { met, shown } = await client.call("wait_for", { window: title, element: "total is 4711" })
  expect(met, shown).toBe(true)
})
