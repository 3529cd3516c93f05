// Whole jobs in IDLE, whose toolkit draws its own controls and menus, judged by the files that it saves.
import { expect, it, onTestFinished } from "vitest"
import { launchIdle, pythonFolder, spawnWindows } from "../support/index.ts"
import { eventually, fileInProfile, menu, pick, press, startModel, type, until, untilWindow } from "./model.ts"

const openIdle = async (text = "") => {
  const idle = await launchIdle({ text })
  onTestFinished(idle.close)
  const model = await startModel()
  await model.waitForWindow(idle.title)
  await model.call("wait_for", { window: idle.title, element: "Options" })
  return { ...model, idle }
}

it("types a program into IDLE, in any script, and saves it with Ctrl+S", async () => {
  const { idle, act, steps } = await openIdle()
  // As Unicode key events, "r" would be F3 to Tk, and open the Find dialog.
  expect(await act("type", { text: 'def größe():\nreturn "你好 😀 rstuvw"\n' })).not.toContain("It opened")
  await steps(type("x = 12"), press("Left"), press("Delete"), press("Ctrl+S"))
  await eventually(() => idle.saved().replaceAll("\r", "")).toBe('def größe():\n    return "你好 😀 rstuvw"\nx = 1\n')
})

it("comments out a program and saves a copy through IDLE's menus, by their names and in the background", async () => {
  const { idle, act, steps, refusal, questions } = await openIdle("print(1)\nprint(2)\n")
  expect(await refusal("click", { element: "Select All" })).toContain('click each of "Edit" > "Select All"')
  expect(await act("click", { element: "File" })).toMatch(/"Open\.\.\." ="Ctrl\+O"[^]*"Save" ="Ctrl\+S"/)
  await steps(menu("Edit", "Select All"), menu("Format", "Comment Out Region"))
  await steps(menu("File", "Save As"), until({ name: "File name" }))
  await steps(
    type(`copy_${idle.title}`, "File name"),
    { kind: "click", element: 'Button "Save"' },
    untilWindow("copy_"),
  )

  await eventually(() => fileInProfile(`copy_${idle.title}`).toString()).toMatch(/^##print\(1\)\r?\n##print\(2\)/)
  expect(idle.saved()).toBe("print(1)\nprint(2)\n")
  expect(questions.join()).not.toContain("real")
})

it("changes IDLE's settings by their words alone", async () => {
  const { idle, act, call, steps } = await openIdle()
  await steps(menu("Options", "Configure IDLE"), untilWindow("Settings"))
  await call("wait_for", { window: "Settings", element: "Extensions" })
  const page = await steps(pick("Windows"), until({ name: "Max Width" }))
  const width = Number(/Max Width" ="(\d+)"/.exec(page)[1])
  await steps(pick("Open Edit Window"), pick("Cursor blink"), type(`${width + 8}`, "Format Paragraph Max Width"))
  await act("click", { element: "OK" })

  await eventually(() => idle.settings("extensions")).toContain("max-width = 80")
  expect(idle.settings()).toMatch(/editor-on-startup = 1[^]*cursor-blink = False/)
})

it("runs a program from IDLE, and answers the question that it asks in the shell", async () => {
  const { act, call, steps } = await openIdle(
    'answer = input(f"Repeat {6 * 7919} please ")\nwith open("answer.txt", "w") as file: file.write(answer)\n',
  )
  await steps(menu("Run", "Run Module"), untilWindow("IDLE Shell"))
  const asked = await call("wait_for", { window: "IDLE Shell", element: "please" })
  await act("type", { text: `${/Repeat (\d+)/.exec(asked)[1]}\n` })
  await eventually(() => fileInProfile("answer.txt").toString()).toBe("47514")
})

it("opens a menu of pictures on the screen, since its entries have no names to list", async () => {
  const script = `import tkinter as tk
root = tk.Tk(); root.title("Pictures"); bar = tk.Menu(root); icons = tk.Menu(bar, tearoff=0)
for name in ("info", "warning"): icons.add_command(bitmap=name, command=lambda name=name: open("picked.txt", "w").write(name))
bar.add_cascade(label="Icons", menu=icons); root.config(menu=bar); root.mainloop()`
  onTestFinished(spawnWindows([`${await pythonFolder()}\\pythonw.exe`, "-c", script], { stdio: "ignore" }).stop)
  const { call, act, waitForWindow, questions } = await startModel()
  await waitForWindow("Pictures")
  await call("wait_for", { window: "Pictures", element: "Icons" })
  const opened = await act("click", { element: "Icons" })
  expect(questions.at(-1)).toContain("real")
  await act("click", { element: [...opened.matchAll(/(e\d+)[^,\n@]*#\d+ @/g)].at(-1)[1] })
  await eventually(() => fileInProfile("picked.txt").toString()).toBe("warning")
})

it("fills in a form of Tk's classic widgets, which have the classes of Windows' own", async () => {
  const form = `
import tkinter as tk
root = tk.Tk(); root.title("Classic"); name, gift = tk.StringVar(), tk.IntVar()
entry = tk.Entry(textvariable=name); entry.pack(pady=8); entry.focus()
tk.Checkbutton(text="Gift", variable=gift).pack(pady=8)
tk.Button(text="Save", command=lambda: open("classic.txt", "w").write(f"{name.get()} {gift.get()}")).pack(padx=90, pady=8)
root.mainloop()`
  onTestFinished(spawnWindows([`${await pythonFolder()}\\pythonw.exe`, "-c", form], { stdio: "ignore" }).stop)
  const { call, steps, waitForWindow } = await startModel()
  await waitForWindow("Classic")
  await call("wait_for", { window: "Classic", element: "Save" })
  await steps(pick("Gift"), type("Ann LEE"), pick("Save"))
  await eventually(() => fileInProfile("classic.txt").toString()).toBe("Ann LEE 1")
})
