// What only a real desktop shows of MCP and the CLI: images, and a question at a real terminal.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { expect, it } from "vitest"
import { cliFromSource, connectMcp, runCli, writeConfig } from "../../entry/support.ts"
import { scratchFolder } from "../../support/core.ts"
import { launchSample, useRig } from "../support/index.ts"

const rig = await useRig()
const rigHome = () => {
  const home = scratchFolder()
  writeConfig(home, rig.config)
  return home
}

it("shows an MCP client a screenshot, and clicks after its elicitation", async () => {
  await using app = await launchSample()
  await using mcp = await connectMcp(rigHome(), { elicit: () => ({ action: "accept", content: { allow: true } }) })
  const { content, text } = await mcp.call("screen_shot", { target: { windowId: app.windowId } })
  expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png" })
  expect(Buffer.from(content[1].data, "base64").toString("latin1", 1, 4)).toBe("PNG")

  const basedOn = { observationId: /"observationId":"(\w+)"/.exec(text)[1], windowId: app.windowId }
  expect(await mcp.call("click", { basedOn, target: { name: "Submit" } })).toMatchObject({ isError: false })
  await app.state()
  expect(app.clicks()).toEqual(["submit"])
})

it("gives a model over MCP a short basedOn with --brief, in the tools' schemas too, and takes it back", async () => {
  await using app = await launchSample()
  const elicit = () => ({ action: "accept", content: { allow: true } })
  await using mcp = await connectMcp(rigHome(), { flags: ["--brief"], elicit })
  const { tools } = await mcp.client.listTools()
  expect(tools.find(({ name }) => name === "click").inputSchema.properties.basedOn).toEqual({ type: "string" })
  const [, basedOn] = /^basedOn: "(\w+)"$/m.exec((await mcp.call("screen_read", { window: app.windowId })).text)
  expect((await mcp.call("click", { basedOn, element: "Submit" })).text).toMatch(/^basedOn: "\w+"$/m)
  await app.state()
  expect(app.clicks()).toEqual(["submit"])
})

it("asks at the terminal, and takes only yes for a yes", async () => {
  await using app = await launchSample()
  const home = rigHome()
  const read = await runCli(home, [
    "call",
    "screen_read",
    JSON.stringify({ target: { windowId: app.windowId } }),
    "--json",
  ])
  const input = {
    basedOn: { observationId: JSON.parse(read.stdout).observationId, windowId: app.windowId },
    target: { name: "Submit" },
  }

  const answering = async (keys) => {
    const env = {
      ...process.env,
      FARHAND_HOME: home,
      NODE: process.execPath,
      CLI: cliFromSource,
      INPUT: JSON.stringify(input),
    }
    const terminal = spawn(
      "script",
      ["--quiet", "--return", "--command", '"$NODE" "$CLI" call click "$INPUT"', "/dev/null"],
      { env },
    )
    let screen = ""
    terminal.stdout.on("data", (chunk) => {
      const waiting = !screen.includes("[y/N]")
      screen += chunk
      if (waiting && screen.includes("[y/N]")) terminal.stdin.write(keys)
    })
    const [code] = await once(terminal, "close")
    expect(screen).toMatch(/On .*, click .*"Submit"/)
    return code
  }
  expect([await answering("\r"), await answering("\u0003"), await answering("y\r")]).toEqual([77, 130, 0])
  await app.state()
  expect(app.clicks()).toEqual(["submit"])
})
