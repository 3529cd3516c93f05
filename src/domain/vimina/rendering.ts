/** What a model sees of each result. */
import { counted } from "../counted.ts"
import { quoted } from "../desktop/labels.ts"
import { words } from "../desktop/outline.ts"
import { lines, withoutCause } from "../desktop/rendering.ts"
import { untrusted } from "../untrusted.ts"
import type { Done, FoundControl, ListedWindow, Scan, ScriptReport } from "./results.ts"

const LOG_TAIL = 50
/** These are closed unless they say otherwise. */
const OPENS = /^(?:MenuItem|ComboBox)$/

const controlLine = (
  {
    label,
    type,
    name,
    value,
    centerX,
    centerY,
    width,
    height,
    enabled,
    states = [],
  }: Omit<FoundControl, "ok" | "found">,
  withPlace = !name && !value,
) =>
  words(
    label,
    type,
    name && quoted(name),
    value && `= ${quoted(value)}`,
    withPlace && centerX !== undefined && `centre=${centerX},${centerY} ${width}x${height}`,
    enabled === false && "disabled",
    ...states.filter((state) => state !== "collapsed" || !OPENS.test(type ?? "")),
  )

const LEGEND = "label, type, name"

export const renderScan = ({ windowTitle, controls, nextOffset, notes, since }: Scan): string => {
  const same = new Set(since?.same)
  const listed = controls.filter(({ label }) => !same.has(label))
  return lines(
    since
      ? `${counted(same.size, "control")} as in the last scan, ${listed.length} new or changed. full: true lists all.`
      : `${counted(controls.length, "control")} (${LEGEND}):`,
    untrusted(
      lines(
        `Window ${quoted(windowTitle)}`,
        ...listed.map((control) => controlLine(control)),
        since && since.ended.length > 0 && `Gone: ${since.ended.join(" ")}`,
        ...notes.map(withoutCause),
      ),
    ),
    nextOffset !== undefined && `There are more. Scan again with offset: ${nextOffset}.`,
  )
}

export const renderFound = (found: FoundControl): string =>
  found.found
    ? lines(
        `${found.matches ? `The best of ${found.matches} matches` : "Found"} (${LEGEND}):`,
        untrusted(words(controlLine(found, true), found.windowTitle && `in ${quoted(found.windowTitle)}`)),
      )
    : "No control is there."

export const renderWindows = (windows: ReadonlyArray<ListedWindow>): string =>
  lines(
    `${counted(windows.length, "window")}:`,
    untrusted(
      windows
        .map(({ title, exe, className, hwnd, foreground, minimized }) =>
          words(
            quoted(title),
            exe ?? className,
            hwnd !== undefined && `hwnd:${hwnd}`,
            foreground && "in front",
            minimized && "minimised",
          ),
        )
        .join("\n"),
    ),
  )

/** The message quotes the names of the window and the control. */
export const renderDone = ({ message }: Done): string => untrusted(message)

const headline = ({ state, currentLine, totalLines, linesExecuted, machine }: ScriptReport) => {
  if (state === "idle") return "No script has run in this conversation."
  const script = `The script${machine ? ` on ${machine}` : ""}`
  const place = currentLine === undefined ? "" : ` at line ${currentLine} of ${totalLines}`
  if (state === "finished") return `${script} finished after ${counted(linesExecuted, "statement")}.`
  return `${script} ${{ running: "is running", paused: "is paused", failed: "failed", stopped: "was stopped" }[state]}${place}.`
}

export const renderScript = (report: ScriptReport, logLines = LOG_TAIL): string => {
  const { error, warnings, log, logDropped, variables } = report
  const skipped = logDropped + Math.max(0, log.length - logLines)
  const body = lines(
    error,
    ...warnings,
    log.length > 0 &&
      `Log${skipped > 0 ? ` (without its first ${counted(skipped, "line")})` : ""}:\n${log.slice(-logLines).join("\n")}`,
    Object.keys(variables).length > 0 && `Variables: ${JSON.stringify(variables)}`,
  )
  return lines(headline(report), body !== "" && untrusted(body))
}

export const scriptFacts = ({ state, linesExecuted }: ScriptReport) => ({ state, linesExecuted })
