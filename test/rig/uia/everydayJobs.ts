// Jobs of everydayApps.windows.ts that the rig's own Notepad can do too.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { toWindowsPath } from "../../../scripts/rig/paths.ts"
import { scratchFolder } from "../../support/core.ts"
import { eventually, press, startModel } from "../realWork/model.ts"

/** Once under default settings and one grant, and once more with the real keyboard alone. */
export const addToListInNotepad = async () => {
  const file = join(scratchFolder(), "list.txt")
  writeFileSync(file, "\uFEFFMilk")
  const { act, launch, steps } = await startModel({ allowHardwareInput: true })
  await launch("notepad", "list", [toWindowsPath(file)])
  await act("app_grant", { realInput: true })
  const adding = (text) => [press("Ctrl+End"), { kind: "type", text, mode: "insert" }, press("Ctrl+S")]
  const saved = () => readFileSync(file, "utf8").replace("\uFEFF", "")

  await steps(adding(", bread and 茶"))
  await eventually(saved).toBe("Milk, bread and 茶")
  await act("multi_action", { steps: adding(", then a dozen fresh eggs"), hardware: true })
  await eventually(saved).toBe("Milk, bread and 茶, then a dozen fresh eggs")
}
