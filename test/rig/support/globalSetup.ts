import { down } from "../../../scripts/rig/instance.ts"
import { runningState } from "../../../scripts/rig/state.ts"

/** Test files start the rig with `useRig`. It is stopped after the run, unless it was running before. */
export default () => (runningState() ? undefined : down)
