import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"

export const ExitCode = { failed: 1, usage: 2, notApproved: 77 } as const

const byTag: Readonly<Record<string, number>> = {
  InvalidInput: ExitCode.usage,
  InvalidConfig: ExitCode.usage,
  ScriptSyntaxError: ExitCode.usage,
  UserError: ExitCode.usage,
  ApprovalDenied: ExitCode.notApproved,
  ApprovalUnavailable: ExitCode.notApproved,
}

export const exitCodeOf = (error: unknown): number =>
  (Predicate.hasProperty(error, "_tag") ? byTag[String(error._tag)] : undefined) ?? ExitCode.failed

/** Unlike `process.exit`, this lets finalizers run and piped output drain. */
export const setExitCode = (code: number) => Effect.sync(() => void (process.exitCode = code))
