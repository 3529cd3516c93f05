import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { sha256 } from "../domain/sha256.ts"
import { Caller } from "../services/Caller.ts"
import { ownedFolder } from "./ownedFolder.ts"
import { replaceFile } from "./replaceFile.ts"

const CONVERSATIONS_IN_MEMORY = 64
const KEEP_MS = 3_600_000
const ABANDONED_LOCK_MS = 10_000

/** Runs `use` on the current conversation's state, alone, and keeps what it changed in place. */
export type ConversationStore<State> = <A>(use: (state: State) => A) => Effect.Effect<A>

/** Keeps the state of the most recently active conversations. */
export const storeInMemory = <State>(empty: () => State): ConversationStore<State> => {
  const states = new Map<string, State>()
  return (use) =>
    Effect.map(Caller, ({ conversation }) => {
      const state = states.get(conversation) ?? empty()
      states.delete(conversation)
      states.set(conversation, state)
      for (const idle of [...states.keys()].slice(0, -CONVERSATIONS_IN_MEMORY)) states.delete(idle)
      return use(state)
    })
}

export interface StateFormat<State> {
  /** Gives an empty state for a text that it cannot read, the empty text included. */
  readonly parse: (text: string) => State
  readonly print: (state: State) => string
}

const isOurs = (name: string) => /^[\da-f]{32}\.json(?:\.lock|\.partial|\.[\da-f-]{36}\.tmp)?$/.test(name)

const removeIfOlder = (path: string, ageMs: number) => {
  const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs
  if (changedAt !== undefined && Date.now() - changedAt > ageMs) rmSync(path, { force: true })
}

const takeLock = (lock: string) =>
  Effect.try(() => {
    removeIfOlder(lock, ABANDONED_LOCK_MS)
    writeFileSync(lock, "", { flag: "wx" })
  }).pipe(
    Effect.retry({
      schedule: Schedule.spaced(20),
      times: 600,
      while: ({ cause }) => /EEXIST|EPERM/.test(String(cause)),
    }),
  )

/** Keeps one private file a conversation in `folder`, which processes share. A file goes after an hour unused. */
export const storeOnDisk =
  <State>(folder: string, { parse, print }: StateFormat<State>): ConversationStore<State> =>
  (use) =>
    Effect.gen(function* () {
      const { conversation } = yield* Caller
      const file = yield* Effect.try(() => {
        const owned = ownedFolder(folder, (names) => names.every(isOurs))
        for (const name of readdirSync(owned).filter(isOurs)) removeIfOlder(join(owned, name), KEEP_MS)
        return join(owned, `${sha256(conversation).slice(0, 32)}.json`)
      })
      const update = Effect.try(() => {
        const state = parse(readFileSync(file, { encoding: "utf8", flag: "a+" }))
        const result = use(state)
        replaceFile(file, print(state), { flush: false })
        return result
      })
      return yield* Effect.acquireUseRelease(
        takeLock(`${file}.lock`),
        () => update,
        () => Effect.ignore(Effect.try(() => rmSync(`${file}.lock`))),
      )
    }).pipe(
      // An action that was just done must not be reported as failed because what it saw cannot be kept.
      Effect.catch(({ cause }) =>
        Effect.map(
          Console.error(
            `Cannot write to ${folder} (${cause}), so this call cannot back a later one. Set FARHAND_HOME to a writable folder.`,
          ),
          () => use(parse("")),
        ),
      ),
    )
