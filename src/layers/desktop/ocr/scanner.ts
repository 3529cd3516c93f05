/** Hands pictures to the thread that reads them, one at a time, and keeps the last few answers. */
import { hash } from "node:crypto"
import { once } from "node:events"
import { Worker } from "node:worker_threads"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import type { Scan, ScanRequest } from "../../../domain/desktop/ocr/scan.ts"
import type { Settings } from "../../../services/Settings.ts"
import { readWithCommand } from "./command.ts"
import type { Job } from "./worker.ts"
import { workerFile } from "./workerFile.ts"

const SCANS_KEPT = 16
/** The thread holds a few hundred MB. */
const IDLE_MS = 10 * 60_000

export const makeScanner = Effect.fnUntraced(function* (settings: Settings["Service"]) {
  const oneAtATime = yield* Semaphore.make(1)
  const kept = new Map<string, Scan>()
  let thread: Worker | undefined
  let idle: NodeJS.Timeout | undefined

  // An error that comes after its call was cancelled must not end the host.
  const start = () => new Worker(workerFile, { execArgv: [] }).on("error", () => {})
  const stop = () => {
    const last = thread
    thread = undefined
    clearTimeout(idle)
    return last?.terminate() ?? Promise.resolve()
  }
  yield* Effect.addFinalizer(() => Effect.promise(async () => void (await stop())))

  const inThread = (job: Job) =>
    Effect.tryPromise({
      try: async (signal): Promise<Scan> => {
        clearTimeout(idle)
        const worker = (thread ??= start())
        worker.ref()
        worker.postMessage(job, [])
        const [scan] = await once(worker, "message", { signal })
        worker.unref()
        idle = setTimeout(stop, IDLE_MS).unref()
        return scan
      },
      catch: (error) => new Unsupported({ detail: `The text recogniser failed: ${(error as Error).message}.` }),
    }).pipe(Effect.onError(() => Effect.promise(async () => void (await stop()))))

  return Effect.fnUntraced(function* (request: ScanRequest) {
    const identity = hash("sha1", request.png) + JSON.stringify([request.areas, request.masks])
    const known = kept.get(identity)
    if (known) return known
    const lines = settings.config.ocrCommand.length > 0 ? yield* readWithCommand(settings, request.png) : undefined
    const scan = yield* oneAtATime.withPermit(inThread({ ...request, lines }))
    if (!scan.cut) kept.set(identity, scan)
    for (const old of [...kept.keys()].slice(0, -SCANS_KEPT)) kept.delete(old)
    return scan
  })
})
