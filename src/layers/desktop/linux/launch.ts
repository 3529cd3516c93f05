/** Starts an app by its program's name or its menu name, in a session of its own, so that it outlives the connection. */
import * as Effect from "effect/Effect"
import { Ambiguous, NotFound, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted, quotedLabel } from "../../../domain/desktop/labels.ts"
import { commandOf, entriesNamed, menuEntries } from "../../../domain/desktop/linux/programs.ts"
import type { Listing } from "../../../domain/desktop/protocol/looks.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import { fileNameOf } from "../../../domain/desktop/windowRules.ts"
import { snapshotIfPossible } from "./listing.ts"
import { pause, until } from "./Pending.ts"
import { readProcesses } from "./processes.ts"
import { exportsOf, type Session } from "./Session.ts"
import { word } from "./shell.ts"
import type { Window } from "./Window.ts"
import { isListed, readDesktop, readUnlocked, withId } from "./desktop.ts"

/** These last only as long as the app, unlike the desktop's own switch. */
const SHOW_ELEMENTS = { ACCESSIBILITY_ENABLED: "1", GNOME_ACCESSIBILITY: "1", QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1" }
const ELEMENTS_MS = 3000
/** How long a window may still come once the program has handed over to a running copy of itself and ended. */
const HANDED_OVER_MS = 1500

const MENU = `IFS=:; for d in \${XDG_DATA_HOME:-$HOME/.local/share} \${XDG_DATA_DIRS:-/usr/local/share:/usr/share}; do
grep -aHE '^(.?.?.?\\[|(Name(\\[.*\\])?|Exec|Path|Terminal|Hidden|NoDisplay) *=)' "$d"/applications/*.desktop "$d"/applications/*/*.desktop; done`

/** "" if there is no such program. */
const pathOf = ({ shell, env }: Session, name: string) => {
  const program = name.startsWith("~/") ? `"$HOME"/${word(name.slice(2))}` : word(name)
  const lookUp = `p=${program}; case $p in */*) set -- "$p";; *) IFS=:; for d in $PATH; do case $d in /*) set -- "$@" "$d/$p";; esac; done;; esac
for p; do [ -f "$p" ] && [ -x "$p" ] && printf %s "$p" && break; done`
  return shell(`${exportsOf(env)}; ${lookUp}`)
}

const commandFor = Effect.fnUntraced(function* (session: Session, name: string, args: ReadonlyArray<string>) {
  const { shell, env } = session
  const path = yield* pathOf(session, name)
  if (path) return { command: [path, ...args], folder: undefined }
  const [entry, ...others] = entriesNamed(menuEntries((yield* shell(`${exportsOf(env)}; ${MENU}`)).split("\n")), name)
  if (entry === undefined) return yield* new NotFound({ reason: "app", detail: quoted(name) })
  if (others.length > 0) {
    const matches = [entry, ...others]
      .slice(0, 20)
      .map(({ id, names }) => ({ key: id, description: `${quotedLabel(names[0] ?? id)} (${quoted(id)})` }))
    return yield* new Ambiguous({ detail: quoted(name), matches })
  }
  if (entry.inTerminal)
    return yield* new Unsupported({
      detail: `${quoted(name)} has no window of its own. Start a terminal that runs it.`,
    })
  const command = commandOf(entry.exec, args)
  const [program = ""] = command
  // One that starts in a folder of its own may be found from there.
  if (entry.folder === undefined && !(yield* pathOf(session, program))) {
    const detail = `${quoted(name)}: its menu entry runs ${quoted(program)}, which is not installed or not on the session's PATH`
    return yield* new NotFound({ reason: "app", detail })
  }
  return { command, folder: entry.folder }
})

/**
 * Prints the pid, and leaves the exit code in a file for as long as anybody may ask. Where systemd runs the session,
 * the app gets a scope of its own, because the SSH login's scope may be killed with the login.
 */
const startScript = (session: Session, command: ReadonlyArray<string>, folder: string | undefined, note: string) => {
  const watch = `"$@" & echo $! >"$0"; wait $!; code=$?; [ -e "$0" ] && echo $code >>"$0"`
  return `${exportsOf({ ...session.env, ...SHOW_ELEMENTS })}; unset SSH_CLIENT SSH_CONNECTION SSH_TTY SSH_AUTH_SOCK
${folder ? `cd ${word(folder)}` : ""}
scope='systemd-run --user --scope --quiet --collect'; $scope true >/dev/null || scope=
: >${note}; setsid $scope sh -c ${word(watch)} ${note} ${command.map(word).join(" ")} >/dev/null 2>&1 & echo $!`
}

/** An app joins the accessibility bus a moment after it shows its window. */
const firstReading = (session: Session, windowId: number, list: Listing) => {
  const windowNow = () =>
    Effect.map(readDesktop(session), (desktop) => ({ desktop, window: withId(desktop, windowId) }))
  const reading = Effect.fnUntraced(function* () {
    const { desktop, window } = yield* windowNow()
    const snapshot = yield* snapshotIfPossible(desktop, window, list)
    // A busy app answers only when it is done, and by then it may have closed the window.
    return { snapshot, isGone: !window || !(yield* windowNow()).window }
  })
  return until(ELEMENTS_MS, reading, ({ snapshot, isGone }) => isGone || snapshot?.elements.length)
}

export const launch = Effect.fnUntraced(function* (
  session: Session,
  { name, args = [], waitMs = 6000, list }: OpParams<"launch">,
) {
  if ([name, ...args].some((text) => text.includes("\0")))
    return yield* new Unsupported({ detail: "A name or argument holds a zero byte." })
  const before = yield* readUnlocked(session)
  const { command, folder } = yield* commandFor(session, name, args)
  const note = `"\${XDG_RUNTIME_DIR:-$HOME}/.farhand-${crypto.randomUUID()}"`
  const inSession = (script: string) => session.shell(`${exportsOf(session.env)}; ${script}`)
  yield* Effect.addFinalizer(() => Effect.sync(() => void inSession(`rm -f ${note}`)))
  const leader = Number(yield* session.shell(startScript(session, command, folder, note)))
  const stem = fileNameOf(command[0]!).toLowerCase()

  let endedAt = Infinity
  const probe = Effect.gen(function* () {
    yield* pause(40)
    const noted = inSession(`cat ${note}`)
    const desktop = yield* readDesktop(session)
    const [pid, exitCode] = (yield* noted).split("\n").filter(Boolean).map(Number)
    if (exitCode !== undefined) endedAt = Math.min(endedAt, Date.now())
    const fresh = desktop.windows.filter(
      (window) => isListed(window) && window.viewable && !withId(before, window.info.windowId),
    )
    const processes =
      fresh.length > 0
        ? yield* readProcesses(
            session,
            fresh.map(({ info }) => info.processId),
          )
        : []
    const isOurs = ({ info }: Window) =>
      processes.some(({ processId, sessionId }) => processId === info.processId && sessionId === leader)
    // Many apps ask a copy that is already running to open the window, and then end.
    const isOfThatApp = ({ info }: Window) =>
      [info.className, fileNameOf(info.executablePath ?? "")].some((text) =>
        `${text.toLowerCase()}-`.startsWith(`${stem}-`),
      )
    const isOver = Date.now() > endedAt + HANDED_OVER_MS
    const handedOver =
      exitCode === 0 ? (isOver ? desktop.windows.filter(isListed) : fresh).find(isOfThatApp) : undefined
    const window = fresh.find(isOurs) ?? handedOver
    return { pid, exitCode, window, isOver: isOver && exitCode !== 0 }
  })
  const end = Date.now() + waitMs
  for (;;) {
    const {
      pid = null,
      exitCode,
      window,
    } = yield* until(
      end - Date.now(),
      () => probe,
      (now) => now.window || now.isOver,
    )
    if (window === undefined) {
      const path = command[0]!.startsWith("/") ? command[0]! : null
      return { processId: pid, executablePath: path, reused: false, ...(exitCode !== undefined && { exitCode }) }
    }
    const { processId, executablePath, windowId } = window.info
    const { snapshot, isGone } = list
      ? yield* firstReading(session, windowId, list)
      : { snapshot: undefined, isGone: false }
    // A splash screen gives way to the app's window, and Qt may make a dialog's window twice.
    if (isGone && Date.now() < end + ELEMENTS_MS) continue
    const reused = withId(before, windowId) !== undefined
    const shown = !isGone && { window: snapshot?.window ?? window.info, ...(snapshot && { snapshot }) }
    return { processId, executablePath, reused, ...shown }
  }
}, Effect.scoped)
