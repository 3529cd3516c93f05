import { appendFileSync } from "node:fs"
import { expect } from "vitest"

/** The first `basedOn` that a result offers, read as a model would read it. */
export const basedOnIn = (text) => {
  expect(text).toContain("basedOn: ")
  return JSON.parse(/basedOn: (\{.*?\}|"\w+")/.exec(text)[1])
}

/** The id that a tree shows for this type and name. Others of its type may come before it on its line. */
export const idIn = (text, controlType, name) => {
  const line = new RegExp(`(e\\d+) (?:${controlType} |(?<= ${controlType} .*, e\\d+ ))"${name}"`)
  expect(text).toMatch(line)
  return line.exec(text)[1]
}

export const pngSize = (png) => ({ width: png.readUInt32BE(16), height: png.readUInt32BE(20) })

export const read = (dsh, app) => dsh.call("screen_read", { target: { windowId: app.windowId } })

/** Reads the app, and returns the input of a click on one of its buttons. */
export const clickInput = async (dsh, app, button = "Submit") => {
  const tree = await read(dsh, app)
  return { basedOn: basedOnIn(tree), target: { elementId: idIn(tree, "Button", button) } }
}

export const clicksOf = async (app) => {
  await app.state()
  return app.clicks()
}

export const allow = () => true
export const endsWell = { exitCode: 0, stdout: "Done.\n" }

/** As a user must: pnpm refuses to build a git dependency until the profile allows it. */
export const addFromGit = (home, url, profile) => {
  try {
    home.addPlugin(url, profile)
  } catch (refusal) {
    expect(refusal.message).toContain("ERR_PNPM_GIT_DEP_PREPARE_NOT_ALLOWED")
    appendFileSync(home.profileFile(profile, "pnpm-workspace.yaml"), "\nallowBuilds:\n  dsh-farhand: true\n")
    home.addPlugin(url, profile)
  }
}

/** An install from git fetches the development packages and builds. */
export const slowInstall = { timeout: 600_000 }
