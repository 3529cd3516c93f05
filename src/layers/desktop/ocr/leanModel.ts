/** Rewrites the recogniser's graph so that it costs less. It runs in the build, or at loading when run from source. */
import { createRequire } from "node:module"
import type { onnx as Onnx } from "../../../../node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js"

// ONNX Runtime ships the format's codec without exporting it.
const { onnx }: { onnx: typeof Onnx } = createRequire(import.meta.resolve("onnxruntime-web"))(
  "../lib/onnxjs/ort-schema/protobuf/onnx.js",
)
const { FLOAT, INTS } = onnx.AttributeProto.AttributeType
type Node = Onnx.INodeProto

/** The model was trained on lines 32, 48 and 64 high, but is published with its last pooling fixed to 48. */
const forAnyHeight = (graph: Onnx.IGraphProto) => {
  graph.input![0]!.type!.tensorType!.shape!.dim![2] = { dimParam: "height" }
  graph.node = graph.node!.flatMap((node): Array<Node> => {
    if (node.opType !== "AveragePool") return [node]
    const ints = (name: string, ...values: Array<number>) => ({ name, type: INTS, ints: values })
    return [
      { opType: "ReduceMean", input: node.input!, output: ["row"], attribute: [ints("axes", 2)] },
      { ...node, input: ["row"], attribute: [ints("kernel_shape", 1, 2), ints("strides", 1, 2)] },
    ]
  })
}

/** Each convolution is followed by a scale, a shift and a hard swish in four parts: six passes where two will do. */
const SPELLED_OUT = ["Conv", "Mul", "Add", "Add", "Clip", "Mul", "Div"]

const withShortActivations = (graph: Onnx.IGraphProto) => {
  const { true: constants = [], false: steps = [] } = Object.groupBy(graph.node!, (n) => `${n.opType === "Constant"}`)
  const tensors = new Map(constants.map(({ output, attribute }) => [output![0]!, attribute![0]!.t!]))
  const valuesOf = (name: string) => new Float32Array(new Uint8Array(tensors.get(name)!.rawData!).buffer)
  const factorOf = ({ input }: Node) => valuesOf(input!.find((name) => tensors.has(name))!)[0]!
  const change = (name: string, to: (value: number) => number) => {
    tensors.get(name)!.rawData = new Uint8Array(valuesOf(name).map(to).buffer)
  }
  for (let at = 0; at < steps.length; at++) {
    if (!SPELLED_OUT.every((opType, n) => steps[at + n]?.opType === opType)) continue
    const { input, output } = steps[at]!
    const [scale, shift] = [factorOf(steps[at + 1]!), factorOf(steps[at + 2]!)]
    change(input![1]!, (weight) => weight * scale)
    change(input![2]!, (bias) => bias * scale + shift)
    const gate = `${output![0]}.gate`
    const attribute = [{ name: "alpha", type: FLOAT, f: 1 / 6 }]
    steps.splice(
      at + 1,
      SPELLED_OUT.length - 1,
      { opType: "HardSigmoid", input: output!, output: [gate], attribute },
      { opType: "Mul", input: [output![0]!, gate], output: steps[at + SPELLED_OUT.length - 1]!.output! },
    )
  }
  graph.node = [...constants, ...steps]
}

/**
 * Sizes are cast to 32 bits and back. ONNX Runtime's Cast is one function of half a megabyte, and V8 spends a second
 * of one core on optimising it as soon as it is used.
 */
const withoutCasts = (graph: Onnx.IGraphProto) => {
  const { INT32, INT64 } = onnx.TensorProto.DataType
  for (const node of graph.node!) {
    const tensor = node.attribute?.[0]?.t
    if (node.opType === "Cast") Object.assign(node, { opType: "Identity", attribute: [] })
    if (tensor?.dataType !== INT32) continue
    const values = new Int32Array(new Uint8Array(tensor.rawData!).buffer)
    Object.assign(tensor, { dataType: INT64, rawData: new Uint8Array(BigInt64Array.from(values, BigInt).buffer) })
  }
}

export const leanModel = (published: Uint8Array): Uint8Array => {
  const model = onnx.ModelProto.decode(published)
  forAnyHeight(model.graph!)
  withShortActivations(model.graph!)
  withoutCasts(model.graph!)
  return onnx.ModelProto.encode(model).finish()
}
