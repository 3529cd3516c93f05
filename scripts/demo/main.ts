import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Effect from "effect/Effect"
import { desktopDemo } from "./desktop.ts"
import { fleetDemo } from "./fleet.ts"

NodeRuntime.runMain(Effect.andThen(Effect.promise(fleetDemo), desktopDemo))
