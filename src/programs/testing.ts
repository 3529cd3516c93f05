// `dsh-farhand/testing`: fake Layers, which pass the same contract tests as the live ones.
export { fakeFarhand, type FakeFarhandOptions } from "./fakeFarhand.ts"
export { fakeViminaProcess, type ViminaFault } from "./fakeViminaProcess.ts"
export {
  FakeMachine,
  type FakeControl,
  type FakeInput,
  type FakeWindow,
  type FakeWindowSpec,
} from "../layers/fake/desktop/FakeMachine.ts"
export { fakeCheckouts } from "../layers/fake/FakeCheckouts.ts"
export { fakeRelay } from "../layers/fake/FakeRelay.ts"
export { fakeSsh } from "../layers/fake/FakeSsh.ts"
export { fakeVimina } from "../layers/fake/FakeVimina.ts"
export type { FakeFleetMachine, FakeResult } from "../layers/fake/fleet/FakeRun.ts"
export { memoryAudit } from "../layers/fake/MemoryAudit.ts"
export { memoryDesktop, type MemoryDesktopOptions } from "../layers/fake/MemoryDesktop.ts"
export { scriptedApproval } from "../layers/fake/ScriptedApproval.ts"
