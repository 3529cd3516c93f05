// A DeepSeek endpoint whose replies the caller writes, one at a time. It also plays the user for approvalPlugin.mjs.
import { once } from "node:events"
import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import { waitFor } from "../waitFor.ts"

interface Message {
  readonly role: string
  readonly content: string | ReadonlyArray<{ readonly type: string; readonly image_url?: { readonly url: string } }>
  readonly tool_call_id?: string
}

interface ModelRequest {
  readonly messages: ReadonlyArray<Message>
  readonly tools?: ReadonlyArray<{ readonly function: { readonly name: string } }>
}

export type Approve = (question: string) => boolean | Promise<boolean>

const stream = (response: ServerResponse, delta: object, finish: string) => {
  const frame = (delta: object, finish_reason: string | null) =>
    `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`
  response.writeHead(200, { "content-type": "text/event-stream" })
  response.end(`${frame(delta, null)}${frame({}, finish)}data: [DONE]\n\n`)
}

/** `whyGone` says why no further request will come, once that is so. */
export const startMockModel = async (approve: Approve | undefined, whyGone: () => string | undefined) => {
  const questions: Array<string> = []
  let pending: { request: ModelRequest; response: ServerResponse; sessionId: string } | undefined

  const server = createServer(async (incoming, response) => {
    // Later DSH uploads a picture first, and puts it in the request where that is refused.
    if (incoming.url?.includes("/files")) return incoming.resume().on("end", () => response.writeHead(404).end())
    const body = await json(incoming)
    if (incoming.url === "/approve") {
      questions.push(body as string)
      return response.end(JSON.stringify(await approve?.(body as string)))
    }
    const request = body as ModelRequest
    // DSH asks for a session title on the side, without tools.
    if (!request.tools) return stream(response, { content: "Test" }, "stop")
    return (pending = { request, response, sessionId: `${incoming.headers["x-deepseek-harness-session-id"]}` })
  })
  await once(server.listen(0, "127.0.0.1"), "listening")

  const asked = () =>
    waitFor(
      "DSH to ask the model",
      () => {
        const gone = whyGone()
        if (gone) throw new Error(gone)
        return pending
      },
      150_000,
    )

  const reply = async (delta: object, finish: string) => {
    const { response } = await asked()
    pending = undefined
    stream(response, delta, finish)
  }

  /** Makes a tool call and returns its id, without waiting for the result. */
  const send = async (name: string, input: unknown = {}) => {
    const id = `call_${crypto.randomUUID()}`
    const call = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } }
    await reply({ tool_calls: [call] }, "tool_calls")
    return id
  }
  const tools = async () => (await asked()).request.tools ?? []
  const resultOf = async (id: string) =>
    `${(await asked()).request.messages.find((message) => message.tool_call_id === id)?.content}`

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The approval questions that were put so far. */
    questions,
    send,
    resultOf,
    /** Makes a tool call and returns the text that the model gets back. */
    call: async (name: string, input: unknown = {}) => resultOf(await send(name, input)),
    /** Ends the turn. */
    say: (content: string) => reply({ content }, "stop"),
    sessionId: async () => (await asked()).sessionId,
    tools,
    toolNames: async () => (await tools()).map((tool) => tool.function.name),
    /** All that the model has been told, as JSON. */
    conversation: async () => JSON.stringify((await asked()).request.messages),
    /** Every image in the conversation, as the model receives it. */
    images: async () =>
      (await asked()).request.messages
        .flatMap(({ content }) => (Array.isArray(content) ? content : []))
        .flatMap((part) => (part.image_url ? [Buffer.from(part.image_url.url.split(",")[1], "base64")] : [])),
    close: () => server.close().closeAllConnections(),
  }
}
