import * as Redacted from "effect/Redacted"
import type { SshConfig } from "../connectionConfig.ts"
import type { CallSsh } from "../Host.ts"

export interface SshTarget extends SshConfig {
  readonly host: string
  /** Whether the user chose it, so that it may use their `~/.ssh/config`, ssh-agent and default keys. */
  readonly ambient: boolean
  /** Where nothing names a user, take the local one, as OpenSSH does. A desktop's account is never guessed. */
  readonly asLocalUser?: boolean
  /** How long the machine may be silent before the connection counts as dead. */
  readonly silenceMs?: number
}

type Env = Readonly<Record<string, string | undefined>>

const secrets = (password: string | undefined, passphrase: string | undefined) => ({
  ...(password && { password: Redacted.make(password) }),
  ...(passphrase && { passphrase: Redacted.make(passphrase) }),
})

/** The `ssh` section over the `SSH_*` variables; `undefined` when they do not speak of a machine at all. */
export const defaultTarget = (ssh: SshConfig, variables: Env): SshTarget | undefined => {
  // Variables that name another machine are that machine's login, and its password must not go to this one.
  const isForAnother = ssh.host && variables.SSH_HOST && ssh.host.toLowerCase() !== variables.SSH_HOST.toLowerCase()
  const env = isForAnother ? {} : variables
  const merged: SshConfig = {
    ...(env.SSH_HOST && { host: env.SSH_HOST }),
    ...(env.SSH_USER && { user: env.SSH_USER }),
    ...(env.SSH_PORT && { port: Number(env.SSH_PORT) }),
    ...(env.SSH_KEY_PATH && { privateKeyPath: env.SSH_KEY_PATH }),
    ...(env.SSH_REMOTE_WORKDIR && { remoteWorkdir: env.SSH_REMOTE_WORKDIR }),
    ...secrets(env.SSH_PASSWORD, env.SSH_KEY_PASSPHRASE),
    ...ssh,
  }
  // A login without a host is a mistake to report: falling back to this machine would act on the wrong desktop.
  const meansAMachine = merged.host ?? merged.user ?? merged.password ?? merged.privateKeyPath
  return meansAMachine === undefined ? undefined : { ...merged, host: merged.host ?? "", ambient: true }
}

/** An entry of `hosts`. Its name serves as the alias when it has no `host`. */
export const namedTarget = (name: string, ssh: SshConfig): SshTarget => ({ host: name, ...ssh, ambient: true })

/** A per-call target borrows nothing from the config or the environment. */
export const callTarget = ({ password, passphrase, ...rest }: CallSsh): SshTarget => ({
  ...rest,
  ...secrets(password, passphrase),
  ambient: false,
})

/** A whole `user:password@host` given as the host is refused, and must not be shown on the way. */
const shownHost = (host: string) => (host.includes("@") ? `…${host.slice(host.lastIndexOf("@"))}` : host)

export const addressOf = ({ user, host: given, port }: Pick<SshTarget, "user" | "host" | "port">): string => {
  const host = shownHost(given)
  const withPort = port === undefined || port === 22 ? host : `${host.includes(":") ? `[${host}]` : host}:${port}`
  return user === undefined ? withPort : `${user}@${withPort}`
}

/** These go into questions, errors and known_hosts, where a wildcard or a line break would mislead and a key would leak. */
export const targetProblem = ({
  host,
  user,
  port,
  privateKeyPath,
}: Pick<SshTarget, "user" | "host" | "port" | "privateKeyPath">) => {
  if (/PRIVATE KEY|\p{Cc}/u.test(privateKeyPath ?? ""))
    return "privateKeyPath takes the path of a key file, not the key's text."
  if (host === "") return "An SSH login is configured but no machine. Set ssh.host or SSH_HOST."
  if (!/^[\p{L}\p{N}._:%-]{1,255}$/u.test(host) || /^[^:]*:[^:]*$/.test(host)) {
    return `${JSON.stringify(shownHost(host).slice(0, 80))} is not a host name or address. Give the user and the port as their own settings.`
  }
  if (user === "") return `No user is set for ${host}. Set its user (SSH_USER for the default machine).`
  if (user !== undefined && !/^\P{C}{1,256}$/u.test(user))
    return `The user name for ${host} is too long or holds a control character.`
  if (port !== undefined && !(Number.isInteger(port) && port >= 1 && port <= 65_535)) {
    return `The port for ${host} is not a number from 1 to 65535. Check SSH_PORT and ~/.ssh/config.`
  }
  return undefined
}
