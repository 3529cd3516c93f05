import * as Effect from "effect/Effect"
import { HelperStartFailed } from "../../../domain/desktop/connectionErrors.ts"
import type { ReadyFile } from "../../../domain/desktop/protocol/messages.ts"
import type { SshTarget } from "../../../domain/desktop/ssh/SshTarget.ts"
import { Caller } from "../../../services/Caller.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import type { Settings } from "../../../services/Settings.ts"
import { openLinuxOverSsh, runsLinux } from "../linux/open.ts"
import { lastHelper } from "../ssh/lastHelper.ts"
import { helperFolders, remoteHelper } from "../ssh/remoteHelper.ts"
import { openForward } from "./forward.ts"
import { openMailbox } from "./mailbox.ts"

/** Reaches the resident helper by the best channel that sshd allows, and starts it if none is running. A Linux machine needs none. */
export const openOverSsh = Effect.fnUntraced(function* (
  connection: SshConnection,
  target: SshTarget,
  host: string,
  { config, home }: Settings["Service"],
) {
  const folders = yield* helperFolders(target)
  const helper = remoteHelper(connection, host, folders, config.connectTimeoutMs)
  const hint = lastHelper(home, target)
  const wanted = target.channel ?? "auto"
  let forwardingForbidden = false
  let lastProblem = "it announced nothing"

  const failed = (problem: string) => new HelperStartFailed({ host, stage: "channel", problem })
  const noted = (problem: string) =>
    Effect.as(
      Effect.sync(() => (lastProblem = problem)),
      undefined,
    )

  const byForward = Effect.fnUntraced(function* (ready: ReadyFile | undefined) {
    if (ready === undefined || wanted === "sftp" || forwardingForbidden) return undefined
    return yield* Effect.catchTags(openForward(connection, ready), {
      ChannelBroken: ({ reason }) => noted(reason),
      SshFailure: ({ kind, message }) => {
        forwardingForbidden = kind === "forbidden"
        return forwardingForbidden && wanted === "forward"
          ? Effect.fail(
              failed(
                `sshd forbids port forwarding. Set channel to "auto", or AllowTcpForwarding to yes in sshd_config.`,
              ),
            )
          : noted(message)
      },
    })
  })

  const byMailbox = Effect.flatMap(helper.files, (files) =>
    Effect.catch(openMailbox(connection, files, folders.folder), ({ reason }) => noted(reason)),
  )

  /** Without `justStarted`, a port that does not answer means a dead helper, and the mailbox is not worth its wait. */
  const reach = Effect.fnUntraced(function* (ready: ReadyFile | undefined, justStarted: boolean) {
    if (ready === undefined) return undefined
    const forward = yield* byForward(ready)
    const mailboxMayWork = wanted === "sftp" || (wanted === "auto" && (forwardingForbidden || justStarted))
    const channel = forward ?? (mailboxMayWork ? yield* byMailbox : undefined)
    if (channel) yield* hint.remember(ready)
    return channel
  })

  const last = yield* hint.recall
  const recalled = last?.ready
  const hinted = yield* byForward(recalled)
  if (hinted) return { channel: hinted, started: false }
  // Without a forward, a fresh hint has not been tried, and its helper is probably there.
  const isRefuted = wanted !== "sftp" && !forwardingForbidden
  if (last && (recalled === undefined || isRefuted)) yield* helper.restartEarly
  if (yield* runsLinux(connection)) return { channel: yield* openLinuxOverSsh(connection, host), started: false }
  const announced = yield* helper.announcement
  // A reboot leaves ready.json behind, and Windows takes seconds to refuse a port, so a dead one is asked only once.
  const knownDead = wanted !== "sftp" && !forwardingForbidden && announced?.instance === recalled?.instance
  const running = knownDead ? undefined : yield* reach(announced, false)
  if (running) return { channel: running, started: false }

  yield* (yield* Caller).progress(`Starting the helper on ${host}`)
  const ready = yield* helper.setUp({
    action: "start",
    staleInstance: announced?.instance ?? "",
    elevated: target.elevated === true,
  })
  const channel = yield* reach(ready, true)
  if (channel) return { channel, started: true }
  return yield* failed(
    `the helper runs but cannot be reached (${lastProblem}). Run "farhand uninstall" for this machine and try again.`,
  )
})
