/**
 * What `farhand call` and its background process say to each other, over loopback. Both prove a key from a private file
 * first. The caller loads this before anything else, so it imports little.
 */
import { readFileSync, statSync } from "node:fs"
import type { Socket } from "node:net"
import { join } from "node:path"
import { stateFolder } from "../../../layers/stateFolder.ts"

export interface Announcement {
  readonly pid: number
  readonly port: number
  readonly callerKey: string
  /** Once the process has gone, another user's may listen on its port. */
  readonly serverKey: string
}

export interface Greeting {
  readonly serverKey: string
  readonly identity: string
}

export interface Call {
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly hasTerminal: boolean
}

/** `question` is answered by what the person typed, and `stdin` by its next bytes in base64, or by "" at its end. */
export type Need = { readonly question: string } | { readonly stdin: true }

export type ToCaller =
  | { readonly to: "stdout" | "stderr"; readonly text: string }
  | ({ readonly id: number } & Need)
  | { readonly exitCode: number }

export interface Reply {
  readonly id: number
  readonly text: string
}

export const announcementFile = () => join(stateFolder(process.env), "serve-calls.json")

export const readAnnouncement = (path: string): Announcement | undefined => {
  try {
    return JSON.parse(readFileSync(path, "utf8"))
  } catch {
    return undefined
  }
}

/** A shell changes these between two commands. */
const SHELLS_OWN = new Set(["_", "OLDPWD", "PWD", "SHLVL"])

/** Two processes with the same identity would make a call alike: the same Node, Farhand and variables. */
export const identity = (): string =>
  JSON.stringify([
    process.execPath,
    statSync(process.argv[1]!).ctimeMs,
    Object.entries(process.env)
      .filter(([name]) => !SHELLS_OWN.has(name))
      .toSorted(),
  ])

export const send = (socket: Socket, message: Greeting | Call | ToCaller | Reply): void =>
  void socket.write(`${JSON.stringify(message)}\n`)

/** Ends when the other side has ended or gone. `readline` will not do: it also splits at U+2028, which JSON keeps. */
export async function* messagesFrom<Message>(socket: Socket): AsyncGenerator<Message, undefined> {
  let start = ""
  try {
    for await (const chunk of socket.setEncoding("utf8").iterator({ destroyOnReturn: false })) {
      const lines: Array<string> = chunk.split("\n")
      lines[0] = start + lines[0]
      start = lines.pop()!
      for (const line of lines) yield JSON.parse(line)
    }
  } catch {
    socket.destroy()
  }
}
