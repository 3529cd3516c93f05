// Whole jobs in a console, by its text alone, judged by the files that its programs write.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { profileFolder, pythonFolder } from "../support/index.ts"
import { eventually, fileInProfile, startModel, type } from "./model.ts"

const inProfile = (name, content) => writeFileSync(join(profileFolder, name), content)
const printed = (value) => ({ kind: "wait_for", value })

it("finds a file in cmd.exe, reads a number from it, and files it under that number", async () => {
  const { launch, act, steps, questions } = await startModel()
  const [name, number] = [`${crypto.randomUUID().slice(0, 8)}.invoice`, Date.now()]
  inProfile(name, `Invoice no. ${number}\r\n`)
  await launch("cmd.exe", "cmd.exe")

  const listing = await steps(type("dir /b *.invoice\n", "Terminal *"), printed(name.slice(0, 8)))
  const [, found] = /^ \| (\w+\.invoice)$/m.exec(listing)
  const content = await steps(type(`type ${found}\n`), printed("Invoice no."))
  expect(content).not.toContain("dir /b")
  await act("type", { text: `move ${found} filed-${/Invoice no\. (\d+)/.exec(content)[1]}.txt\n` })

  await eventually(() => fileInProfile(`filed-${number}.txt`).toString()).toContain(`${number}`)
  expect(questions.join()).not.toContain("real")
})

it("answers a program's questions, sees none of the secrets that it prints, and stops it with Ctrl+C", async () => {
  const { launch, act, steps, call } = await startModel()
  const token = `ghp_${"aB3dE5".repeat(6)}`
  inProfile(
    "wizard.py",
    `import random, time
print("Größe 你好")
print("x" * 70, "${token}")
print("\\n".join(f"step {n}" for n in range(70)))
a, b = random.randint(100, 999), random.randint(100, 999)
right = input(f"{a} + {b} = ") == str(a + b)
try:
    print("serving")
    while True: time.sleep(0.05)
except KeyboardInterrupt:
    open("wizard.log", "w").write(f"right={right} stopped")
`,
  )
  await launch("cmd.exe", "cmd.exe")
  const asked = await steps(type(`${await pythonFolder()}\\python.exe wizard.py\n`), printed(" = "))
  expect(asked).toContain("read_text has the lines before these")
  const whole = await act("read_text", { element: "Terminal *" })
  // The token starts on one row of the screen and ends on the next.
  expect(whole).toContain(`Größe 你好\n${"x".repeat(70)} [redacted]\nstep 0\n`)
  expect(await call("screen_read", { window: "cmd.exe", search: token.slice(0, 12) })).toContain("Nothing matches")
  await call("screen_read", { window: "cmd.exe" })

  const [, a, b] = /(\d+) \+ (\d+) =/.exec(asked).map(Number)
  await steps(type(`${a + b}\n`), printed("serving"))
  await act("key", { keys: "Ctrl+C" })
  await eventually(() => fileInProfile("wizard.log").toString()).toBe("right=True stopped")
  expect(await act("read_text", { element: "Terminal *" })).toContain("serving")
})
