import * as Schema from "effect/Schema"
import { intBetween, withDefault } from "../config/fields.ts"
import { Pattern, WindowRule } from "./windowRules.ts"

const POWERSHELL_APP_ID = "{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe"

/** The desktop toolset's top-level config keys. */
export const desktopConfigFields = {
  autoApproveWindows: withDefault(
    Schema.Array(WindowRule),
    [],
    "Windows whose actions need no approval. A string is a case-insensitive regular expression on the executable's file name or path, never on the title; `{exe, title?, host?}` narrows it, and `realInput: true` there also permits the real mouse and keyboard.",
  ),
  accessibility: withDefault(
    Schema.Literals(["auto", "uia", "win32"]),
    "auto",
    "Where elements come from: UI Automation, Win32 child windows, or UI Automation with Win32 for apps where it fails.",
  ),
  focusFallback: withDefault(
    Schema.Literals(["ask", "never", "allow"]),
    "ask",
    "Whether an action that cannot work in the background may raise the window and use the real mouse or keyboard. `ask` needs a yes: an answer, a grant, or `realInput: true` on an allow rule. Under `requireApproval: false` it puts no question.",
  ),
  allowHardwareInput: withDefault(
    Schema.Boolean,
    false,
    "Permit `hardware: true`, which uses the real mouse and keyboard.",
  ),
  imageMode: withDefault(
    Schema.Literals(["auto", "text"]),
    "auto",
    "`text` never shows the model an image; it gets a file path.",
  ),
  ocr: withDefault(Schema.Boolean, true, "Read the text of a window from its picture where the app gives no elements."),
  ocrCommand: withDefault(
    Schema.Array(Schema.NonEmptyString),
    [],
    "A program of your own that reads pictures in place of the built-in engine, with its arguments. See [Apps with no elements](ocr.md#use-another-engine).",
  ),
  maxScreenshotSide: withDefault(
    intBetween(320, 7680),
    1600,
    "Longest side of a screenshot in pixels, unless the call asks for another.",
  ),
  staleCheckTree: withDefault(
    Schema.Boolean,
    true,
    "Refuse an action when its element's name or state changed since it was read.",
  ),
  staleCheckPixels: withDefault(
    Schema.Boolean,
    true,
    "Refuse an action at a coordinate when the pixels round it changed since it was seen.",
  ),
  staleCheckPixelsExemptWindows: withDefault(
    Schema.Array(Pattern),
    [],
    "Regular expressions on title or executable for windows that skip the pixel check, such as games and video.",
  ),
  maxObservationAgeMs: withDefault(intBetween(1000, 600_000), 300_000, "How long an observation can back an action."),
  maxCachedObservations: withDefault(intBetween(1, 64), 8, "Observations kept for each conversation and machine."),
  maxElements: withDefault(intBetween(1, 2000), 500, "Elements on one page of a read."),
  maxTreeDepth: withDefault(intBetween(1, 64), 32, "How deep a read descends."),
  maxTextLength: withDefault(intBetween(16, 10_000), 200, "Characters kept of each title, name or value."),
  rollbackEnabled: withDefault(Schema.Boolean, true, "Put the old value back when `type` fails."),
  enablePowerShellTool: withDefault(
    Schema.Boolean,
    false,
    "Offer the `powershell` tool, which runs any script as the desktop's user.",
  ),
  powerShellTimeoutMs: withDefault(
    intBetween(1, 600_000),
    30_000,
    "When a script is ended, unless the call asks for another time.",
  ),
  maxPowerShellOutputLength: withDefault(
    intBetween(1, 200_000),
    20_000,
    "Characters kept of each of a script's two streams.",
  ),
  maxFilesystemTransferBytes: withDefault(
    intBetween(1, 100_000_000),
    10_000_000,
    "Largest file to pull or push. A larger one is refused, never cut.",
  ),
  maxInlineFilesystemBytes: withDefault(
    intBetween(1, 100_000_000),
    100_000,
    "Largest text file that `filesystem_pull` shows as text.",
  ),
  waitForTimeoutMs: withDefault(
    intBetween(500, 120_000),
    10_000,
    "How long `wait_for` waits, unless the call asks for another time.",
  ),
  notifyAppId: withDefault(
    Schema.NonEmptyString,
    POWERSHELL_APP_ID,
    "The app that Windows shows as the sender of a notification.",
  ),
  maxMultiActionSteps: withDefault(intBetween(1, 100), 20, "Steps in one `multi_action`."),
  maxReadTextLength: withDefault(intBetween(1, 200_000), 20_000, "Characters that `read_text` and `clipboard` return."),
  maxTableCells: withDefault(intBetween(1, 5000), 500, "Cells that one `read_table` returns."),
  maxHelperOutputBytes: withDefault(
    intBetween(1, 67_108_864),
    25_165_824,
    "Largest screenshot to take from the Windows side, in bytes.",
  ),
}
