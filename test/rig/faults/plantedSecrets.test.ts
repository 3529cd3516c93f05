import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { toolsetsOnDisk } from "../../../src/programs/live.ts"
import { plantedSecrets } from "../../secrets/planted.ts"
import { scratchFolder } from "../../support/core.ts"
import { makeRepository } from "../../support/repositories.ts"
import { toWindowsPath, useRig } from "../support/index.ts"
import { faultyFleet } from "./support/faultyFleet.ts"
import { haystack } from "./support/haystack.ts"
import { product } from "./support/product.ts"

const rig = await useRig()

const write = (planted, separator) => {
  const path = join(scratchFolder(), "planted.txt")
  const lines = planted.map(({ text }, place) => `${text}\nline ${place} goes on\n`).join("")
  writeFileSync(path, `port: 80\n${lines}`.replace(/\r?\n/g, separator))
  return { path, secrets: Object.fromEntries(planted.map(({ text, secret }) => [text, secret])) }
}

it("stores and shows none of over 100 secrets that a command prints, and gives the same verdicts", async () => {
  const [hay, folder] = [haystack(), scratchFolder()]
  const { path, secrets } = write(plantedSecrets(7), "\n")
  // In pieces of 61 bytes, so that secrets are cut between chunks.
  const job = `dd if="$1" bs=61 status=none; cat "$1" >&2; [ -z "$2" ] || echo "password=$W2M_MACHINE_NAME-9"`
  await using fleet = await faultyFleet(folder, makeRepository(join(folder, "project"), { "job.sh": job }), {})
  const call = (name, input) => hay.call(fleet.farhand, name, input)

  for (const [more, state] of [
    [[], "consistent"],
    [["differ"], "divergent"],
  ]) {
    const run = await call("w2m_run", { command_argv: ["sh", "job.sh", path, ...more], wait: true, sync: true })
    expect(run.state).toBe(state)
    expect(run.outputs[0].stdout).toContain("line 100 goes on")
    for (const format of ["markdown", "json", "junit", "html"])
      await call("w2m_report", { task_id: run.task_id, format })
  }

  for (const { said } of [fleet.relay, ...fleet.agents]) hay.add("a log", said())
  for (const stored of [fleet.home, ...[fleet.relay, ...fleet.agents].map(({ disk }) => disk.folder)])
    hay.addFolder(stored)
  expect(Object.keys(secrets).length).toBeGreaterThan(100)
  expect(hay.find(secrets)).toEqual([])
})

it("shows none of them from Notepad, and keeps them all through an edit of another line", async () => {
  const [hay, home] = [haystack(), scratchFolder()]
  // Notepad takes a file without a byte order mark for ANSI.
  const { path, secrets } = write(
    plantedSecrets(8).filter(({ text }) => !/[^ -~\r\n]/.test(text)),
    "\r\n",
  )
  const before = readFileSync(path, "utf8")
  await using farhand = product(rig.config, { FARHAND_HOME: home }, toolsetsOnDisk())
  const call = (name, input) => hay.call(farhand, name, input)

  const { window } = await call("app_launch", { name: "notepad", args: [toWindowsPath(path)] })
  const { observationId, elements } = await call("screen_read", { target: { windowId: window.windowId } })
  const basedOn = { observationId, windowId: window.windowId }
  const { elementId } = elements.find(({ value }) => value?.startsWith("port: 80"))
  const { text } = await call("read_text", { basedOn, elementId })
  await call("vimina_scan", { title: `hwnd:${window.windowId}`, all: true })
  expect(
    await call("type", { basedOn, elementId, mode: "replace", text: text.replace("port: 80", "port: 81") }),
  ).toMatchObject({ ok: true })
  await call("key", { basedOn, keys: "Ctrl+S" })
  await expect.poll(() => readFileSync(path, "utf8")).toBe(before.replace("port: 80", "port: 81"))
  await call("window_control", { basedOn, action: "close" })

  hay.addFolder(home)
  expect(Object.keys(secrets).length).toBeGreaterThan(100)
  expect(hay.find(secrets)).toEqual([])
})
