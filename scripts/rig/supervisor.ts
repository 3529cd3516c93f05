// Runs inside the instance's namespaces for as long as the instance lives.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { run } from "./cache.ts"
import { wine, wineserver } from "./components.ts"
import { display, inTree, launcher } from "./guest.ts"
import { driveC, inInstance, instanceFolder } from "./paths.ts"
import { serveScheduler } from "./scheduler/serve.ts"
import { waitFor } from "./waitFor.ts"

const tree = process.argv[2]!

run("mount", ["--rbind", "/", join(tree, "host")])
run("mount", ["--rbind", "/dev", join(tree, "dev")])
run("mount", ["-t", "proc", "proc", join(tree, "proc")])
for (const folder of ["tmp", "run"]) run("mount", ["-t", "tmpfs", "tmpfs", join(tree, folder)])
run("mount", ["--bind", instanceFolder, join(tree, "rig")])
run("mount", ["--bind", driveC, join(tree, "C:")])

const start = (command: ReadonlyArray<string>, env: Record<string, string> = {}) =>
  spawn("chroot", inTree(tree, command, env), { stdio: ["ignore", "inherit", "inherit"] })

start(["Xvfb", display, "-screen", "0", "1920x1080x24", "-fbdir", "/rig", "-nolisten", "local", "-noreset", "-s", "0"])
await waitFor("Xvfb", () => existsSync(join(tree, "tmp/.X11-unix", display.replace(":", "X"))))
await once(start([wineserver, "-p"]), "exit")

const session0 = { RIG_SESSION_0: "1" }

// Wine closes a desktop with its last program, and takes a second to open it again.
for (const [name, env] of [
  ["user", {}],
  ["session-0", session0],
] as const) {
  start([wine, launcher, `C:\\rig\\${name}.open`], env)
  await waitFor(`the ${name} desktop`, () => existsSync(join(driveC, "rig", `${name}.open`)))
}

serveScheduler((command, folder, inSession0) =>
  start([wine, launcher], { RIG_COMMAND: command, RIG_FOLDER: folder, RIG_TASK: "1", ...(inSession0 ? session0 : {}) }),
)
writeFileSync(inInstance("ready"), "")
