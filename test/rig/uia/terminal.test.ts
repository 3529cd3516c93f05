// Windows Terminal does not run on the rig. A WPF control stands in, which describes itself in the same terms.
import { expect, it } from "vitest"
import { startModel } from "../realWork/model.ts"
import { launchApp } from "./support.ts"

it("reads the end of a terminal through its text pattern, and types at its prompt", async () => {
  await using app = await launchApp("odd")
  await app.run(String.raw`
    $rows = 1..3000 | ForEach-Object { "row $_".PadRight(80) }
    $script:terminal = [TermControl] @{ AcceptsReturn = $true; Height = 200; Text = ($rows + 'PS>') -join [Environment]::NewLine }
    $terminal.CaretIndex = $terminal.Text.Length
    $terminal.add_TextChanged({ $named.status.Text = $terminal.Text.Substring($terminal.Text.LastIndexOf('PS>')) })
    $named.panel.Children.Add($terminal)`)
  const { call, act } = await startModel()
  expect(await call("screen_read", { window: app.windowId })).toMatch(
    /Terminal "PowerShell" .*\n \| row 2952\n[^]* \| row 3000\n \| PS>\n/,
  )
  expect(await act("type", { element: "PowerShell", text: "dir" })).toMatch(/now ends with:\n \| PS>dir\n/)
  expect((await app.state()).values.status).toBe("PS>dir")
  expect(await act("read_text", { element: "Terminal *" })).toMatch(/\nrow 2000\n[^]*PS>dir/)
})
