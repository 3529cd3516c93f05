// Bad conditions that the scheduler stand-in can be put in. Files, because it runs in another process.
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { driveC } from "./paths.ts"

export type SchedulerCondition =
  /** `/Run` succeeds and starts nothing. */
  | "nobodyLoggedOn"
  /** Messages, labels and values are German, and not in UTF-8. */
  | "german"
  /** An action that goes through `conhost.exe --headless` starts nothing. */
  | "brokenConhost"
  /** `/Create` answers "Access is denied". */
  | "tasksDenied"

const flagFile = (condition: SchedulerCondition) => join(driveC, "rig/conditions", condition)

export const holds = (condition: SchedulerCondition) => existsSync(flagFile(condition))

export const setCondition = (condition: SchedulerCondition, on: boolean) =>
  on ? writeFileSync(flagFile(condition), "") : rmSync(flagFile(condition), { force: true })
