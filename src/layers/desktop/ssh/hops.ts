import { join } from "node:path"
import * as Effect from "effect/Effect"
import { InvalidTarget } from "../../../domain/desktop/connectionErrors.ts"
import { knownHostsName } from "../../../domain/desktop/ssh/knownHosts.ts"
import { type SshOptions, parseDestination, sshOptionsFor } from "../../../domain/desktop/ssh/sshConfig.ts"
import { type SshTarget, targetProblem } from "../../../domain/desktop/ssh/SshTarget.ts"
import { type Env, expandHome, readIfPresent, readIncluded, userHome } from "./userFiles.ts"

const MAX_JUMPS = 8
const DEFAULT_KEYS = ["id_ed25519", "id_ecdsa", "id_rsa", "id_ed25519_sk", "id_ecdsa_sk"]
const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`

/** One login on the way to a target, with everything that `~/.ssh/config` adds. */
export interface Hop extends SshTarget {
  /** Its name in `~/.ssh/config`. */
  readonly alias: string
  readonly user: string
  readonly proxyCommand: string | undefined
  readonly port: number
  /** Its name in known_hosts. */
  readonly keyName: string
  readonly knownHostsFiles: ReadonlyArray<string>
  /** Keys to try where the settings name no password and no key. */
  readonly identityFiles: ReadonlyArray<string>
  readonly agent: string | undefined
  /** Whether to offer only those of the agent's keys that `identityFiles` name. */
  readonly identitiesOnly: boolean
}

const localUser = (env: Env) => env.USER || env.USERNAME || env.LOGNAME || ""

const optionsOf = (target: SshTarget, env: Env) => {
  const path = join(userHome(env), ".ssh", "config")
  const query = {
    alias: target.host,
    user: target.user,
    localUser: localUser(env),
    include: (pattern: string) => readIncluded(pattern, env),
  }
  return Effect.try({
    try: (): SshOptions => (target.ambient ? sshOptionsFor(readIfPresent(path) ?? "", query) : new Map()),
    catch: (cause) =>
      new InvalidTarget({ problem: `Cannot read ${path} or a file that it includes (${cause}). Correct that file.` }),
  })
}

const agentOf = (options: SshOptions, env: Env) => {
  const named = options.get("identityagent")?.[0] ?? "SSH_AUTH_SOCK"
  if (named === "none") return undefined
  if (named === "SSH_AUTH_SOCK") return env.SSH_AUTH_SOCK || (process.platform === "win32" ? WINDOWS_AGENT : undefined)
  return named.startsWith("$") ? env[named.replace(/[${}]/g, "")] : expandHome(named, env)
}

const hopOf = (target: SshTarget, options: SshOptions, user: string, env: Env): Hop => {
  const host = options.get("hostname")?.[0]?.replaceAll("%h", target.host) ?? target.host
  const port = target.port ?? Number(options.get("port")?.[0] ?? 22)
  const tokens: Record<string, string> = {
    "%": "%",
    d: userHome(env),
    h: host,
    k: options.get("hostkeyalias")?.[0] ?? target.host,
    n: target.host,
    p: `${port}`,
    r: user,
    u: localUser(env),
  }
  const withTokens = (text: string) => text.replace(/%(.)/g, (whole, token: string) => tokens[token] ?? whole)
  const expand = (path: string) => withTokens(expandHome(path, env))
  const proxyCommand = options.get("proxycommand")?.[0] ?? "none"
  const inSshFolder = (name: string) => join(userHome(env), ".ssh", name)
  const machineWide = process.platform === "win32" ? join(env.ProgramData ?? "C:\\ProgramData", "ssh") : "/etc/ssh"
  return {
    ...target,
    alias: target.host,
    proxyCommand: proxyCommand === "none" ? undefined : withTokens(proxyCommand),
    host,
    port,
    user,
    keyName: options.get("hostkeyalias")?.[0]?.toLowerCase() ?? knownHostsName(host, port),
    knownHostsFiles: target.knownHostsPath
      ? [expandHome(target.knownHostsPath, env)]
      : [
          ...(options.get("userknownhostsfile")?.map(expand) ?? [inSshFolder("known_hosts")]),
          join(machineWide, "ssh_known_hosts"),
        ],
    identityFiles: target.ambient ? (options.get("identityfile")?.map(expand) ?? DEFAULT_KEYS.map(inSshFolder)) : [],
    agent: target.ambient ? agentOf(options, env) : undefined,
    identitiesOnly: options.get("identitiesonly")?.[0]?.toLowerCase() === "yes",
  }
}

export interface Hops {
  readonly jumps: ReadonlyArray<Hop>
  readonly last: Hop
}

/**
 * The logins that lead to `target`. A jump host gets none of the target's secrets, nor its pin. Without
 * `needsUser`, the local user name stands in for a missing one, as in OpenSSH.
 */
export const hopsTo = Effect.fnUntraced(function* (
  target: SshTarget,
  env: Env,
  { depth = 0, via, needsUser = false }: { depth?: number; via?: ReadonlyArray<Hop> | undefined; needsUser?: boolean },
): Effect.fn.Return<Hops, InvalidTarget> {
  const refuse = (problem: string) => new InvalidTarget({ problem })
  if (depth > MAX_JUMPS)
    return yield* refuse(
      `ProxyJump in ~/.ssh/config goes in a circle at ${target.host}. Give that host "ProxyJump none".`,
    )
  const options = yield* optionsOf(target, env)
  const user = target.user ?? options.get("user")?.[0] ?? (needsUser ? "" : localUser(env) || "nobody")
  const last = hopOf(target, options, user, env)
  const problem = targetProblem(last)
  if (problem) return yield* refuse(problem)
  if (via || last.proxyCommand) return { jumps: via ?? [], last }

  const { knownHostsPath, silenceMs, strictHostKeyChecking = true } = target
  const names =
    options
      .get("proxyjump")?.[0]
      ?.split(",")
      .filter((name) => name !== "none") ?? []
  let jumps: ReadonlyArray<Hop> | undefined
  for (const name of names) {
    const jump = {
      ...parseDestination(name),
      ...(knownHostsPath && { knownHostsPath }),
      ...(silenceMs && { silenceMs }),
      strictHostKeyChecking,
      ambient: true,
    }
    const hops: Hops = yield* hopsTo(jump, env, { depth: depth + 1, via: jumps })
    jumps = [...hops.jumps, hops.last]
  }
  return { jumps: jumps ?? [], last }
})
