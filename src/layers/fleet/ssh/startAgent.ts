/** Starts the agent in an SSH session, and first puts its file on a machine that lacks it. */
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schema from "effect/Schema"
import {
  FromMachine,
  lineOf,
  lineSplitter,
  readLine,
  type Start,
  type ToMachine,
} from "../../../domain/fleet/ssh/messages.ts"
import {
  installScript,
  OLDEST_NODE,
  onPosix,
  onWindows,
  type RemoteCommand,
  startScript,
} from "../../../domain/fleet/ssh/startCommands.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import { lastWords } from "../../desktop/ssh/dial.ts"
import { agentFile } from "./agentFile.ts"

const START_SECONDS = 90
const NEEDS_NODE = `Install Node ${OLDEST_NODE} or later there, so that \`node\` works once you have logged in`

/** `sent` is the message before it was decoded. */
type Heard = FromMachine & { readonly sent: unknown }

const decode = Schema.decodeUnknownOption(FromMachine)

const openSession = Effect.fnUntraced(function* (connection: SshConnection, { command, input }: RemoteCommand) {
  if (!connection.spawn) return yield* Effect.fail("this SSH transport cannot start a command")
  const stream = yield* Effect.mapError(
    connection.spawn(command),
    ({ message }) => `it did not start a command (${message})`,
  )
  const heard = yield* Queue.make<Heard, Cause.Done>()
  let said = ""
  const keep = (text: unknown) => void (said = `${said}${text}`.slice(-2000))
  const split = lineSplitter((line) => {
    const sent = readLine(line)
    const message = Option.getOrUndefined(decode(sent))
    if (message) Queue.offerUnsafe(heard, { ...message, sent })
    else keep(`${line}\n`)
  })
  stream.stderr?.on("data", keep)
  stream.on("data", (chunk: Buffer) => split(chunk) || (Queue.endUnsafe(heard), stream.destroy()))
  stream.on("close", () => Queue.endUnsafe(heard))
  yield* Effect.forkScoped(Effect.andThen(connection.ended, Queue.end(heard)))
  const write = (text: string) => void (stream.writable && stream.write(text))
  write(input)
  return {
    heard,
    write,
    end: () => void stream.end(),
    /** Undefined once the session is over. */
    next: Effect.orElseSucceed(Queue.take(heard), () => undefined),
    said: () => said.trim(),
  }
})
type Session = Effect.Success<ReturnType<typeof openSession>>

const whyNot = (message: Heard | undefined, said: string) => {
  if (message?.type === "oldNode") return `its Node is ${lastWords(message.version)}. ${NEEDS_NODE}`
  if (message?.type === "failed") return `the agent did not start: ${lastWords(message.problem)}`
  if (message) return "the agent's file did not stay there"
  return `Node did not start${said && `, and the shell said ${lastWords(said)}`}. ${NEEDS_NODE}`
}

/** Gives the session once the agent has said hello. Fails with the reason, worded to follow the machine's name. */
export const startAgent = Effect.fn("SshFleet.startAgent")(
  function* (connection: SshConnection, start: Start) {
    let shell = onPosix
    /** Gives the script's first message. */
    const launch = Effect.fnUntraced(function* (script: string, feed: (session: Session) => void) {
      const session = yield* openSession(connection, shell(script))
      feed(session)
      const first = yield* session.next
      const hasShell = first?.type === "shell"
      return { session, hasShell, message: hasShell ? yield* session.next : first }
    })
    const launchAgent = launch(startScript(agentFile.sha256), ({ write }) => write(lineOf(start)))

    let last = yield* launchAgent
    if (!last.hasShell) {
      shell = onWindows
      last = yield* launchAgent
    }
    if (last.message?.type === "noAgent") {
      last = yield* launch(installScript(agentFile.sha256), ({ write, end }) => (write(agentFile.gzipped), end()))
      if (!last.message) last = yield* launchAgent
    }
    const { message, session } = last
    if (message?.type !== "hello") return yield* Effect.fail(whyNot(message, session.said()))
    return { profile: message.profile, heard: session.heard, send: (said: ToMachine) => session.write(lineOf(said)) }
  },
  (starting, connection) =>
    Effect.raceFirst(starting, Effect.flatMap(connection.ended, Effect.fail)).pipe(
      Effect.timeoutOrElse({
        duration: START_SECONDS * 1000,
        orElse: () =>
          Effect.fail(`the agent did not start within ${START_SECONDS} s. See whether a login there waits for input`),
      }),
    ),
)
export type StartedAgent = Effect.Success<ReturnType<typeof startAgent>>
