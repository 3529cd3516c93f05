// `farhand run --ssh` against what a maintainer would write by hand. Two accounts of the Linux rig are the machines.
import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { fleetEnv } from "../../scripts/lib/localFleet.ts"
import { projectRoot } from "../../scripts/lib/paths.mjs"
import { installOnHost, run } from "../../scripts/rig/cache.ts"
import { linuxInfo, runLinux, upLinux } from "../../scripts/rig/linux/instance.ts"
import { startProxy } from "../../scripts/rig/tcpProxy.ts"
import { writeFiles } from "../../test/support/repositories.ts"
import { builtCli, plainNode } from "../desktop/callers.ts"
import { type Row, sideBySide, type Suite } from "../measure.ts"
import { checkouts } from "../support/checkouts.ts"

const ACCOUNTS = ["farhand", "wayland"] as const
const LATENCY_MS = 50

async function* rows(files: number): AsyncIterable<Row> {
  using project = await checkouts(files)
  const { here, scratch, edit } = project
  const { ssh } = linuxInfo().config
  await using link = await startProxy(ssh.port, { latencyMs: LATENCY_MS })
  const hostEntry = (user: string) =>
    `Host ${user}\n HostName ${ssh.host}\n Port ${link.port}\n User ${user}\n IdentityFile ${ssh.privateKeyPath}\n` +
    ` UserKnownHostsFile ${join(scratch, "known_hosts")}\n`
  writeFiles(scratch, {
    ".ssh/config": ACCOUNTS.map(hostEntry).join(""),
    known_hosts: `[${ssh.host}]:${link.port} ${runLinux(["cat", "/rig/host_key.pub"])}`,
  })
  const options = { cwd: here, env: { ...fleetEnv(scratch), ...plainNode, HOME: scratch } }
  const output = async (program: string, ...args: Array<string>) =>
    (await promisify(execFile)(program, args, options)).stdout
  const config = join(scratch, ".ssh/config")

  /** Each way must show the edit on both machines. */
  const afterEdit = (way: (command: Array<string>) => Promise<string>) => async () => {
    const { path, text } = edit(here)
    assert.equal((await way(["tail", "-c", "200", path])).split(text).length - 1, ACCOUNTS.length)
  }
  const ours = (command: Array<string>) =>
    output(process.execPath, builtCli, "run", ...ACCOUNTS.flatMap((host) => ["--ssh", host]), "--", ...command)
  const byHand = async (host: string, command: Array<string>) => {
    await output("rsync", "-a", "--delete", "-e", `ssh -F ${config}`, "./", `${host}:copy-${files}/`)
    return output("ssh", "-F", config, host, `cd copy-${files} && ${command.join(" ")}`)
  }
  const atOnce = async (command: Array<string>) =>
    (await Promise.all(ACCOUNTS.map((host) => byHand(host, command)))).join()

  const [value, baseline] = await sideBySide([ours, atOnce].map(afterEdit), { samples: 7, warmUp: 2 })
  yield {
    name: `farhand run --ssh on two machines ${LATENCY_MS} ms away, after a one-file edit in ${files.toLocaleString("en-US")} files`,
    unit: "ms",
    ours: value,
    baseline: { name: "rsync and ssh, to both at once", value: baseline },
    ...(files === 50_000 && { target: { speedup: 2 } }),
  }
}

export default (async function* () {
  await Promise.all([upLinux(), installOnHost("rsync")])
  run(process.execPath, ["scripts/build.ts"], { cwd: projectRoot })
  for (const files of [100, 50_000]) yield* rows(files)
}) satisfies Suite
