/** Recognises strips on two threads. One strip is too small for a second core to be of much use, so each takes its own. */
import { availableParallelism } from "node:os"
import { type MessagePort, Worker } from "node:worker_threads"
import type { Grey } from "../../../domain/desktop/ocr/ink.ts"
import { type Model, recognize } from "../../../domain/desktop/ocr/recognize.ts"
import { loadModel } from "./paddle.ts"

interface Pile {
  readonly strips: ReadonlyArray<readonly [key: string, strip: Grey]>
  /** How many have been taken, in memory that both threads share. */
  readonly taken: Int32Array
  /** None is taken after this time. */
  readonly end: number
}

export const SECOND_READER = "second reader"
const LONGEST_MS = 10_000
const cores = availableParallelism()
let loading: Promise<Model> | undefined
let second: Worker | undefined

const readFrom = async ({ strips, taken, end }: Pile) => {
  const model = await (loading ??= loadModel(cores >= 4 ? 2 : 1))
  const texts = new Map<string, string>()
  for (let next; Date.now() < end && (next = strips[Atomics.add(taken, 0, 1)]);)
    texts.set(next[0], await recognize(model, next[1]))
  return texts
}

/** It answers only if it took a strip, so nobody waits for it while it loads. */
export const serveAsSecond = (port: MessagePort): void =>
  void port.on("message", async (pile: Pile) => {
    const texts = await readFrom(pile)
    if (texts.size > 0) port.postMessage(texts, [])
  })

/** The text of each strip for which there was time. `file` starts the second thread. */
export const readStrips = async (strips: Pile["strips"], file: URL): Promise<ReadonlyMap<string, string>> => {
  if (strips.length === 0) return new Map()
  const pile = { strips, taken: new Int32Array(new SharedArrayBuffer(4)), end: Date.now() + LONGEST_MS }
  if (cores === 1 || strips.length === 1) return readFrom(pile)
  second ??= new Worker(file, { execArgv: [], workerData: SECOND_READER })
  // The answer may come while this thread is still reading.
  const answer = new Promise<ReadonlyMap<string, string>>((resolve) =>
    second!.removeAllListeners("message").once("message", resolve),
  )
  second.postMessage(pile, [])
  const own = await readFrom(pile)
  // This also closes the pile.
  const taken = Math.min(strips.length, Atomics.exchange(pile.taken, 0, strips.length))
  return own.size === taken ? own : new Map([...own, ...(await answer)])
}
