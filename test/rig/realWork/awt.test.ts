// AWT's controls have Windows' own classes, but Java keeps their focus and draws their menus.
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { javaCommand } from "../../../scripts/rig/samples/toolkits.ts"
import { pick, startModel, type } from "./model.ts"

it("types into the field that was named, presses a button, and chooses a menu entry by its words", async () => {
  const { act, call, launch, steps, waitForWindow } = await startModel()
  const { program, args } = await javaCommand(fileURLToPath(new URL("Login.java", import.meta.url)))
  await launch(program, "AWT login", args)
  const seen = await call("screen_read", { window: "AWT login" })
  const [user, password] = [/(e\d+) Edit.*"nobody"/, /(e\d+) Edit.*password/].map((line) => line.exec(seen)[1])

  await steps(type("ann", user), type("open sesame", password), pick("Send"))
  expect(await waitForWindow("sent ")).toContain("sent ann/open sesame.")

  await call("screen_read", { window: "sent " })
  const opened = await act("click", { element: "Account" })
  expect(opened.match(/Forget everything/g)).toHaveLength(1)
  await act("click", { element: "Forget everything" })
  await waitForWindow("forgotten")
})
