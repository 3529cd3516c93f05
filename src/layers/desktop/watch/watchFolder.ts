/** `watch/` in the state folder, through which processes find each other: a file for each watcher and for each stop. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { isSameMachine, MachineIdentity, WatchedAction } from "../../../domain/desktop/watching.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { replaceFile } from "../../replaceFile.ts"

/** A watcher takes datagrams on a loopback port, from those who can read its `key`. */
const Listener = Schema.Struct({ ...MachineIdentity.fields, pid: Schema.Int, port: Schema.Int, key: Schema.String })
export type Listener = typeof Listener.Type

export const Datagram = Schema.Struct({ key: Schema.String, conversation: Schema.String, action: WatchedAction })

const STOP = /^stop-[\da-f]{32}\.json$/
const LISTENER = /^watcher-\d+\.json$/

const stopName = (hostId: string) => `stop-${sha256(hostId).slice(0, 32)}.json`

const isRunning = (pid: number) => {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** Synchronous, because every action looks here, and finds nothing in less time than a trip to the thread pool. */
export const watchFolder = (home: string) => {
  const folder = join(home, "watch")
  const namesLike = (pattern: RegExp) =>
    existsSync(folder) ? readdirSync(folder).filter((name) => pattern.test(name)) : []

  const reader = <A>(schema: Schema.Codec<A, unknown>) => {
    const decode = Schema.decodeUnknownOption(Schema.fromJsonString(schema))
    const text = Option.liftThrowable((name: string) => readFileSync(join(folder, name), "utf8"))
    return (name: string) => Option.getOrUndefined(Option.flatMap(text(name), decode))
  }
  const [readStop, readListener] = [reader(MachineIdentity), reader(Listener)]

  const write = (name: string, content: object) => {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    replaceFile(join(folder, name), JSON.stringify({ format: 1, ...content }))
  }
  const remove = (name: string) => rmSync(join(folder, name), { force: true })

  /** A damaged file still stops the host that it is named for. */
  const stopsOf = (machine: MachineIdentity) =>
    namesLike(STOP).filter(
      (name) => name === stopName(machine.hostId) || isSameMachine(readStop(name) ?? { hostId: "" }, machine),
    )

  return {
    hasStops: () => namesLike(STOP).length > 0,
    isStopped: (machine: MachineIdentity) => stopsOf(machine).length > 0,
    stop: (machine: MachineIdentity) => write(stopName(machine.hostId), machine),
    lift: (machine: MachineIdentity) => stopsOf(machine).forEach(remove),
    listeners: () =>
      namesLike(LISTENER)
        .flatMap((name) => readListener(name) ?? [])
        .filter(({ pid }) => isRunning(pid)),
    /** Gives the function that takes it off again. */
    addListener: (listener: Listener) => {
      for (const name of namesLike(LISTENER)) if (!isRunning(readListener(name)?.pid ?? process.pid)) remove(name)
      const name = `watcher-${listener.port}.json`
      write(name, listener)
      return () => remove(name)
    },
  }
}

export type WatchFolder = ReturnType<typeof watchFolder>
