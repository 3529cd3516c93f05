/**
 * The X server keeps a key down, and a borrowed keycode mapped, when its client vanishes. So a few lines of `sh` wait
 * on the machine itself, and undo both when the link closes or falls silent.
 */
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { pending } from "./Pending.ts"
import { exportsOf, perSession, type Session } from "./Session.ts"
import { startScript, word } from "./shell.ts"

const SILENT_SECONDS = 15
const HEARTBEAT_MS = 3000

export interface Leftovers {
  readonly keys: Iterable<number>
  readonly buttons: Iterable<number>
  readonly keycodes: Iterable<number>
}

/** at-spi2-registryd can fake input, and one of these two programs comes with every desktop. */
const script = ({ env, a11yAddress }: Session) => `${exportsOf(env)}; trap '' HUP PIPE
bus=${word(a11yAddress)} to=org.a11y.atspi.Registry at=/org/a11y/atspi/registry/deviceeventcontroller
fake() {
  m=org.a11y.atspi.DeviceEventController.Generate$1Event
  dbus-send --bus="$bus" --print-reply --dest=$to $at $m $2 || gdbus call -a "$bus" -d $to -o $at -m $m $3
}
key() { fake Keyboard "int32:$1 string: uint32:1" "$1 '' 1"; }
button() { fake Mouse "int32:-1 int32:-1 string:b$1r" "-- -1 -1 b$1r"; }
keycode() { xmodmap -e "keycode $1 ="; }
echo
while :; do
  if [ -z "$undo" ]; then IFS= read -r undo || exit; continue; fi
  if next=$(timeout ${SILENT_SECONDS} sh -c 'IFS= read -r line && printf %s "$line"'); then undo=$next
  else eval "$undo" >/dev/null 2>&1; exit; fi
done`

const stateOf = perSession(() => ({ line: "", write: undefined as ((line: string) => void) | undefined }))

/** Says what there is to undo from now on. The first call waits until the script is listening. */
export const setLeftovers = Effect.fnUntraced(function* (session: Session, { keys, buttons, keycodes }: Leftovers) {
  const state = stateOf(session)
  const commands = Object.entries({ key: keys, button: buttons, keycode: keycodes })
  state.line = commands.flatMap(([command, codes]) => [...codes].map((code) => `${command} ${code}`)).join("; ")
  if (state.write === undefined && state.line !== "") {
    const listening = pending<void>()
    const starting = startScript(
      session.machine,
      script(session),
      (chunk) => chunk.length > 0 && listening.settle(Effect.void),
    )
    const { stream, ended } = yield* Scope.provide(starting, session.scope)
    yield* Effect.raceFirst(listening.answer, ended)
    state.write = (line) => void (stream.writable && stream.write(`${line}\n`))
    const heartbeat = setInterval(() => state.line && state.write?.(state.line), HEARTBEAT_MS).unref()
    const stopped = Effect.sync(() => {
      clearInterval(heartbeat)
      state.write = undefined
    })
    yield* Effect.forkIn(Effect.ensuring(ended, stopped), session.scope)
  }
  state.write?.(state.line)
})
