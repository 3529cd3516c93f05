import { rm } from "node:fs/promises"
import * as Effect from "effect/Effect"
import { InvalidTarget } from "../../domain/desktop/connectionErrors.ts"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { Settings } from "../../services/Settings.ts"
import { clientMessages } from "./channels/messages.ts"
import { localHelperRoot } from "./channels/stdio.ts"
import type { Place } from "./places.ts"
import { helperFolders, remoteHelper } from "./ssh/remoteHelper.ts"

/** Stops every version of the helper on a machine and removes its files and tasks. Other files beside them stay. */
export const uninstallHelper = Effect.fnUntraced(function* (place: Place) {
  const { config, home } = yield* Settings
  if (place.kind === "paired") {
    return yield* new InvalidTarget({
      problem: "A paired machine's helper lives and ends with its agent. Stop the agent there.",
    })
  }
  if (place.kind === "local") {
    return yield* Effect.tryPromise({
      try: () => rm(localHelperRoot(home), { recursive: true, force: true }),
      catch: (cause) =>
        new InvalidTarget({
          problem: `The helper's files cannot be removed (${cause}). Close the programs that use Farhand first.`,
        }),
    })
  }
  const folders = yield* helperFolders(place.target)
  const helper = remoteHelper(
    yield* (yield* SshTransport).connect(place.target),
    place.host.label,
    folders,
    config.connectTimeoutMs,
  )
  const files = yield* helper.files
  // A helper that leaves by itself lets go of held keys; the script kills whichever is still there.
  const { id, frame } = clientMessages().request("shutdown", {}, config.helperTimeoutMs)
  const request = `${folders.folder}/mailbox/${id}`
  yield* Effect.ignore(Effect.flatMap(files.draft(`${request}.draft`), (publish) => publish(frame, `${request}.req`)))
  yield* helper.setUp({ action: "uninstall" })
  yield* Effect.ignore(files.removeEmptyFolder(folders.root))
}, Effect.scoped)
