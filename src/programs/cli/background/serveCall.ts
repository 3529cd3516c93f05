/** Makes one call for a caller, with the caller's folder, input, output and terminal. */
import type { Socket } from "node:net"
import { format } from "node:util"
import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import { forgetSecrets } from "../../../domain/secrets/held.ts"
import { approvalAt } from "../../../layers/ApprovalTerminal.ts"
import { call } from "../commands/call.ts"
import { runCommand } from "../runCli.ts"
import { Surroundings } from "../Surroundings.ts"
import { type Call, type Need, type Reply, messagesFrom, send } from "./link.ts"

const farhand = Command.withSubcommands(Command.make("farhand"), [call])

export const serveCall = Effect.fnUntraced(function* (socket: Socket, Transport: Surroundings["Transport"]) {
  const messages = messagesFrom<Call & Reply>(socket)
  const { value: request } = yield* Effect.promise(() => messages.next())
  if (!request) return

  const waiting: Array<(text: string) => void> = []
  const need = (what: Need) =>
    new Promise<string>((resolve) => send(socket, { id: waiting.push(resolve) - 1, ...what }))
  const untilCallerEnds = Effect.promise(async () => {
    for await (const { id, text } of messages) waiting[id]?.(text)
  })
  async function* stdin() {
    for (let text; (text = await need({ stdin: true }));) yield Buffer.from(text, "base64")
  }
  const Approval = approvalAt({
    isPresent: () => request.hasTerminal,
    ask: (question) => Effect.promise(() => need({ question })),
  })
  const printer =
    (to: "stdout" | "stderr") =>
    (...parts: Array<unknown>) =>
      send(socket, { to, text: `${format(...parts)}\n` })

  forgetSecrets()
  process.exitCode = 0
  const exit = yield* Effect.sync(() => process.chdir(request.cwd)).pipe(
    Effect.andThen(runCommand(farhand, request.args)),
    Effect.tapDefect((defect) => Console.error(defect)),
    Effect.provideService(Surroundings, { stdin, Approval, Transport }),
    Effect.provideService(Console.Console, { ...console, log: printer("stdout"), error: printer("stderr") }),
    Effect.raceFirst(Effect.andThen(untilCallerEnds, Effect.interrupt)),
    Effect.exit,
  )
  Runtime.defaultTeardown(exit, (code) => send(socket, { exitCode: code || Number(process.exitCode) }))
})
