import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { startDshRegistry } from "../../support/dsh.ts"
import { profileFolder, runWindows, useRig } from "../support/index.ts"

const PATIENCE_MS = 60_000
/** Where bench/suites/resultSizes.ts collects all that the model reads. */
const RESULT_LOG = process.env.FARHAND_RESULT_LOG

/** Plays a model in DSH, which knows only the text of each result and cites the last `basedOn` in it. */
export const startModel = async (config = {}) => {
  const rig = await useRig()
  const settings = { ...rig.config, lazyToolLoading: false, waitForTimeoutMs: PATIENCE_MS, ...config }
  const dsh = await startDshRegistry({ home: scratchFolder(), config: settings })
  const programs = []
  onTestFinished(async () => {
    for (const pid of programs) await dsh.call("process", { action: "kill", pid, force: true })
    await dsh.stop()
  })

  let basedOn
  const attempt = async (name, input) => {
    const result = await dsh.call(name, input)
    if (RESULT_LOG) appendFileSync(RESULT_LOG, result.text)
    const cited = [...result.text.matchAll(/^basedOn: (.*)/gm)].at(-1)
    if (cited) basedOn = JSON.parse(cited[1])
    return result
  }
  const call = async (name, input = {}) => {
    const { isError, value, text } = await attempt(name, input)
    expect(!isError && value.ok !== false && value.met !== false, `${name}: ${text}`).toBe(true)
    return text
  }
  const act = (name, input) => call(name, { basedOn, ...input })
  /** An app may take longer than an action waits, and the result then says to use wait_for. */
  const waitForWindow = (title) => call("wait_for", { condition: { kind: "window", match: { title } } })

  return {
    call,
    act,
    waitForWindow,
    /** The questions that the person was asked. */
    questions: dsh.questions,
    steps: (...steps) => act("multi_action", { steps: steps.flat() }),
    refusal: async (name, input) =>
      (await attempt(name, { basedOn, ...input })).text.replace(/\n?<\/?untrusted-content>\n?/g, ""),
    launch: async (name, title, args = []) => {
      const started = await call("app_launch", { name, args })
      const text = started.includes("basedOn") ? started : await waitForWindow(title)
      programs.push(Number(/pid=(\d+)/.exec(text)[1]))
      return text
    },
  }
}

export const click = (name, more = {}) => ({ kind: "click", name, ...more })
export const menu = (...names) => names.map((name) => click(name, { controlType: "MenuItem" }))
export const type = (text, element?) => ({ kind: "type", text, ...(element && { element }) })
export const pick = (element, more = {}) => ({ kind: "click", element, ...more })
export const press = (keys) => ({ kind: "key", keys })
export const until = (match) => ({ kind: "wait_for", condition: { kind: "element", match } })
export const untilWindow = (title) => ({ kind: "wait_for", condition: { kind: "window", match: { title } } })

export const eventually = (look) => expect.poll(look, { timeout: PATIENCE_MS })

export const fileInProfile = (name) => readFileSync(join(profileFolder, name))

/** What Windows' own tool says of a key. An export is UTF-16, whatever the console's code page. */
export const registry = async (key) => {
  const file = `${crypto.randomUUID()}.reg`
  const { exitCode } = await runWindows(["reg.exe", "export", key, file])
  return exitCode === 0 ? fileInProfile(file).toString("utf16le") : ""
}
