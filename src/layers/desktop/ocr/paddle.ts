/** PaddleOCR's line recogniser for Chinese and English, on ONNX Runtime in WebAssembly. It runs on the calling thread. */
import { env, InferenceSession, Tensor } from "onnxruntime-web"
import type { Model } from "../../../domain/desktop/ocr/recognize.ts"
import { readEngineFile, runtimeLoader } from "./engineFiles.ts"

const CHANNELS = 3

export const loadModel = async (): Promise<Model> => {
  const [runtime, model, alphabet] = await Promise.all([
    readEngineFile("runtime"),
    readEngineFile("model"),
    readEngineFile("alphabet"),
  ])
  Object.assign(env.wasm, { numThreads: 1, wasmBinary: runtime, wasmPaths: { mjs: runtimeLoader.href } })
  const session = await InferenceSession.create(model, { logSeverityLevel: 3 })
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
