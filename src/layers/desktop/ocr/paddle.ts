/** PaddleOCR's line recogniser for Chinese and English, on ONNX Runtime in WebAssembly. It blocks the calling thread. */
import { env, InferenceSession, Tensor } from "onnxruntime-web"
import type { Model } from "../../../domain/desktop/ocr/recognize.ts"
import { readEngineFile, runtimeLoader } from "./engineFiles.ts"

const CHANNELS = 3
/** Threads that wait by spinning take the cores from the one that has work, and double the time. */
const NO_SPINNING = { session: { intra_op: { allow_spinning: "0" } } }

export const loadModel = async (numThreads: number): Promise<Model> => {
  const [runtime, model, alphabet] = await Promise.all([
    readEngineFile("runtime"),
    readEngineFile("model"),
    readEngineFile("alphabet"),
  ])
  Object.assign(env.wasm, { numThreads, wasmBinary: runtime, wasmPaths: { mjs: runtimeLoader.href } })
  const session = await InferenceSession.create(model, { logSeverityLevel: 3, extra: NO_SPINNING })
  return {
    alphabet: ["", ...alphabet.toString().split("\n"), " "],
    run: async ({ width, height, tones }) => {
      const input = new Float32Array(CHANNELS * tones.length)
      for (let at = 0; at < input.length; at++) input[at] = tones[at % tones.length]! / 127.5 - 1
      const output = await session.run({ x: new Tensor("float32", input, [1, CHANNELS, height, width]) })
      return Object.values(output)[0]!.data as Float32Array
    },
  }
}
