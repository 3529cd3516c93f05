// Starts the real helper and talks to it with no product code in between but the frame codec, the schemas and the engine.
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { cpSync, existsSync, readFileSync, readdirSync, utimesSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import type { Readable, Writable } from "node:stream"
import { Schema } from "effect"
import { spawnWindows } from "../../../../scripts/rig/guest.ts"
import { driveC, toWindowsPath } from "../../../../scripts/rig/paths.ts"
import { stageHelper } from "../../../../scripts/rig/stageHelper.ts"
import { waitFor } from "../../../../scripts/rig/waitFor.ts"
import { encodeFrame, type Frame, frameReader, proofOf } from "../../../../src/domain/desktop/protocol/frames.ts"
import { ReadyFile, type Reply } from "../../../../src/domain/desktop/protocol/messages.ts"
import { type DriverOp, DriverOps, type OpParams, type OpResult } from "../../../../src/domain/desktop/protocol/ops.ts"
import { withEngine } from "./engine.ts"

export const uniqueName = () => randomBytes(6).toString("hex")

/** The folder's name is as awkward as a profile's can be. `overlays` are folders of C# that add to or replace the helper's. */
export const installHelper = (...overlays: Array<string>) => {
  const folder = stageHelper(join(driveC, "rig", `O'Neil & 李 ${uniqueName()}`))
  // The compiled form is named after its sources' times.
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), STAGED_AT, STAGED_AT)
  for (const source of overlays) cpSync(source, folder, { recursive: true })
  if (overlays.length === 0 && compiled) cpSync(compiled.path, join(folder, compiled.name))
  return folder
}
const STAGED_AT = new Date(2020, 0)
let compiled: { path: string; name: string } | undefined

export const runLoader = (folder: string, ...args: Array<string>) =>
  spawnWindows([
    "powershell.exe",
    "-NoProfile",
    "-NonInteractive",
    "-InputFormat",
    "None",
    "-ExecutionPolicy",
    "Bypass",
    "-File",
    toWindowsPath(join(folder, "farhand.ps1")),
    ...args,
  ])

/** `request` decodes each result and error with the protocol's own schemas, so every test also checks the contract. */
export const clientOver = (input: Readable, output: Writable, client = uniqueName()) => {
  const frames: Array<Frame> = []
  const wakers = new Set<() => void>()
  const read = frameReader()
  input.on("data", (chunk) => {
    frames.push(...read(chunk))
    for (const wake of wakers) wake()
  })
  const next = (wanted: (message: Reply) => boolean = () => true) =>
    new Promise<Frame>((resolve) => {
      const wake = () => {
        const index = frames.findIndex((frame) => wanted(frame.message as Reply))
        if (index < 0) return
        wakers.delete(wake)
        resolve(frames.splice(index, 1)[0]!)
      }
      wakers.add(wake)
      wake()
    })
  const send = (message: object, bytes?: Uint8Array) => output.write(encodeFrame({ client, ...message }, bytes))
  const replyTo = async (id: number) => (await next((reply) => reply.id === id)).message as Reply
  let lastId = 2 ** 52
  const requests: Array<DriverOp> = []
  const request = async <Op extends DriverOp>(
    op: Op,
    params: OpParams<Op>,
    options: { timeoutMs?: number; bytes?: Uint8Array } = {},
  ) => {
    const id = ++lastId
    requests.push(op)
    Schema.asserts(DriverOps[op].params, params)
    send({ id, op, params, timeoutMs: options.timeoutMs ?? 60_000 }, options.bytes)
    const { message, bytes } = await next((reply) => reply.id === id)
    const { result, error } = message as Reply
    if (error) throw Schema.decodeUnknownSync(DriverOps[op].error as Schema.Codec<unknown, unknown>)(error)
    const decoded = Schema.decodeUnknownSync(DriverOps[op].result as Schema.Codec<unknown, unknown>)(
      result,
    ) as OpResult<Op>
    return Object.defineProperty(decoded, "bytes", { value: Buffer.from(bytes) }) as OpResult<Op> & {
      readonly bytes: Buffer
    }
  }
  return { client, send, next, replyTo, requests, request: withEngine(request) }
}
export type Client = ReturnType<typeof clientOver>

export const connectTo = async (ready: ReadyFile, options: { client?: string; secret?: string } = {}) => {
  const socket = connect({ host: "127.0.0.1", port: ready.port, noDelay: true }).on("error", () => {})
  const closed = new Promise((resolve) => socket.on("close", resolve))
  await once(socket, "connect")
  const client = clientOver(socket, socket, options.client)
  const nonce = uniqueName()
  client.send({ nonce })
  const hello = (await client.next()).message as { nonce: string; proof: string }
  client.send({ proof: proofOf("client", options.secret ?? ready.secret, nonce, hello.nonce) })
  const proved = hello.proof === proofOf("helper", ready.secret, nonce, hello.nonce)
  return { ...client, proved, socket, closed, [Symbol.dispose]: () => socket.destroy() }
}

export const startHelper = async (folder = installHelper(), ...args: Array<string>) => {
  const child = runLoader(folder, ...args)
  const inFolder = (name: string) => join(folder, name)
  await waitFor(
    "the helper to start",
    () => existsSync(inFolder("ready.json")) || existsSync(inFolder("error.json")),
    120_000,
  )
  if (existsSync(inFolder("error.json"))) throw new Error(readFileSync(inFolder("error.json"), "utf8"))
  const ready = Schema.decodeUnknownSync(ReadyFile)(JSON.parse(readFileSync(inFolder("ready.json"), "utf8")))
  const name = readdirSync(folder).find((file) => file.endsWith(".dll"))
  if (name && !existsSync(inFolder("Scenario.cs"))) compiled ??= { name, path: inFolder(name) }
  return {
    ...(await connectTo(ready)),
    ready,
    folder,
    inFolder,
    child,
    stop: child.stop,
    [Symbol.asyncDispose]: child.stop,
  }
}
export type Helper = Awaited<ReturnType<typeof startHelper>>
