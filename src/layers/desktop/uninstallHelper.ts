import * as Effect from "effect/Effect"
import { InvalidTarget } from "../../domain/desktop/connectionErrors.ts"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { Settings } from "../../services/Settings.ts"
import { clientMessages } from "./channels/messages.ts"
import { runsLinux } from "./linux/open.ts"
import { removeHelpers } from "./localHelperFiles.ts"
import type { Route } from "./routes.ts"
import { helperFolders, remoteHelper } from "./ssh/remoteHelper.ts"

/** Stops every version of the helper on a machine and removes its files and tasks. Other files beside them stay. */
export const uninstallHelper = Effect.fn("uninstallHelper")(function* (route: Route) {
  const { config, home } = yield* Settings
  if (route.kind === "paired") {
    return yield* new InvalidTarget({
      problem: "A paired machine's helper lives and ends with its agent. Stop the agent there.",
    })
  }
  if (route.kind === "local") {
    return yield* Effect.try({
      try: () => removeHelpers(home),
      catch: (cause) =>
        new InvalidTarget({
          problem: `The helper's files cannot be removed (${cause}). Close the programs that use Farhand first.`,
        }),
    })
  }
  const folders = yield* helperFolders(route.target)
  const connection = yield* (yield* SshTransport).connect(route.target)
  // Nothing is ever put on a Linux machine.
  if (yield* runsLinux(connection)) return
  const helper = remoteHelper(connection, route.host.label, folders, config.connectTimeoutMs)
  const files = yield* helper.files
  // A folder that the user named, and that is not made just now for the script, may be theirs even if it is empty.
  const mayBeTheirs = route.target.remoteWorkdir !== undefined && (yield* Effect.isSuccess(files.list(folders.root)))
  // A helper that leaves by itself lets go of held keys; the script kills whichever is still there.
  const { id, frame } = clientMessages().request("shutdown", {}, config.helperTimeoutMs)
  const request = `${folders.folder}/mailbox/${id}`
  yield* Effect.ignore(Effect.flatMap(files.draft(`${request}.draft`), (publish) => publish(frame, `${request}.req`)))
  yield* helper.setUp({ action: "uninstall" })
  if (!mayBeTheirs) yield* Effect.ignore(files.removeEmptyFolder(folders.root))
}, Effect.scoped)
