import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { spawnWindows } from "./guest.ts"
import { down, rigInfo, up } from "./instance.ts"
import { downLinux, linuxInfo, linuxState, spawnLinux, upLinux } from "./linux/instance.ts"
import { screenshot } from "./screenshot.ts"
import { runningState } from "./state.ts"

const usage = `Usage: npm run -s rig -- COMMAND

  up                  Build and start the Windows rig, then print a plugin config that reaches it
  up linux            The same for the Linux rig
  down                Stop both and delete their files
  info                Print the Windows rig's other ports, its password and its host key; with only the Linux rig up, its details
  exec PROGRAM ...    Run a Windows program on the user's desktop
  exec-linux PROGRAM  Run a program in the Linux user's session
  screenshot FILE     Save the Windows screen as a PNG`

const [command, ...args] = process.argv.slice(2)
try {
  if (command === "up" && args[0] === "linux") {
    await upLinux()
    console.log(JSON.stringify({ config: linuxInfo().config }))
  } else if (command === "up" && args.length === 0) {
    await up()
    console.log(JSON.stringify({ config: rigInfo().config }))
  } else if (command === "down") {
    await Promise.all([down(), downLinux()])
  } else if (command === "info") {
    console.log(JSON.stringify(linuxState() && !runningState() ? linuxInfo() : rigInfo(), null, 2))
  } else if (command === "exec" && args.length > 0) {
    const program = spawnWindows(args, { stdio: "inherit" })
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, program.stop)
    process.exitCode = (await program.exited) ?? 1
  } else if (command === "exec-linux" && args.length > 0) {
    const [code] = await once(spawnLinux(args, { stdio: "inherit" }), "exit")
    process.exitCode = code ?? 1
  } else if (command === "screenshot" && args[0]) {
    writeFileSync(args[0], screenshot())
  } else {
    console.error(usage)
    process.exitCode = 2
  }
} catch (error) {
  console.error((error as Error).message)
  process.exitCode = 1
}
