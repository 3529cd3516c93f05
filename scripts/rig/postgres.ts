import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { condaComponent, run } from "./cache.ts"
import { freePort } from "./freePort.ts"
import { waitFor } from "./waitFor.ts"

/** PostgreSQL refuses to run as root. A user namespace gives it another id without needing an account. */
const asOrdinaryUser = (command: Array<string>): [string, Array<string>] =>
  process.getuid?.() === 0
    ? ["unshare", ["--map-user=65534", "--map-group=65534", ...command]]
    : [command[0]!, command.slice(1)]

/** A new, empty server on 127.0.0.1. It does not need the rig to be running. */
export const startPostgres = async () => {
  const bin = join(await condaComponent("postgres", "PostgreSQL", ["postgresql"]), "bin")
  const data = mkdtempSync(join(tmpdir(), "farhand-postgres-"))
  const port = await freePort()
  run(
    ...asOrdinaryUser([
      join(bin, "initdb"),
      "-D",
      data,
      "-U",
      "postgres",
      "--auth=trust",
      "--no-sync",
      "--encoding=UTF8",
      "--locale=C",
    ]),
  )
  const settings = ["listen_addresses=127.0.0.1", `port=${port}`, "unix_socket_directories=", "fsync=off"]
  const command = [join(bin, "postgres"), "-D", data, ...settings.flatMap((setting) => ["-c", setting])]
  const server = spawn(...asOrdinaryUser(command), { stdio: ["ignore", "ignore", "pipe"] })
  const exited = once(server, "exit")
  let log = ""
  server.stderr.on("data", (text) => (log += text))
  const quit = () => server.kill("SIGQUIT")
  process.once("exit", quit)
  await waitFor("PostgreSQL to start", () => {
    if (server.exitCode !== null) throw new Error(`PostgreSQL stopped:\n${log}`)
    return log.includes("ready to accept connections")
  })

  const urlOf = (database: string) => `postgres://postgres@127.0.0.1:${port}/${database}`
  let databases = 0
  const stop = async () => {
    process.off("exit", quit)
    quit()
    await exited
    rmSync(data, { recursive: true, force: true })
  }
  return {
    url: urlOf("postgres"),
    port,
    /** The URL of one more empty database. */
    createDatabase: () => {
      const name = `test_${++databases}`
      run(join(bin, "createdb"), ["-h", "127.0.0.1", "-p", `${port}`, "-U", "postgres", name])
      return urlOf(name)
    },
    stop,
    [Symbol.asyncDispose]: stop,
  }
}
