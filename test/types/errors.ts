// Compiled, never run: a tool's type lists the errors that it can really have.
import {
  appList,
  click,
  FarhandLive,
  screenRead,
  viminaClickAt,
  viminaClickLabel,
  viminaKey,
  w2mDevices,
  w2mRun,
} from "dsh-farhand/effect"
import { fakeFarhand } from "dsh-farhand/testing"
import { Effect } from "effect"

const clicking = click.run({ basedOn: { observationId: "", windowId: 1 }, target: { elementId: "e1" } })
const running = w2mRun.run({ command_argv: ["npm", "test"] })

clicking.pipe(Effect.catchTag("StaleObservation", (error) => Effect.succeed(error.reason)))
clicking.pipe(
  Effect.catchTag(["ApprovalDenied", "ProcessChanged", "HostKeyChanged", "UnknownOutcome"], () => Effect.void),
)
running.pipe(Effect.catchTag(["UnverifiableAnchor", "ApprovalDenied"], () => Effect.void))
viminaClickLabel.run({ label: "DJ" }).pipe(Effect.catchTag(["StaleObservation", "UnknownLabel"], () => Effect.void))
viminaClickAt.run({ x: 1, y: 1 }).pipe(Effect.catchTag(["BackendClickRefused", "InputBlocked"], () => Effect.void))

// @ts-expect-error a key is no click
viminaKey.run({ keys: "A" }).pipe(Effect.catchTag("BackendClickRefused", () => Effect.void))
// @ts-expect-error a click takes no anchors
clicking.pipe(Effect.catchTag("UnverifiableAnchor", () => Effect.void))
// @ts-expect-error a run cites no observation
running.pipe(Effect.catchTag("StaleObservation", () => Effect.void))
// @ts-expect-error nor does a list of windows
appList.run({}).pipe(Effect.catchTag("StaleObservation", () => Effect.void))
// @ts-expect-error a read is never refused as a change
appList.run({}).pipe(Effect.catchTag("ReadOnlyMode", () => Effect.void))
// @ts-expect-error listing devices asks nobody
w2mDevices.run({}).pipe(Effect.catchTag("ApprovalDenied", () => Effect.void))

// @ts-expect-error an action needs its observation
click.run({ target: { elementId: "e1" } })
// @ts-expect-error results are typed
screenRead.run({}).pipe(Effect.map((reading) => reading.verdict))
// @ts-expect-error so is the config
FarhandLive({ requireAproval: false })

// @ts-expect-error the host app must choose an approval gate
void Effect.runPromise(Effect.provide(clicking, FarhandLive()))
void Effect.runPromise(Effect.provide(Effect.all([clicking, running]), fakeFarhand().layer))
