import * as Effect from "effect/Effect"
import { parseDestination } from "../../../domain/desktop/ssh/sshConfig.ts"
import { namedTarget, type SshTarget } from "../../../domain/desktop/ssh/SshTarget.ts"
import { InvalidRun } from "../../../domain/fleet/dispatchErrors.ts"
import { SILENCE_MS } from "../../../domain/fleet/ssh/messages.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { AnySshHost } from "../../../services/fleet/SshFleet.ts"
import type { Settings } from "../../../services/Settings.ts"
import { configuredRoutes, sshRoute } from "../../desktop/routes.ts"

const MAX_HOSTS = 64
const MAX_NAME_LENGTH = 128

export interface SshHost {
  readonly name: string
  readonly label: string
  /** As the desktop tools know it. */
  readonly hostId: string
  /** The same in every run, so that timings and history follow the machine. */
  readonly machineId: string
  readonly target: SshTarget
}

const invalid = (problem: string) => new InvalidRun({ code: "W2M_BAD_MODE", problem })

/** A name is looked for in the config first. Any other goes to `~/.ssh/config`, as it would for `ssh`. */
export const sshHosts = Effect.fnUntraced(function* (settings: Settings["Service"], names: ReadonlyArray<string>) {
  if (names.length === 0 || names.length > MAX_HOSTS) return yield* invalid(`ssh takes 1 to ${MAX_HOSTS} hosts.`)
  if (names.some((name) => name.length > MAX_NAME_LENGTH || /\p{Cc}|^[^@:]*:[^@]*@/u.test(name.replace("ssh://", ""))))
    return yield* invalid("an SSH host is a name or user@host:port. Put a password under hosts in the config.")
  const anyHost = yield* AnySshHost
  const configured = configuredRoutes(settings)
  const hosts = new Map<string, SshHost>()
  for (const given of names) {
    const found = configured.named(given)
    const route = found?.kind === "ssh" ? found : sshRoute(given, namedTarget(given, parseDestination(given)))
    if (route.kind !== "ssh" || !(anyHost || route.target.allowCommands)) {
      const open = configured.all.flatMap((one) =>
        one.kind === "ssh" && one.target.allowCommands ? one.host.name : [],
      )
      return yield* invalid(
        `${JSON.stringify(given)} does not take commands. Only the user can change that, with allowCommands: true in ` +
          `its entry under hosts in the Farhand config.${open.length > 0 ? ` These do: ${listed(open, 20)}.` : ""}`,
      )
    }
    const { name, label, id: hostId } = route.host
    const target = { ...route.target, asLocalUser: true, silenceMs: SILENCE_MS }
    hosts.set(name, { name, label, hostId, machineId: `ssh-${sha256(name).slice(0, 16)}`, target })
  }
  return [...hosts.values()]
})
