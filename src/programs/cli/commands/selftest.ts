import * as Command from "effect/cli/Command"
import { configFlag, hostArgument, jsonFlag } from "../flags.ts"
import { lazily } from "../lazily.ts"

export const selftest = Command.make(
  "selftest",
  { host: hostArgument, config: configFlag, json: jsonFlag },
  lazily(async () => (await import("../../selftest/selftest.ts")).selftest),
).pipe(
  Command.withDescription(
    "Open a sample form on Windows or a text editor on Linux, try the desktop tools on it and print a table. It uses the real mouse and keyboard briefly, and puts the clipboard's text back afterwards",
  ),
  Command.withShortDescription("Try every desktop tool on a sample form"),
  Command.withExamples([{ command: "farhand selftest office", description: "Test the machine called office" }]),
)
