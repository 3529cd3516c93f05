import * as Command from "effect/cli/Command"
import { jsonFlag } from "../flags.ts"
import { textFlag } from "../fleet/flags.ts"
import { lazily } from "../lazily.ts"

export const init = Command.make(
  "init",
  { project: textFlag("project", "DIR", "The project's folder (default: the current one)"), json: jsonFlag },
  lazily(async () => (await import("../fleet/initProject.ts")).initProject),
).pipe(
  Command.withDescription(
    "Write a farhand.yaml for an npm, Python, Rust or Go project, and print the agent's line that admits its jobs. " +
      "A file that is already there is left as it is",
  ),
  Command.withShortDescription("Write the project's farhand.yaml"),
  Command.withExamples([{ command: "farhand init" }]),
)
