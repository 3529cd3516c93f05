import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { guestEnv } from "../components.ts"
import { driveC } from "../paths.ts"

/** Makes a program use Wine's own UI Automation library in place of the rig's. */
export const wineUiaEnv = { WINEDLLOVERRIDES: `${guestEnv.WINEDLLOVERRIDES};uiautomationcore=b` }

/** Gives a function that lists the kinds of the UI Automation requests that the process has had since this call. */
export const watchUiaRequests = (pid: number) => {
  const log = join(driveC, "rig/uia", `${pid}.log`)
  const all = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
  const known = all().length
  return () => all().slice(known)
}
