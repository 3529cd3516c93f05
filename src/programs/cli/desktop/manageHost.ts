import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidTarget, NoTarget } from "../../../domain/desktop/connectionErrors.ts"
import { parseDestination } from "../../../domain/desktop/ssh/sshConfig.ts"
import { defaultTarget } from "../../../domain/desktop/ssh/SshTarget.ts"
import { ApprovalDenied } from "../../../domain/errors.ts"
import { type Check, diagnose } from "../../../layers/desktop/diagnose.ts"
import { type Route, configuredRoutes, sshRoute } from "../../../layers/desktop/routes.ts"
import { pairedRoute } from "../../../layers/desktop/relay/pairedMachines.ts"
import { SshTransportLive } from "../../../layers/desktop/SshTransportLive.ts"
import { uninstallHelper } from "../../../layers/desktop/uninstallHelper.ts"
import { RelayClientLive } from "../../../layers/fleet/client/RelayClientLive.ts"
import { ApprovalGate } from "../../../services/ApprovalGate.ts"
import { SshTransport } from "../../../services/desktop/SshTransport.ts"
import { Settings } from "../../../services/Settings.ts"
import { ExitCode, setExitCode } from "../exitCodes.ts"
import { CommandServices } from "../services.ts"

interface Options {
  readonly host: string | undefined
  readonly config: string | undefined
}

/** The person typed it, so unlike a model's `host` it may also be any SSH destination, reached with their own keys. */
const routeNamed = Effect.fnUntraced(function* (name: string | undefined) {
  const settings = yield* Settings
  const { all, named, names, byDefault } = configuredRoutes(settings)
  if (name === undefined) return byDefault ?? (yield* new NoTarget({ known: names }))
  const configured =
    named(name) ??
    all.find((route) => route.kind === "ssh" && (route.target.host === name || route.host.label === name))
  if (configured) return configured

  // A login that is set for no machine in particular is meant for this one.
  const login = defaultTarget(settings.config.ssh, settings.env)
  const destination: Route = sshRoute("default", {
    ...(login?.host === "" && login),
    ...parseDestination(name),
    ambient: true,
  })
  if (/[@:]/.test(name)) return destination
  return yield* Effect.catchTag(pairedRoute(name, names), "UnknownHost", () => Effect.succeed(destination))
})

const services = (config: string | undefined) =>
  Layer.provideMerge(Layer.merge(SshTransportLive, RelayClientLive), CommandServices(config))

const row = ({ name, status, detail }: Check) =>
  `${{ ok: "ok", failed: "FAILED", "not checked": "-" }[status].padEnd(8)}${name.padEnd(17)}${detail}`.trimEnd()

export const doctor = ({ host, config, json }: Options & { readonly json: boolean }) =>
  Effect.gen(function* () {
    const route = yield* routeNamed(host)
    if (!json) yield* Console.error(`Checking ${route.host.label}`)
    const checks = yield* diagnose(route)
    const ok = checks.every(({ status }) => status === "ok")
    yield* Console.log(json ? JSON.stringify({ ok, host: route.host.label, checks }) : checks.map(row).join("\n"))
    if (!ok) yield* setExitCode(ExitCode.failed)
  }).pipe(Effect.provide(services(config)))

/** Stands in for the person, who gave the answer beforehand. */
const acceptingOnly = (fingerprint: string) =>
  Layer.succeed(ApprovalGate, {
    ask: ({ machine, act }) =>
      act.split(" ").includes(fingerprint)
        ? Effect.void
        : Effect.fail(
            new ApprovalDenied({ reason: `--fingerprint names another key than the one in: on ${machine}, ${act}.` }),
          ),
  })

export const trust = ({ host, config, fingerprint }: Options & { readonly fingerprint: string | undefined }) =>
  Effect.gen(function* () {
    const route = yield* routeNamed(host)
    if (route.kind !== "ssh")
      return yield* new InvalidTarget({
        problem: `${route.host.label} is not reached over SSH, so it has no host key.`,
      })
    const transport =
      fingerprint === undefined ? SshTransportLive : Layer.provide(SshTransportLive, acceptingOnly(fingerprint))
    const trusted = yield* Effect.provide(
      SshTransport.use((ssh) => ssh.trust({ ...route.target, strictHostKeyChecking: true })),
      transport,
    )
    if (fingerprint !== undefined && trusted !== fingerprint) {
      return yield* new InvalidTarget({
        problem: `${route.host.label} is already trusted, but by the key ${trusted}. Compare that with the machine's keys.`,
      })
    }
    yield* Console.log(`${route.host.label} is trusted: ${trusted}`)
  }).pipe(Effect.provide(Layer.provideMerge(RelayClientLive, CommandServices(config))))

export const uninstall = ({ host, config }: Options) =>
  Effect.gen(function* () {
    const route = yield* routeNamed(host)
    yield* uninstallHelper(route)
    yield* Console.log(`The helper is gone from ${route.host.label}.`)
  }).pipe(Effect.provide(services(config)))
