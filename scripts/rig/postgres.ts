import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { component, condaComponent, run, withLock } from "./cache.ts"
import { freePort } from "./freePort.ts"
import { waitFor } from "./waitFor.ts"

/** PostgreSQL refuses to run as root. A user namespace gives it another id without needing an account. */
const asOrdinaryUser = (command: Array<string>): [string, Array<string>] =>
  process.getuid?.() === 0
    ? ["unshare", ["--map-user=65534", "--map-group=65534", ...command]]
    : [command[0]!, command.slice(1)]

/** Waits for `ready` in its log, and returns what stops it and removes `folder`. */
const startServer = async (command: Array<string>, folder: string, ready: string) => {
  const server = spawn(...asOrdinaryUser(command), { stdio: ["ignore", "ignore", "pipe"] })
  const exited = once(server, "exit")
  let log = ""
  server.stderr.on("data", (text) => (log += text))
  const quit = () => server.kill("SIGQUIT")
  process.once("exit", quit)
  await waitFor(`${command[0]} to start`, () => {
    if (server.exitCode !== null) throw new Error(`${command[0]} stopped:\n${log}`)
    return log.includes(ready)
  })
  return async () => {
    process.off("exit", quit)
    quit()
    await exited
    rmSync(folder, { recursive: true, force: true })
  }
}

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
  const stop = await startServer(command, data, "ready to accept connections")

  const urlOf = (database: string) => `postgres://postgres@127.0.0.1:${port}/${database}`
  let databases = 0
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

/** Unpacked, because installing the package would start a server on the machine. */
const pgBouncerFolder = () =>
  component({
    name: "pgbouncer",
    what: "PgBouncer from Debian",
    recipe: 1,
    build: (folder) =>
      withLock("apt", () => {
        mkdirSync(folder)
        run("apt-get", ["update"])
        const libraries = run("apt-cache", ["depends", "pgbouncer"]).match(/(?<=Depends: )lib(?:c-?ares|event)\S*/g)
        run("apt-get", ["download", "pgbouncer", ...(libraries ?? [])], { cwd: folder })
        for (const file of readdirSync(folder)) run("dpkg", ["--extract", file, "."], { cwd: folder })
      }),
  })

/** PgBouncer with its default settings, in front of the server on `postgresPort`. */
export const startPgBouncer = async (postgresPort: number, mode: "session" | "transaction") => {
  const root = await pgBouncerFolder()
  const folder = mkdtempSync(join(tmpdir(), "farhand-pgbouncer-"))
  const port = await freePort()
  const [users, ini] = [join(folder, "users.txt"), join(folder, "pgbouncer.ini")]
  writeFileSync(users, '"postgres" ""\n')
  const settings = [`listen_addr=127.0.0.1`, `listen_port=${port}`, "unix_socket_dir=", `pool_mode=${mode}`]
  const lines = ["[databases]", `*=host=127.0.0.1 port=${postgresPort}`, "[pgbouncer]", ...settings]
  writeFileSync(ini, [...lines, "auth_type=trust", `auth_file=${users}`].join("\n"))
  const libraries = `LD_LIBRARY_PATH=${join(root, "usr/lib/x86_64-linux-gnu")}`
  const stop = await startServer(["env", libraries, join(root, "usr/sbin/pgbouncer"), ini], folder, "process up")
  return { port, [Symbol.asyncDispose]: stop }
}
