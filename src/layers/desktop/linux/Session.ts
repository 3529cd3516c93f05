/** Opens a user's graphical session: its two buses, its X server and a shell. */
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { HelperStartFailed, NobodyLoggedOn } from "../../../domain/desktop/connectionErrors.ts"
import {
  chooseSession,
  cookiesIn,
  displayNumberOf,
  type Environment,
  isWayland,
  SESSION_VARIABLES,
} from "../../../domain/desktop/linux/session.ts"
import { openBus, socketOf } from "./bus.ts"
import { type Machine, NotOpened } from "./Machine.ts"
import { makeReadings } from "./Pending.ts"
import { openShell, type Shell, word } from "./shell.ts"
import { openX11 } from "./x11.ts"

/** sshd allows ten sessions on a connection unless it is told otherwise. */
const SCRIPTS_AT_ONCE = 4

const SURVEY = `id -u; id -un; echo $(uname -n) $(cat /etc/machine-id 2>/dev/null); . /etc/os-release; echo "$PRETTY_NAME"
set --; for p in /proc/[0-9]*; do [ -O "$p" ] && set -- "$@" "$p/environ"; done
grep -zaHE '^(${SESSION_VARIABLES})=' "$@" | tr '\\n\\0' ' \\n'`

const withoutForwarding =
  "sshd forbids forwarding Unix sockets. Set AllowStreamLocalForwarding and AllowTcpForwarding to yes in sshd_config, or run farhand agent --desktop in that session."

const openDisplay = Effect.fnUntraced(function* (
  machine: Machine,
  shell: Shell,
  env: Environment,
  onEnd: (reason: string) => void,
) {
  const number = displayNumberOf(env)
  if (number === undefined) return yield* new NotOpened({ message: "its X display is on another machine" })
  const file = env.XAUTHORITY ? word(env.XAUTHORITY) : ".Xauthority"
  const hex = (yield* shell(`od -An -v -tx1 ${file}`)).replace(/\s/g, "")
  // The file may also hold the cookies of other machines that share this home.
  const tries = [...cookiesIn(Buffer.from(hex, "hex"), number).slice(0, 8), undefined].map((cookie) =>
    Effect.flatMap((machine.connectToX ?? machine.connect)(`/tmp/.X11-unix/X${number}`), (stream) =>
      openX11(stream, cookie, onEnd),
    ),
  )
  return yield* Effect.firstSuccessOf(tries)
})

/** `ownEnv` is this process's, when it runs inside the session. `onEnd` is told when any part is lost. */
export const openSession = Effect.fnUntraced(function* (
  machine: Machine,
  ownEnv: Environment | undefined,
  onEnd: (reason: string) => void,
) {
  const host = machine.label
  const explain = (what: string, advice: string) =>
    Effect.mapError(({ message, forbidden }: { message: string; forbidden?: boolean }) => {
      const problem = forbidden
        ? withoutForwarding
        : `${what} could not be opened (${JSON.stringify(message)}). ${advice}`
      return new HelperStartFailed({ host, stage: "channel", problem })
    })
  const shell = yield* openShell(machine, onEnd).pipe(explain("a shell", "Check that this user may run commands."))
  const [uid, user = "", identity = "", system = "", ...variables] = (yield* shell(SURVEY)).split("\n")
  const found = ownEnv ?? chooseSession(variables)
  if (found === undefined) return yield* new NobodyLoggedOn({ host })
  const env: Environment = { DBUS_SESSION_BUS_ADDRESS: `unix:path=/run/user/${uid}/bus`, ...found }

  const busAt = (address: string, onEnd?: (reason: string) => void) =>
    Effect.flatMap(machine.connect(socketOf(address) ?? address), (stream) => openBus(stream, onEnd))
  const buses = Effect.gen(function* () {
    const session = yield* busAt(env.DBUS_SESSION_BUS_ADDRESS!, onEnd).pipe(
      explain(
        "the session bus",
        "Check that sshd has AllowStreamLocalForwarding yes, and that the session runs D-Bus.",
      ),
    )
    return yield* Effect.gen(function* () {
      const address = yield* session.call<string>("org.a11y.Bus", "/org/a11y/bus", ["org.a11y.Bus", "GetAddress"])
      return { sessionBus: session, a11yAddress: address, a11yBus: yield* busAt(address, onEnd) }
    }).pipe(explain("the accessibility bus", "Install the package at-spi2-core there."))
  })
  const display = isWayland(env)
    ? Effect.undefined
    : openDisplay(machine, shell, env, onEnd).pipe(explain("the X display", "Check that this user is logged on there."))
  const [connections, x] = yield* Effect.all([buses, display], { concurrency: 2 })
  const scope = yield* Effect.scope

  return {
    ...connections,
    /** Absent under Wayland. */
    x,
    machine,
    shell,
    env,
    user,
    identity,
    system: `${system || "Linux"}, ${x ? "X11" : "Wayland"}`,
    scope,
    scripts: Semaphore.makeUnsafe(SCRIPTS_AT_ONCE),
    /** Begins a reading, whose answers are all of one moment. */
    reading: makeReadings(),
    /** A connection straight to an app. */
    connectTo: (address: string) => Scope.provide(busAt(address), scope),
    /** A second connection to the accessibility bus, for the caller's scope. */
    visitA11yBus: busAt(connections.a11yAddress, () => {}),
  }
})

export type Session = Effect.Success<ReturnType<typeof openSession>>

/** Makes one value for each session, when it is first needed. */
export const perSession = <A>(make: (session: Session) => A) => {
  const made = new WeakMap<Session, A>()
  return (session: Session) => made.get(session) ?? made.set(session, make(session)).get(session)!
}

/** Gives a script the session's variables. */
export const exportsOf = (env: Environment) =>
  `export ${Object.entries(env)
    .map(([name, value]) => `${name}=${word(value)}`)
    .join(" ")}`
