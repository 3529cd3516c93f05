export { memoryAudit } from "../layers/fake/MemoryAudit.ts"
export { scriptedApproval } from "../layers/fake/ScriptedApproval.ts"
export { memoryDesktop, type MemoryDesktopOptions } from "../layers/fake/MemoryDesktop.ts"
export { FakeMachine, type FakeControl, type FakeInput, type FakeWindow, type FakeWindowSpec } from "../layers/fake/desktop/FakeMachine.ts"
