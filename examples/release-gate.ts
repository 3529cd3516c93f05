// Exits 0 only when the tests pass on every paired machine, on the very files of this folder.
//   W2M_RABBIT_URL=https://relay.example W2M_OPERATOR_TOKEN=... node release-gate.ts
import { ApprovalTerminal, FarhandLive, w2mRun } from "dsh-farhand/effect"
import { Console, Effect, Layer } from "effect"

const mayRelease = w2mRun.run({ command_argv: ["node", "--test"], compare: "exit_code", wait: true }).pipe(
  Effect.tap((outcome) => Console.log(w2mRun.render(outcome))),
  Effect.map((outcome) => outcome.ok && outcome.absent.length === 0),
  Effect.catchTag("UnverifiableAnchor", (error) => Effect.as(Console.error(error.message), false)),
)

const Farhand = FarhandLive({ fleet: { autoApproveCommands: ["node --test"] } }).pipe(
  Layer.provideMerge(ApprovalTerminal),
)
process.exitCode = (await Effect.runPromise(Effect.provide(mayRelease, Farhand))) ? 0 : 1
