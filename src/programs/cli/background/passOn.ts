/** The caller's half of a call that the background process makes. It loads none of the tools, and decides nothing. */
import { connect } from "node:net"
import { askAtTerminal, hasTerminal } from "../../../layers/askAtTerminal.ts"
import { watchOutput } from "../watchOutput.ts"
import {
  type Greeting,
  type ToCaller,
  announcementFile,
  identity,
  messagesFrom,
  readAnnouncement,
  send,
} from "./link.ts"

const GREETING_MS = 1000

const CUT_OFF =
  "Farhand's background process ended during this call, so a change may or may not have been made. Look at the machine before you try again."

/** Gives nothing unless the process is free, and is one that this caller would have started. */
const reach = async () => {
  const announced = readAnnouncement(announcementFile())
  if (!announced) return undefined
  const socket = connect({ host: "127.0.0.1", port: announced.port, noDelay: true })
  const patience = setTimeout(() => socket.destroy(), GREETING_MS)
  socket.on("error", () => {}).write(announced.callerKey)
  const messages = messagesFrom<Greeting & ToCaller>(socket)
  const { value: greeting } = await messages.next()
  clearTimeout(patience)
  if (greeting?.serverKey === announced.serverKey && greeting.identity === identity())
    return { socket, messages: messages as AsyncIterable<ToCaller> }
  return void socket.destroy()
}

/** Gives the exit code, or nothing if the call was not taken and so has not begun. */
export const passOn = async (args: ReadonlyArray<string>): Promise<number | undefined> => {
  const reached = await reach().catch(() => undefined)
  if (!reached) return undefined
  const { socket, messages } = reached
  send(socket, { args, cwd: process.cwd(), hasTerminal: hasTerminal() })
  // The end of our half interrupts the call, which still tidies up and says so.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => socket.end())
  watchOutput()

  let open = new AbortController()
  let stdin: AsyncIterator<Buffer> | undefined
  const nextBytes = async () => (await (stdin ??= process.stdin.iterator()).next()).value?.toString("base64") ?? ""
  try {
    for await (const message of messages) {
      if ("exitCode" in message) return message.exitCode
      if ("to" in message) {
        process[message.to].write(message.text)
        continue
      }
      open.abort()
      open = new AbortController()
      const answer = "question" in message ? askAtTerminal(message.question, open.signal) : nextBytes()
      void answer.catch(() => "").then((text) => send(socket, { id: message.id, text }))
    }
    console.error(CUT_OFF)
    return 1
  } finally {
    open.abort()
    if (stdin) process.stdin.destroy()
    socket.destroy()
  }
}
