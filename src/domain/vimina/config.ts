import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../config/fields.ts"

const DAY_MS = 86_400_000

export const ViminaConfig = Schema.Struct({
  engine: withDefault(
    Schema.Literals(["auto", "builtin", "process"]),
    "auto",
    "`builtin` works on Farhand's own desktop connection; `process` drives `Vimina.exe serve`. " +
      "`auto` is `process` when `exePath` or `VIMINA_EXE` is set.",
  ),
  exePath: optional(
    Schema.String,
    "Absolute path of Vimina.exe, or a bare name to look for. Default: `VIMINA_EXE`, the usual install folders, then PATH.",
  ),
  timeoutMs: withDefault(
    intBetween(1, DAY_MS),
    60_000,
    "How long Vimina.exe may take over one request that is not a script.",
  ),
  startTimeoutMs: withDefault(
    intBetween(1, 300_000),
    5000,
    "How long Vimina.exe may take to start and answer before it counts as a build without `serve`.",
  ),
  scriptTimeoutMs: withDefault(
    intBetween(1, DAY_MS),
    600_000,
    "How long a VMA script may run. Time spent paused does not count.",
  ),
  maxScriptSteps: withDefault(
    intBetween(1, 1_000_000_000),
    5_000_000,
    "How many statements a VMA script may execute on the builtin engine.",
  ),
})
export type ViminaConfig = typeof ViminaConfig.Type
