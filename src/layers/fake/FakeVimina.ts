import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Vimina } from "../../services/vimina/Vimina.ts"
import { ApprovalWaitsLive } from "../ApprovalWaitsLive.ts"
import { storeInMemory } from "../conversationStore.ts"
import { noLabels } from "../vimina/Labels.ts"
import { viminaWith } from "../vimina/ViminaLive.ts"
import { type MemoryDesktopOptions, memoryDesktop } from "./MemoryDesktop.ts"

/**
 * A `Vimina` on desktops in memory, whatever `vimina.engine` says. Its Layer also gives that `Desktop`, so both
 * toolsets see one `machine`. It needs `Settings` and `Attachments`.
 */
export const fakeVimina = (options?: MemoryDesktopOptions) => {
  const desktop = memoryDesktop(options)
  const vimina = Layer.effect(
    Vimina,
    Effect.suspend(() => viminaWith(storeInMemory(noLabels), "builtin")),
  )
  return { ...desktop, layer: Layer.provideMerge(Layer.merge(vimina, ApprovalWaitsLive), desktop.layer) }
}
