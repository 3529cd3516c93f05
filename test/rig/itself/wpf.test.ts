import { expect, it } from "vitest"
import { launchWpfSample } from "../support/index.ts"

it("runs a WPF window, which lays itself out and logs its handlers", async () => {
  await using app = await launchWpfSample()
  expect(app.rects.submit.width).toBe(300)
  await app.run("$named.submit.RaiseEvent([Windows.RoutedEventArgs]::new([Windows.Controls.Button]::ClickEvent))")
  expect(app.clicks()).toEqual(["submit"])
})
