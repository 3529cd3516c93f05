// The product as users get it. Each form is made once in a run, by the first test that needs it.
import { cpSync, existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { inject } from "vitest"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { run } from "../../../scripts/rig/cache.ts"
import { createDshHome } from "./index.ts"

export const packedTarball = () => {
  const folder = inject("runFolder")
  const find = () => readdirSync(folder).find((name) => name.endsWith(".tgz"))
  if (!find()) run("npm", ["pack", "--pack-destination", folder], { cwd: projectRoot })
  return join(folder, find())
}

/** A repository that holds the working tree, uncommitted changes included. */
export const gitUrl = () => {
  const repository = join(inject("runFolder"), "repository")
  if (!existsSync(repository)) {
    const files = run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: projectRoot })
    for (const file of files.split("\0").filter((file) => file && existsSync(join(projectRoot, file)))) {
      cpSync(join(projectRoot, file), join(repository, file))
    }
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for (const args of [["init"], ["add", "--all"], [...identity, "commit", "-m", "Snapshot"]])
      run("git", args, { cwd: repository })
  }
  return `git+file://${repository}`
}

/** A new DSH home in which `dsh plugin add` has installed the tarball. */
export const dshWithPlugin = async (profile = "headless") => {
  using onFailure = new DisposableStack()
  const home = onFailure.use(await createDshHome())
  home.addPlugin(packedTarball(), profile)
  onFailure.move()
  return home
}
