import { copyFileSync, mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { component, installOnHost, run } from "./cache.ts"
import { inInstance } from "./paths.ts"

const library = "noDevices.so"
const source = fileURLToPath(new URL("noDevices.c", import.meta.url))

export const noDevicesEnv = { LD_PRELOAD: `/rig/${library}` }

/** Makes Windows programs the only source of input and focus changes, as on a desktop that nobody is using. */
export const unplugDevices = async () => {
  const folder = await component({
    name: "no-devices",
    what: `${library}, compiled from noDevices.c,`,
    recipe: readFileSync(source, "utf8"),
    build: async (folder) => {
      await installOnHost("gcc")
      mkdirSync(folder)
      run("gcc", ["-shared", "-nostdlib", "-fPIC", "-Wall", "-Werror", source, "-o", join(folder, library)])
    },
  })
  copyFileSync(join(folder, library), inInstance(library))
}
