import { join } from "node:path"
import { launchWpfSample } from "../../../scripts/rig/samples/launch.ts"
import { drive, named } from "../helper/support/drive.ts"

export const invoke = (name, pattern, value?, controlType?) =>
  ({ kind: "invoke", target: named(name, controlType), pattern, value }) as const

/** The app, with the means to read it and act on it. */
export const driven = async (helper, launching) => {
  const app = await launching
  return { ...app, ...(await drive(helper, app)) }
}

/** A WPF window from `apps/`. */
export const launchApp = (name) => launchWpfSample({ xaml: join(import.meta.dirname, `apps/${name}.xaml`) })
