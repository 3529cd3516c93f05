import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { lazily } from "../lazily.ts"

/** Only `farhand call` starts this. */
export const serveCalls = Command.make(
  "serve-calls",
  { firstCallMs: Argument.Int("MS") },
  lazily(async () => (await import("../background/serveCalls.ts")).serveCalls),
).pipe(Command.unlisted)
