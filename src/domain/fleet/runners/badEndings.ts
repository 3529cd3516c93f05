// What a command that exited with 0 shows of runs that ended badly. It goes by single lines, so it also holds where the
// output is too mixed or too short to be read test by test.
import type { BadEndings } from "../TestResults.ts"
import { mocha } from "./mocha.ts"
import { pytest } from "./pytest.ts"
import type { Reader } from "./Reader.ts"
import { ANY_END, bounded, plain, READERS } from "./transcript.ts"
import { commandsIn, passesExitCode, scriptsIn, withoutBanners } from "./wrappers.ts"

const MAX_BANNER_CHARS = 2000
/** These can load a test file, and so be ended by it, before their first line. */
const LATE_TO_PRINT = [pytest, mocha]

const afterLastTotals = (stream: string) => {
  const lines = stream.split("\n")
  return lines.slice(lines.findLastIndex((line) => ANY_END.test(bounded(line))) + 1).join("\n")
}

/** It needs the whole of both streams. A runner that writes a report may rightly print nothing. */
export const badEndings = (
  argv: ReadonlyArray<string>,
  stdout: string,
  stderr: string,
  writesReport: boolean,
): BadEndings => {
  const streams = [plain(stdout), plain(stderr)]
  const text = streams.join("\n")
  const [out = [], err = []] = /^(?:[>$]|npm notice run) /m.test(text) ? streams.map((one) => one.split("\n")) : []
  const scripts = scriptsIn(out, err)
  const commands = commandsIn(argv, scripts)
  const isSilent =
    !writesReport &&
    text.length < MAX_BANNER_CHARS &&
    !commands.some((command) => /report| -R|no:terminal/.test(command)) &&
    withoutBanners(text.split("\n"), new Set()).every((line) => line.startsWith("$ "))
  const nodeCrashed = streams.some((stream) =>
    /^Node\.js v\d+\.\d+\.\d+$/.test(stream.trimEnd().slice(-40).split("\n").at(-1)!),
  )

  const endingOf = (reader: Reader) => {
    const own = streams.filter((stream) => new RegExp(reader.ends, "m").test(stream))
    const ran = own.length > 0 || commands.some((command) => reader.command.test(command))
    // Its other stream holds only what its tests print.
    const isMidway = () => (own.length > 0 ? own : streams).some((one) => reader.midway?.test(afterLastTotals(one)))
    const failed = reader.failure?.test(text) || (own.length > 0 && reader.crashesWithTests && nodeCrashed)
    // A runner can be told to ignore some errors, so its own exit code is believed.
    if (failed && !passesExitCode(reader, argv, scripts)) return "failed"
    const stopped = ran && ((isSilent && LATE_TO_PRINT.includes(reader)) || isMidway())
    return stopped || reader.stoppedEarly?.(text, ran) ? "stopped" : "well"
  }
  const { failed = [], stopped = [] } = Object.groupBy(READERS, endingOf)
  return { failed: failed.map(({ runner }) => runner), stopped: stopped.map(({ runner }) => runner) }
}
