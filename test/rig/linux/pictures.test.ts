// Tk offers no tree on Linux, so it is worked by the text of its picture.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { runCli, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"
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

/** Shift+Home only moves the caret, as in Athena. The second field has no Ctrl+K either. The third holds what is not read, and the last has a caret that is dark for a while after End. */
const NO_SELECTING = `
import sys, tkinter as tk
root = tk.Tk()
root.title(sys.argv[1])
root.option_add("*Font", ("DejaVu Sans", -15))
root.bind_class("Entry", "<<SelectLineStart>>", lambda event: event.widget.icursor(0))
fields = [tk.Entry(root, insertofftime=0) for _ in range(4)]
for row, (label, field) in enumerate(zip(["Name", "Place", "Folder", "Street"], fields)):
    tk.Label(root, text=label).grid(row=row, column=0, padx=20, pady=12)
    field.grid(row=row, column=1, padx=20)
    field.insert(0, "." if label == "Folder" else "old text")
def blink(_):
    fields[3].config(insertwidth=0)
    root.after(600, lambda: fields[3].config(insertwidth=2))
fields[3].bind("<End>", blink)
fields[1].bind("<Control-k>", lambda _: "break")
tk.Button(root, text="Save", command=lambda: open(sys.argv[1], "w").write(",".join(f.get() for f in fields))).grid()
root.mainloop()
`

it("replaces the text of a field that selects nothing by key, or types nothing", async () => {
  const [client, file] = [connect(), uniqueName("txt")]
  writeInHome(file, "")
  await start(client, "python3", [writeInHome(uniqueName("py"), NO_SELECTING), file], file, "Save")

  await client.act("type", { element: "Name", text: "Ann" })
  await client.act("type", { element: "Folder", text: "docs" })
  await client.act("type", { element: "Street", text: "Elm" })
  expect((await client.refused("type", { element: "Place", text: "Rome" })).message).toContain("nothing was typed")
  await client.call("screen_read", { window: file })
  await client.act("click", { element: "Save" })
  await expect.poll(() => fileInHome(file).toString()).toBe("Ann,old text,docs,Elm")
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

/** Tk's own menu, one as Java draws it, inside the window, and one as Motif's, in a window that has no type. */
const MENUS = `
import sys, time, tkinter as tk
root = tk.Tk()
root.title("Menus " + sys.argv[1])
root.geometry("420x200")
root.option_add("*Font", ("DejaVu Sans", -15))
def note(word):
    open(sys.argv[1], "a").write(word + " ")
bar = tk.Menu(root)
menu = tk.Menu(bar, tearoff=False)
menu.add_command(label="Publish...", command=lambda: note("publish"))
bar.add_cascade(label="Records", menu=menu)
root.config(menu=bar)
def show(popup, word, grabber):
    tk.Button(popup, text=word, command=lambda: (note(word), grabber.grab_release(), popup.destroy())).pack()
    root.bind("<Escape>", lambda _: (note("esc"), grabber.grab_release(), popup.destroy()))
    popup.wait_visibility()
    grabber.grab_set_global()
def inside():
    popup = tk.Frame(root)
    popup.place(x=200, y=100)
    show(popup, "Rename", root)
def untyped():
    popup = tk.Toplevel(root)
    popup.overrideredirect(True)
    popup.geometry(f"+{root.winfo_rootx() + 200}+{root.winfo_rooty() + 190}")
    show(popup, "Archive", popup)
def like_fox():
    popup, entered = tk.Toplevel(root), []
    popup.overrideredirect(True)
    popup.geometry(f"+{root.winfo_rootx() + 200}+{root.winfo_rooty() + 190}")
    entry = tk.Label(popup, text="Export", padx=20, pady=8)
    entry.pack()
    entry.bind("<Enter>", lambda event: (entered.append(event.time), time.sleep(0.04), popup.grab_release()))
    entry.bind("<ButtonRelease>", lambda event: (note("export" if event.time - entered[0] >= 35 else "early"), popup.destroy()))
    popup.wait_visibility()
    popup.grab_set_global()
def ask():
    dialog = tk.Toplevel(root)
    dialog.title("Sure " + sys.argv[1])
    dialog.transient(root)
    dialog.geometry(f"220x90+{root.winfo_rootx() + 180}+{root.winfo_rooty() - 10}")
    name = tk.Entry(dialog, insertofftime=0)
    name.pack()
    name.focus_set()
    def accept():
        if name.get(): tk.Label(root, text="Added " + name.get()).place(x=200, y=45)
        dialog.destroy()
    tk.Button(dialog, text="Accept", command=accept).pack()
tk.Button(root, text="Slow", command=like_fox).place(x=20, y=140)
tk.Button(root, text="Question", command=ask).place(x=300, y=140)
tk.Button(root, text="Inside", command=inside).place(x=20, y=20)
tk.Button(root, text="Outside", command=untyped).place(x=20, y=80)
tk.Label(root, text="Ann, Lee").place(x=200, y=20)
root.mainloop()
`

const withMenus = async () => {
  const [client, file] = [connect(), uniqueName("txt")]
  writeInHome(file, "")
  await start(client, "python3", [writeInHome(uniqueName("py"), MENUS), file], file, "Outside")
  await client.call("recorded_script", { clear: true })
  return { ...client, title: file, notes: () => fileInHome(file).toString() }
}

it("lists the entries of a menu that has no tree, and replays a click on one", async () => {
  const { act, call, notes } = await withMenus()
  expect((await act("click", { element: "Records" })).shown).toMatch(/\+ +e\d+ Text "Publish/)
  await act("click", { element: "Publish" })
  const home = scratchFolder()
  writeConfig(home, linuxInfo().config)
  // The label has a space and a comma, which a picture does not tell from none and a full stop.
  const checks = 'expectText("Ann.Lee")\nexpectText("Ann, Lea", timeout=0)'
  writeFileSync(join(home, "job.vma"), (await call("recorded_script")).script + checks)
  const { stderr, stdout } = await runCli(home, ["vma", join(home, "job.vma"), "--yes"])
  expect(stderr + stdout).toContain('The text "Ann, Lea" did not appear')
  await expect.poll(notes).toBe("publish publish ")
})

it("clicks in a menu that has no type or no window of its own, and closes one with Esc", async () => {
  const { act, notes } = await withMenus()
  for (const element of ["Outside", "Archive", "Inside", "Rename", "Inside"]) await act("click", { element })
  await act("key", { keys: "Esc" })
  await expect.poll(notes).toBe("Archive Rename esc ")
})

it("clicks in a menu that must first see the pointer, and then lets go of its grab, as FOX's does", async () => {
  const { act, notes } = await withMenus()
  for (const element of ["Slow", "Export", "Slow"]) await act("click", { element })
  await act("move", { element: "Export" })
  await act("click", { element: "Export" })
  await expect.poll(notes).toBe("export export ")
})

it("takes no text that a dialog had covered for the app's answer, however long the dialog was open", async () => {
  const { act, call, title } = await withMenus()
  await act("click", { element: "Question" })
  expect((await call("screen_read", { window: `Menus ${title}` })).shown).not.toContain("Lee")
  for (let read = 0; read < 8; read++) await call("screen_read", { window: `Sure ${title}` })
  expect((await act("click", { element: "Accept" })).shown).toContain("Lee")
  expect((await call("recorded_script")).script).toMatch(/expectClosed\(\)\n$/)

  await call("screen_read", { window: `Menus ${title}` })
  await act("click", { element: "Question" })
  await call("screen_read", { window: `Sure ${title}` })
  await act("type", { element: "Edit *", text: "Walnut" })
  await act("click", { element: "Accept" })
  expect((await call("recorded_script")).script).toMatch(/expectText\("Added " \+ \w+, fresh=true\)\n$/)
})
