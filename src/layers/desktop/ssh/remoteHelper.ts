import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { HelperStartFailed, HostUnreachable, InvalidTarget } from "../../../domain/desktop/connectionErrors.ts"
import {
  START_TIMEOUT_MS,
  type SetupAction,
  hasRunTask,
  mayRestart,
  parseReadyFile,
  readSetupOutput,
  restartCommand,
  setupCommand,
} from "../../../domain/desktop/ssh/setupCommand.ts"
import { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { SshTarget } from "../../../domain/desktop/ssh/SshTarget.ts"
import type { RemoteFiles, SshConnection } from "../../../services/desktop/SshTransport.ts"
import { helperVersion } from "../helperVersion.ts"

/** Time for PowerShell itself to start, on top of the deadline that the script keeps. */
const COMMAND_MARGIN_MS = 15_000
/** Each holds a file open on the server. */
const UPLOADS_AT_ONCE = 100
/** After this, `setup.ps1` takes over: it finds a helper that was only slow, and says why another did not start. */
const RESTART_MS = 5_000
const RESTART_POLL_MS = 15

/** The helper's folders, relative to the user's profile. */
export const helperFolders = ({ remoteWorkdir: root = ".farhand", elevated }: SshTarget) =>
  /^[\p{L}\p{N}._ -]{0,63}[\p{L}\p{N}_-]$/u.test(root)
    ? Effect.succeed({ root, folder: `${root}/${helperVersion}${elevated ? "-elevated" : ""}` })
    : Effect.fail(
        new InvalidTarget({
          problem: "remoteWorkdir must be one folder name, of letters, digits, dots and dashes, not a path.",
        }),
      )

export type HelperFolders = Effect.Success<ReturnType<typeof helperFolders>>

const within =
  (ms: number) =>
  <A>(step: Effect.Effect<A, SshFailure>) =>
    Effect.timeoutOrElse(step, {
      duration: ms,
      orElse: () => Effect.fail(new SshFailure({ kind: "failed", message: `no answer within ${ms} ms` })),
    })

/**
 * Gives the names that were there before. Each file appears whole or not at all, so clients can upload at the same
 * time and a cut upload does no harm.
 */
const uploadMissing = Effect.fnUntraced(function* (files: RemoteFiles, { root, folder }: HelperFolders) {
  const { helperFiles } = yield* Effect.promise(() => import("../helperFiles.ts"))
  const present = Effect.map(files.list(folder), (names) => new Set(names))
  const before = yield* Effect.catch(present, () =>
    // Making a folder that exists fails just as a real problem does; the writes below tell them apart.
    Effect.as(
      Effect.forEach([root, folder], (path) => Effect.ignore(files.makeFolder(path))),
      new Set<string>(),
    ),
  )
  const upload = Effect.fnUntraced(function* ([name, text]: [string, string]) {
    const partial = `${folder}/${randomUUID()}.tmp`
    const publish = yield* files.draft(partial)
    yield* Effect.catch(publish(Buffer.from(text), `${folder}/${name}`), (failure) =>
      Effect.flatMap(present, (names) => (names.has(name) ? files.remove(partial) : Effect.fail(failure))),
    )
  })
  yield* Effect.forEach(
    Object.entries(helperFiles).filter(([name]) => !before.has(name)),
    upload,
    { concurrency: UPLOADS_AT_ONCE, discard: true },
  )
  return before
})

/** The helper's files and process on the machine behind `connection`. `host` names that machine in errors. */
export const remoteHelper = (
  connection: SshConnection,
  host: string,
  folders: HelperFolders,
  connectTimeoutMs: number,
) => {
  const explain = (stage: HelperStartFailed["stage"], problem: (said: string) => string) =>
    Effect.mapError(({ kind, message }: SshFailure) =>
      kind === "closed"
        ? new HostUnreachable({ host, reason: message })
        : new HelperStartFailed({ host, stage, problem: problem(message) }),
    )

  const files = connection.files.pipe(
    within(connectTimeoutMs),
    explain(
      "upload",
      (said) =>
        `SFTP did not start (${said}). sshd_config needs its "Subsystem sftp" line, and the login shell must print nothing.`,
    ),
  )

  const exec = (command: string, timeoutMs: number) =>
    connection.exec(command).pipe(
      within(timeoutMs),
      explain(
        "shell",
        (said) => `a command did not run over SSH (${said}). Check that sshd lets this user run commands.`,
      ),
    )

  const readyFile = `${folders.folder}/ready.json`

  const command = restartCommand(folders.folder)
  const runTask =
    command === undefined
      ? Effect.succeed(false)
      : Effect.orElseSucceed(Effect.map(connection.exec(command), hasRunTask), () => false)
  let early: Fiber.Fiber<boolean> | undefined

  /** For a helper that has probably left: it starts while SFTP still finds that out, and `setUp` then waits for it. */
  const restartEarly = Effect.map(
    Effect.forkScoped(runTask, { startImmediately: true }),
    (fiber) => void (early = fiber),
  )

  const restart = (sftp: RemoteFiles) =>
    (early ? Fiber.join(early) : runTask).pipe(
      Effect.filterOrFail((hasRun) => hasRun),
      Effect.andThen(sftp.readOnceThere(readyFile, () => RESTART_POLL_MS)),
      Effect.timeout(RESTART_MS),
      Effect.map((data) => parseReadyFile(data.toString())),
      Effect.orElseSucceed(() => undefined),
    )

  const setUp = Effect.fnUntraced(function* (action: SetupAction) {
    const sftp = yield* files
    const names = yield* uploadMissing(sftp, folders).pipe(
      within(START_TIMEOUT_MS),
      explain(
        "upload",
        (said) =>
          `the helper could not be written to ${folders.folder} in the user's profile (${said}). Check that folder's permissions and the free space.`,
      ),
    )
    const restarted = action.action === "start" && mayRestart(names) && (yield* restart(sftp))
    if (restarted) return restarted
    const output = yield* exec(setupCommand(folders.folder, action), START_TIMEOUT_MS + COMMAND_MARGIN_MS)
    return yield* Effect.fromResult(readSetupOutput(host, output))
  })

  /** What `ready.json` says, which a dead helper leaves behind too. */
  const announcement = Effect.flatMap(files, (sftp) =>
    sftp.read(readyFile).pipe(
      within(connectTimeoutMs),
      Effect.map((data) => parseReadyFile(data.toString())),
      Effect.orElseSucceed(() => undefined),
    ),
  )

  return { files, exec, restartEarly, setUp, announcement }
}
