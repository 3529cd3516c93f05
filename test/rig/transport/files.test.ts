// The file tools against the real helper, judged by the files themselves.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { coreServices } from "../../support/core.ts"
import { clientOf } from "../../vimina/support/harness.ts"
import { profileFolder, toHostPath, useRig } from "../support/index.ts"

const rig = await useRig()
const connect = () => clientOf(DesktopLive, coreServices({ config: rig.config }))

it.each([
  ["~/home.txt", /\\farhand\\home\.txt$/],
  ["$HOME\\home.txt", /\\farhand\\home\.txt$/],
  ["%TEMP%\\a.txt", /^C:.*\\Temp\\a\.txt$/i],
  ["$env:TEMP/a.txt", /^C:.*\\Temp\\a\.txt$/i],
  ["C:\\users\\%USERNAME%\\a%20b%20c.txt", /\\farhand\\a%20b%20c\.txt$/],
])("writes %s where a shell would", async (remotePath, meant) => {
  const { call } = connect()
  const pushed = await call("filesystem_push", { remotePath, content: remotePath })
  onTestFinished(() => rmSync(toHostPath(pushed.remotePath)))
  expect(pushed.remotePath).toMatch(meant)
  expect(readFileSync(toHostPath(pushed.remotePath), "utf8")).toBe(remotePath)
  expect((await call("filesystem_pull", { remotePath })).content).toBe(remotePath)
})

it("makes no folder of a variable that is not set", async () => {
  const { message } = await connect().failure("filesystem_push", { remotePath: "%NO_SUCH%\\a.txt", content: "a" })
  expect([message, existsSync(join(profileFolder, "%NO_SUCH%"))]).toEqual([expect.stringContaining("not set"), false])
})

it("changes one line of a UTF-16 file, and leaves its secret in it", async () => {
  const file = join(profileFolder, "settings.ini")
  const withPort = (port) => Buffer.from(`\uFEFFport=${port}\r\npassword=Zk8pq2Lw7xT\r\n`, "utf16le")
  writeFileSync(file, withPort(80))
  onTestFinished(() => rmSync(file))
  const { call } = connect()
  const { content, encoding } = await call("filesystem_pull", { remotePath: "settings.ini" })
  expect(content).not.toContain("Zk8pq")
  await call("filesystem_push", { remotePath: "settings.ini", content: content.replace("80", "81"), encoding })
  expect(readFileSync(file)).toEqual(withPort(81))
})
