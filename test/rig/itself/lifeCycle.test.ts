import { spawnSync } from "node:child_process"
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { component, rigRoot, run } from "../../../scripts/rig/cache.ts"
import { runWindows, useRig } from "../support/index.ts"

const pidNamespaceOf = (pid) => {
  try {
    return readlinkSync(`/proc/${pid}/ns/pid`)
  } catch {
    return undefined
  }
}

it("runs a second checkout's instance beside this one, and leaves no process or mount of it", async () => {
  const rig = await useRig()
  const checkout = mkdtempSync(join(tmpdir(), "farhand-checkout-"))
  for (const path of ["scripts", "package.json"])
    cpSync(join(projectRoot, path), join(checkout, path), { recursive: true })
  symlinkSync(join(projectRoot, "node_modules"), join(checkout, "node_modules"))
  const other = (...args) => run(process.execPath, ["scripts/rig/main.ts", ...args], { cwd: checkout })
  onTestFinished(() => {
    other("down")
    rmSync(checkout, { recursive: true })
  })

  const { ssh } = JSON.parse(other("up")).config
  expect(ssh.hostKey).not.toBe(rig.config.ssh.hostKey)
  expect(other("exec", "node.exe", "-p", "process.platform").trim()).toBe("win32")
  const namespace = pidNamespaceOf(
    JSON.parse(readFileSync(join(dirname(ssh.privateKeyPath), "../state.json"), "utf8")).pid,
  )
  const members = () => readdirSync("/proc").filter((pid) => pidNamespaceOf(pid) === namespace)
  expect(members().length).toBeGreaterThan(5)

  other("down")
  await expect.poll(members, { timeout: 30_000 }).toEqual([])
  expect(readFileSync("/proc/mounts", "utf8")).not.toContain(rigRoot)
  expect((await runWindows("cmd.exe /c exit 7")).exitCode).toBe(7)
})

it("builds a component afresh after an interrupted build, and only once after that", async () => {
  const name = `probe-${process.pid}`
  onTestFinished(() => {
    for (const entry of readdirSync(rigRoot))
      if (entry.startsWith(`${name}-`)) rmSync(join(rigRoot, entry), { recursive: true })
  })
  const attempt = (file, outcome = () => {}) =>
    component({
      name,
      what: "a test component",
      recipe: 1,
      build: (folder) => {
        mkdirSync(folder)
        writeFileSync(join(folder, file), "")
        return outcome()
      },
    })
  await expect(attempt("half", () => Promise.reject(new Error("interrupted")))).rejects.toThrow("interrupted")
  const [folder] = await Promise.all([attempt("first"), attempt("second")])
  await attempt("again")
  expect(readdirSync(folder)).toEqual([expect.stringMatching(/first|second/)])
})

it("says why it cannot run for a user who is not root", () => {
  const args = ["--map-user=1000", process.execPath, "scripts/rig/main.ts", "up"]
  const result = spawnSync("unshare", args, { cwd: projectRoot, encoding: "utf8" })
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("this user is not root") })
})
