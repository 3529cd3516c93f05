import { installOnHost, run } from "./cache.ts"

/** For Playwright's `executablePath`: CHROMIUM_PATH, else `chromium` on PATH, installed if it is missing. */
export const chromiumPath = async () => {
  if (process.env.CHROMIUM_PATH) return process.env.CHROMIUM_PATH
  await installOnHost("chromium")
  return run("which", ["chromium"]).trim()
}
