import { homedir } from "node:os"
import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { parseCommandOutput } from "../../../domain/desktop/ocr/commandOutput.ts"
import type { Settings } from "../../../services/Settings.ts"
import { runChild } from "../../child.ts"
import { findOwnProgram, isBareName } from "../../findProgram.ts"

const LIMITS = { timeoutMs: 60_000, maxBytes: 4 << 20 }

/** Runs the user's engine in their home folder, so that no project's file can stand in for its script. */
export const readWithCommand = Effect.fn("Ocr.command")(function* (
  { config, env }: Settings["Service"],
  png: Uint8Array,
) {
  const [name = "", ...args] = config.ocrCommand
  const failed = (why: string) =>
    new Unsupported({ detail: `ocrCommand ${why}. Correct it, or remove it to use the built-in engine.` })
  const program = isBareName(name) || isAbsolute(name) ? findOwnProgram(name, env) : undefined
  if (program === undefined)
    return yield* failed(`names ${name}, which is neither on PATH nor the full path of a program`)
  const { exitCode, exceeded, stdout, stderr } = yield* Effect.mapError(
    runChild([program, ...args], { ...LIMITS, input: png, cwd: homedir(), env }),
    ({ message }) => failed(`did not start (${message})`),
  )
  if (exceeded) return yield* failed(exceeded === "timeoutMs" ? "ran for over a minute" : "printed over 4 MB")
  if (exitCode !== 0) {
    return yield* failed(
      `ended with code ${exitCode} (${cleanLabel(stderr.toString().trim().split("\n").at(-1)!, 200)})`,
    )
  }
  return (
    parseCommandOutput(stdout.toString()) ?? (yield* failed("did not print a JSON list of {text, x, y, width, height}"))
  )
})
