// Whole jobs in IDLE, whose toolkit draws its own controls and menus, judged by the files that it saves.
import { expect, it, onTestFinished } from "vitest"
import { launchIdle, pythonFolder, spawnWindows } from "../support/index.ts"
import { eventually, fileInProfile, menu, press, startModel, type, until, untilWindow } from "./model.ts"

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
  await act("click", { element: [...opened.matchAll(/(e\d+)[^,\n@]*@/g)].at(-1)[1] })
  await eventually(() => fileInProfile("picked.txt").toString()).toBe("warning")
})
