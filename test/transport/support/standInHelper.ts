import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:net"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { encodeFrame, frameReader, proofOf } from "../../../src/domain/desktop/protocol/frames.ts"
import { protocolVersion } from "../../../src/domain/desktop/protocol/messages.ts"

const status = {
  processId: 1,
  sessionId: 1,
  user: "ann",
  elevated: false,
  desktop: "active",
  windows: "10",
  powershell: "5.1",
  dpiAwareness: "system",
}

/** The helper's side of the protocol, with no Windows behind it. `ran` lists the operations that it has run. */
export const standInHelper = async (operations = {}) => {
  const instance = randomUUID()
  const secret = randomUUID()
  const ran = []
  const requests = new Map()
  const sockets = new Set()
  let file = Buffer.alloc(0)
  const handlers = {
    status: () => ({ result: { ...status, instance } }),
    fileWrite: ({ params, bytes }) => ((file = bytes), { result: { path: params.path, bytesWritten: bytes.length } }),
    fileRead: ({ params }) => ({ result: { path: params.path }, bytes: file }),
    ...operations,
  }

  /** Gives the frame to send back, if the message has a reply. */
  const answer = async ({ message, bytes }) => {
    const { client, id, op, cancel, recall } = message
    const key = `${client}/${id ?? cancel ?? recall}`
    if (cancel !== undefined) return void requests.get(key)?.cancel()
    if (recall !== undefined) {
      if (message.instance !== instance)
        return encodeFrame({ id: recall, error: { _tag: "UnknownOutcome", detail: "another helper" } })
      return requests.get(key)?.reply ?? encodeFrame({ id: recall, notRun: true })
    }
    if (message.instance && message.instance !== instance) return encodeFrame({ id, notRun: true })
    if (op !== "status") ran.push(op)
    const { promise: cancelled, resolve } = Promise.withResolvers()
    const reply = Promise.resolve(handlers[op]?.({ params: message.params, bytes, cancelled }) ?? { result: {} }).then(
      ({ bytes, ...rest }) => encodeFrame({ id, ...rest }, bytes),
    )
    requests.set(key, { reply, cancel: resolve })
    return reply
  }

  const server = createServer({ noDelay: true }, (socket) => {
    const read = frameReader()
    let expectedProof
    let proven = false
    sockets.add(socket.on("error", () => {}))
    socket.on("data", (chunk) => {
      for (const frame of read(chunk)) {
        const { nonce, proof } = frame.message
        if (proven) answer(frame).then((reply) => reply && socket.write(reply))
        else if (nonce) {
          expectedProof = proofOf("client", secret, nonce, "n")
          socket.write(
            encodeFrame({
              protocol: protocolVersion,
              instance,
              nonce: "n",
              proof: proofOf("helper", secret, nonce, "n"),
            }),
          )
        } else if (!(proven = proof === expectedProof)) socket.destroy()
      }
    })
  })
  await once(server.listen(await freePort(), "127.0.0.1"), "listening")

  const helper = {
    ready: { protocol: protocolVersion, instance, processId: 1, sessionId: 1, port: server.address().port, secret },
    ran,
    answer,
    alive: true,
    kill: () => {
      helper.alive = false
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
  return helper
}
