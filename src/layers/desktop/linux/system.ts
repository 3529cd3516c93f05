/** Files, scripts and the ending of processes, through the machine's `sh`. */
import * as Effect from "effect/Effect"
import { FileTooLarge, HelperFailed, NotFound, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import { until } from "./Pending.ts"
import { readProcesses } from "./processes.ts"
import { exportsOf, type Session } from "./Session.ts"
import { runScript, startScript, word } from "./shell.ts"
import { isListed, readDesktop } from "./desktop.ts"

const ENDS_MS = 3000

const noShell = ({ message }: { message: string }) =>
  new HelperFailed({ detail: `No shell could be started: ${quoted(message)}.` })

/** The script gets the full path as `$p`. It prints a word for what happened, a zero byte, and then any data. */
const onFile = Effect.fnUntraced(function* (session: Session, path: string, script: string, input?: Uint8Array) {
  if (path.includes("\0")) return yield* new Unsupported({ detail: "A path cannot hold a zero byte." })
  const prelude = `p=${word(path.replace(/^~(\/|$)/, ""))}; case $p in /*) ;; *) p=$HOME\${p:+/}$p;; esac
say() { printf '%s\\0' "$1"; }; stop() { say "$1"; exit; }; say "$p"`
  const output = yield* session.scripts.withPermit(
    Effect.mapError(runScript(session.machine, `${prelude}\n${script}`, input), noShell),
  )
  const first = output.indexOf(0)
  const second = output.indexOf(0, first + 1)
  if (second < 0)
    return yield* new HelperFailed({ detail: `The shell ended before it had finished with ${quoted(path)}.` })
  const [full, verdict] = [output.toString("utf8", 0, first), output.toString("utf8", first + 1, second)]
  if (verdict === "missing") return yield* new NotFound({ reason: "file", detail: quoted(full) })
  if (!/^\d*$/.test(verdict)) return yield* new Unsupported({ detail: `${quoted(full)} ${quoted(verdict.trim())}.` })
  return { path: full, size: Number(verdict), data: output.subarray(second + 1) }
})

export const fileRead = Effect.fnUntraced(function* (session: Session, { path, maxBytes }: OpParams<"fileRead">) {
  const script = `[ -e "$p" ] || stop missing; [ -f "$p" ] || stop 'is not a plain file'; [ -r "$p" ] || stop 'may not be read'
n=$(stat -Lc %s "$p"); say $n; [ $n -gt ${maxBytes} ] || head -c ${maxBytes + 1} "$p"`
  const file = yield* onFile(session, path, script)
  const sizeBytes = Math.max(file.size, file.data.length)
  if (sizeBytes > maxBytes) return yield* new FileTooLarge({ path: file.path, sizeBytes, maxBytes })
  if (file.data.length < file.size && !file.path.startsWith("/sys/")) {
    return yield* new HelperFailed({
      detail: `${quoted(file.path)} changed or broke off while it was read. Try again.`,
    })
  }
  return { result: { path: file.path }, bytes: file.data }
})

/** A link that breaks leaves the old file: the draft takes its place only once it is whole. */
export const fileWrite = (session: Session, { path, createDirectories }: OpParams<"fileWrite">, bytes: Uint8Array) => {
  const script = `[ -L "$p" ] && p=$(readlink -f "$p"); [ -e "$p" ] && [ ! -f "$p" ] && stop 'is not a plain file'
[ -e "$p" ] && [ ! -w "$p" ] && stop 'may not be written'
d=\${p%/*}/; ${createDirectories ? `e=$(mkdir -p "$d" 2>&1) || stop "$e"` : `[ -d "$d" ] || stop missing`}
trap '' HUP PIPE; t=$(mktemp "$d.farhand-XXXXXX" 2>&1) || stop "$t"; trap 'rm -f "$t"' EXIT
e=$(cat 2>&1 >"$t") || stop "$e"; [ $(wc -c <"$t") -eq ${bytes.length} ] || stop 'arrived in part'
if [ -e "$p" ]; then chmod $(stat -c %a "$p") "$t"; else chmod =rw "$t"; fi
e=$(mv -f "$t" "$p" 2>&1) || stop "$e"; say ''`
  return Effect.map(onFile(session, path, script, bytes), (file) => ({ path: file.path, bytesWritten: bytes.length }))
}

export const fileDelete = (session: Session, { path }: OpParams<"fileDelete">) =>
  onFile(session, path, `[ -e "$p" ] || [ -L "$p" ] || stop missing; e=$(rm -d -- "$p" 2>&1) || stop "$e"; say ''`)

export const fileList = (session: Session, { path, maxEntries }: OpParams<"fileList">) => {
  const script = `[ -e "$p" ] || stop missing; [ -d "$p" ] || stop 'is not a folder'; [ -r "$p" ] || stop 'may not be read'
say ''; find "$p/" -mindepth 1 -maxdepth 1 -printf '%Y %s %T@ %f\\0' | head -z -n ${maxEntries + 1}`
  return Effect.map(onFile(session, path, script), (folder) => {
    const entries = folder.data
      .toString()
      .split("\0")
      .slice(0, -1)
      .map((line) => {
        const [type, size, seconds, ...name] = line.split(" ")
        const kind = type === "d" ? ("directory" as const) : ("file" as const)
        const modifiedAt = new Date(Number(seconds) * 1000).toISOString()
        return { name: name.join(" "), kind, sizeBytes: kind === "file" ? Number(size) : 0, modifiedAt }
      })
    const shown = entries.slice(0, maxEntries).toSorted((a, b) => a.name.localeCompare(b.name))
    return { path: folder.path, entries: shown, truncated: entries.length > maxEntries }
  })
}

/** The script and all that it started are ended at its deadline, on cancel, and when the link breaks. */
export const runShell = Effect.fnUntraced(function* (
  session: Session,
  { script, timeoutMs, maxOutputLength }: OpParams<"powershell">,
) {
  const maxBytes = maxOutputLength * 4
  const wrapper = `${exportsOf(session.env)}; trap '' HUP PIPE; d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT
printf %s ${word(script)} >"$d/script"; mkfifo "$d/1" "$d/2"
for n in 1 2; do { stdbuf -o0 head -c ${maxBytes + 1} >"$d/out$n"; cat >/dev/null; : >"$d/end$n"; } <"$d/$n" >/dev/null 2>&1 & done
exec 3<&0; trap - HUP PIPE
setsid "$(command -v bash || echo sh)" "$d/script" >"$d/1" 2>"$d/2" 3<&- & pid=$!
trap '' HUP PIPE
{ timeout ${timeoutMs / 1000} cat <&3; [ -d "$d" ] && [ ! -e "$d/done" ] && : >"$d/late" && kill -9 -$pid; } >/dev/null 2>&1 &
wait $pid; code=$?; : >"$d/done"; [ -e "$d/late" ] && code=late
for n in $(seq 50); do [ -e "$d/end1" ] && [ -e "$d/end2" ] && break; sleep 0.01; done
printf '%s %s %s\\n' $code $(wc -c <"$d/out1") $(wc -c <"$d/out2"); cat "$d/out1" "$d/out2"`
  const chunks: Array<Buffer> = []
  const running = Effect.gen(function* () {
    const { ended } = yield* Effect.mapError(
      startScript(session.machine, wrapper, (chunk) => chunks.push(chunk)),
      noShell,
    )
    yield* ended
  })
  yield* session.scripts.withPermit(Effect.scoped(running))
  const output = Buffer.concat(chunks)
  const start = output.indexOf("\n") + 1
  const [code, ...sizes] = output.toString("utf8", 0, start).trim().split(" ")
  if (sizes.length !== 2)
    return yield* new HelperFailed({ detail: "The shell ended before it gave the script's result." })
  const [outBytes, errBytes] = sizes.map(Number) as [number, number]
  const stdout = output.toString("utf8", start, start + outBytes)
  const stderr = output.toString("utf8", start + outBytes, start + outBytes + errBytes)
  return {
    exitCode: code === "late" ? null : Number(code),
    stdout: stdout.slice(0, maxOutputLength),
    stderr: stderr.slice(0, maxOutputLength),
    truncated: Math.max(stdout.length, stderr.length) > maxOutputLength,
    timedOut: code === "late",
  }
})

const nameOf = ({ name, executablePath }: { name: string; executablePath: string | null }) =>
  executablePath?.split("/").at(-1) ?? name

export const listProcesses = Effect.fnUntraced(function* (session: Session) {
  const [processes, { windows, locked }] = yield* Effect.all([readProcesses(session), readDesktop(session)])
  const titleOf = (pid: number) =>
    (locked ? undefined : windows.findLast((each) => isListed(each) && each.info.processId === pid))?.info.title
  return processes.map((process) => {
    const { processId: pid, executablePath } = process
    return { pid, name: nameOf(process), executablePath, mainWindowTitle: titleOf(pid) ?? "" }
  })
})

/** Without `force`, a process that has windows is asked to close them, so that it can ask about unsaved work. */
export const kill = Effect.fnUntraced(function* (session: Session, { pid, name, force }: OpParams<"kill">) {
  const all = yield* readProcesses(session, pid === undefined ? undefined : [pid])
  const pids = all.filter((process) => name === undefined || nameOf(process) === name).map(({ processId }) => processId)
  if (pids.length === 0 || (pid === undefined && name === undefined)) {
    return yield* new NotFound({ reason: "process", detail: name === undefined ? `pid ${pid}` : quoted(name) })
  }
  const { x } = session
  const windows = force
    ? []
    : (yield* readDesktop(session)).windows.filter((each) => isListed(each) && pids.includes(each.info.processId))
  for (const { info } of windows) x?.request(info.windowId, "_NET_CLOSE_WINDOW", 0, 2)
  // A browser's other processes have no window, and end with the one that has.
  if (windows.length === 0) yield* session.shell(`kill -${force ? "KILL" : "TERM"} ${pids.join(" ")}`)
  const left = yield* until(
    windows.length > 0 && !x ? 0 : ENDS_MS,
    () => readProcesses(session, pids),
    ({ length }) => length === 0,
  )
  const reason =
    windows.length === 0
      ? "it still runs; it may be another user's, or ignore the signal"
      : x
        ? "it still runs, and may be asking about unsaved work; force ends it"
        : "under Wayland its windows cannot be asked to close; use its own Quit, or force"
  const failed = left.map(({ processId }) => ({ pid: processId, reason }))
  return { killedPids: pids.filter((each) => !failed.some(({ pid }) => pid === each)), failed }
})
