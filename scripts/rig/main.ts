import { writeFileSync } from "node:fs"
import { spawnWindows } from "./guest.ts"
import { down, rigInfo, up } from "./instance.ts"
import { screenshot } from "./screenshot.ts"

const usage = `Usage: npm run -s rig -- COMMAND

  up                  Build and start the rig, then print a plugin config that reaches it
  down                Stop it and delete its files
  info                Print its other ports, its password and its host key
  exec PROGRAM ...    Run a Windows program on the user's desktop
  screenshot FILE     Save the screen as a PNG`

const [command, ...args] = process.argv.slice(2)
try {
  if (command === "up") {
    await up()
    console.log(JSON.stringify({ config: rigInfo().config }))
  } else if (command === "down") {
    await down()
  } else if (command === "info") {
    console.log(JSON.stringify(rigInfo(), null, 2))
  } else if (command === "exec" && args.length > 0) {
    const program = spawnWindows(args, { stdio: "inherit" })
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, program.stop)
    process.exitCode = (await program.exited) ?? 1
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
