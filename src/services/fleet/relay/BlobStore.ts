import * as Context from "effect/Context"
import type * as Stream from "effect/Stream"
import type { RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { Step } from "./RunStore.ts"

/** Bytes under their SHA-256, streamed both ways. A blob lives as long as a run that uses it, space permitting. */
export class BlobStore extends Context.Service<
  BlobStore,
  {
    /** Returns the size. Keeps nothing of an upload that breaks off, is too large or has another hash. */
    readonly put: (
      sha256: string,
      body: Stream.Stream<Uint8Array, RelayRefusal>,
      owner?: { readonly taskId: string; readonly machineId: string },
    ) => Step<number>
    /** For a machine, a blob that it neither stored nor was offered is `NOT_FOUND`. Null is the operator. */
    readonly get: (
      sha256: string,
      machineId: string | null,
    ) => Step<{ readonly bytes: number; readonly body: Stream.Stream<Uint8Array, RelayRefusal> }>
    /** Deletes blobs that no run uses and nobody has stored lately. */
    readonly prune: (now: number) => Step
    /** Deletes sync packs whose runs are over, unless a dispatcher has stored them for one that it has yet to start. */
    readonly dropSpentPacks: Step
    readonly totalBytes: Step<number>
  }
>()("dsh-farhand/BlobStore") {}
