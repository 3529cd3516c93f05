import { createHmac, randomBytes } from "node:crypto"
import { hostname } from "node:os"
import type { CallSsh, Host } from "../../domain/desktop/Host.ts"
import {
  type SshTarget,
  addressOf,
  callTarget,
  defaultTarget,
  namedTarget,
} from "../../domain/desktop/ssh/SshTarget.ts"
import { holdSecrets } from "../../domain/secrets/held.ts"
import type { Settings } from "../../services/Settings.ts"

/** The way to a host. Unlike a `Host`, it can hold secrets. */
export type Route = { readonly host: Host } & (
  | { readonly kind: "local" }
  | { readonly kind: "ssh"; readonly target: SshTarget }
  | { readonly kind: "paired"; readonly machineId: string }
)

export type ConfiguredRoute = Exclude<Route, { kind: "paired" }> & { readonly host: { readonly name: string } }

/** Within one config a name stands for one set of credentials, so the id needs no digest and outlives the process. */
export const sshRoute = (name: string, target: SshTarget): ConfiguredRoute => {
  const address = addressOf(target)
  const label = name === "default" || name === address ? address : `${name} (${address})`
  return { kind: "ssh", target, host: { id: `ssh:${name}:${address}`, label, name } }
}

/** The machines that the config names, and the one that a call gets when it names none. */
export const configuredRoutes = ({ config, env }: Settings["Service"], platform = process.platform) => {
  const ssh = defaultTarget(config.ssh, env)
  const local: ConfiguredRoute = {
    kind: "local",
    host: { id: "local", label: `this machine (${hostname()})`, name: "local" },
  }
  const listed = Object.entries(config.hosts).map(([name, entry]) => sshRoute(name, namedTarget(name, entry)))
  const hasDesktop = platform === "win32" || (platform === "linux" && Boolean(env.DISPLAY || env.WAYLAND_DISPLAY))
  const builtIn = [...(ssh ? [sshRoute("default", ssh)] : []), ...(hasDesktop ? [local] : [])]
  const all = [...builtIn.filter(({ host }) => !Object.hasOwn(config.hosts, host.name)), ...listed]
  // On Linux the configured machines come first, as they did when it had no desktop of its own to offer.
  const candidates = platform === "linux" && all.length > 1 ? all.filter((route) => route !== local) : all
  const byDefault =
    candidates.find(({ host }) => host.name === "default") ?? candidates.find(({ kind }) => kind === "local")
  const named = (name: string) =>
    all.find(({ host }) => host.name === name) ?? all.find(({ host }) => host.name.toLowerCase() === name.toLowerCase())
  return {
    all,
    named,
    names: all.map(({ host }) => host.name),
    byDefault: byDefault ?? (candidates.length === 1 ? candidates[0] : undefined),
  }
}

/** Keyed, so that an id that gets stored or shown cannot be used to test guesses at the password. */
const digestKey = randomBytes(32)

export const perCallRoute = (ssh: CallSsh): Route & { readonly kind: "ssh" } => {
  const target = callTarget(ssh)
  // As `Settings` does for the configured ones.
  holdSecrets([ssh.password, ssh.passphrase])
  const digest = createHmac("sha256", digestKey)
    .update(JSON.stringify([ssh.password, ssh.privateKeyPath, ssh.passphrase]))
    .digest("hex")
  return {
    kind: "ssh",
    target,
    host: { id: `call:${addressOf(target)}:${digest.slice(0, 24)}`, label: addressOf(target) },
  }
}
