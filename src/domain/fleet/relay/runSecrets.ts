/** What the relay hides of a run before it stores or shows it. Agents hide output themselves, but older ones do not. */
import { randomBytes } from "node:crypto"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import { redact, redactArgv, secretsInArgv } from "../../secrets/redact.ts"
import { hidingFor, redactItems } from "../agent/hiding.ts"
import { stepsOf } from "../setup.ts"
import type { TestResults } from "../TestResults.ts"
import { redactVariables, secretsInVariables } from "../variables.ts"
import { captured, keyedHash, type StreamName } from "../verdict/captured.ts"
import type { Envelope, Output } from "../wire/envelope.ts"
import { envelopeHash } from "../wire/hashes.ts"
import type { Setup } from "../wire/sync.ts"
import type { Offer, Task } from "../wire/task.ts"

type Argv = ReadonlyArray<string>

/** The part of a task that is kept only until its verdict. The store keeps it as JSON. */
export interface RunSecrets {
  readonly key: string
  /** The command and then each setup step, as given. Left out when none holds a secret. */
  readonly commands?: ReadonlyArray<Argv>
  readonly items?: Task["secret_items"]
  /** As given. Left out when none holds a secret. */
  readonly env?: Task["env"]
}

export const newSecretKey = (): string => randomBytes(32).toString("hex")

/** Gives a new task its key. From here on an item is known by its hidden text, whose digest keeps it distinct. */
export const withSecretKey = (task: Task): Task => {
  const [secret_key, given = []] = [newSecretKey(), task.items]
  const items = redactItems(task.command_argv, given, { key: secret_key })
  const changed = items.flatMap((item, place) => (item === given[place] ? [] : [[item, given[place]!] as const]))
  if (changed.length === 0) return { ...task, secret_key }
  const hidden = new Map(changed.map(([item, asGiven]) => [asGiven, item]))
  const pinned_items =
    task.pinned_items && Record.map(task.pinned_items, (own) => own.map((item) => hidden.get(item) ?? item))
  return {
    ...task,
    secret_key,
    items,
    secret_items: Object.fromEntries(changed),
    ...(pinned_items && { pinned_items }),
  }
}

const commandsOf = (task: Task) => [task.command_argv, ...stepsOf(task.sync?.setup)]

const withCommands = (task: Task, [command_argv = [], argv = [], ...next_steps]: ReadonlyArray<Argv>): Task => {
  const { sync } = task
  const setup: Setup | undefined = sync?.setup && { ...sync.setup, argv, ...(next_steps.length > 0 && { next_steps }) }
  return { ...task, command_argv, ...(sync && setup && { sync: { ...sync, setup } }) }
}

/** Parts a task into what may be kept and shown, and its secrets. */
export const splitSecrets = ({
  secret_key: key,
  secret_items: items,
  ...task
}: Task): { task: Task; secrets: RunSecrets | undefined } => {
  const commands = commandsOf(task)
  const secret = commands.some((argv) => secretsInArgv(argv).length > 0)
  const env = secretsInVariables(task.env).length > 0 ? task.env : undefined
  const hidden = secret
    ? withCommands(
        task,
        commands.map((argv) => redactArgv(argv)),
      )
    : task
  return {
    task: env ? { ...hidden, env: redactVariables(env) } : hidden,
    secrets:
      key === undefined
        ? undefined
        : { key, ...(secret && { commands }), ...(items && { items }), ...(env && { env }) },
  }
}

export const joinSecrets = (task: Task, { key, commands, items, env }: RunSecrets): Task => ({
  ...(commands ? withCommands(task, commands) : task),
  secret_key: key,
  ...(items && { secret_items: items }),
  ...(env && { env }),
})

const EXCERPT_CHARACTERS = 4096

/** A W2M agent's excerpt counts as the whole text only while it has the stream's hash, which a hidden text has not. */
const outputOf = (envelope: Envelope, stream: StreamName): Output | undefined => {
  if (envelope[stream]) return envelope[stream]
  const { text, normalized } = captured(envelope, stream)
  return text === undefined
    ? undefined
    : { head: text, tail: "", omitted_bytes: 0, ...(normalized && { normalized_sha256: normalized }) }
}

const hiddenStream = (envelope: Envelope, stream: StreamName, key: string, hide: (text: string) => string) => {
  const output = outputOf(envelope, stream)
  const [first, last] = [envelope[`${stream}_head`], envelope[`${stream}_tail`]]
  if (!output) {
    return { ...(first && { [`${stream}_head`]: hide(first) }), ...(last && { [`${stream}_tail`]: hide(last) }) }
  }
  const [head, tail] = [hide(output.head), hide(output.tail)]
  if (head === output.head && tail === output.tail) return {}
  const keyed = (hash: string | null | undefined) => (hash && !output.keyed ? keyedHash(key, hash) : (hash ?? null))
  const normalized_sha256 = keyed(output.normalized_sha256)
  return {
    [stream]: { ...output, head, tail, keyed: true, ...(normalized_sha256 && { normalized_sha256 }) },
    [`${stream}_sha256`]: keyed(envelope[`${stream}_sha256`]),
    ...(stream === "stdout" && { stdout_normalized_sha256: keyed(envelope.stdout_normalized_sha256) }),
    // Cut anew, because the agent's cut may have parted a secret from what marks it.
    [`${stream}_head`]: head.slice(0, EXCERPT_CHARACTERS).toWellFormed(),
    [`${stream}_tail`]: (tail || head).slice(-EXCERPT_CHARACTERS).toWellFormed(),
  }
}

const hiddenTests = (tests: TestResults, hide: (text: string) => string): TestResults => ({
  ...tests,
  cases: tests.cases.map((test) => ({
    ...test,
    name: hide(test.name),
    ...(test.message && { message: hide(test.message) }),
  })),
  unreadable: tests.unreadable.map((file) => ({ ...file, problem: hide(file.problem) })),
})

/** Equal secrets get equal digests, so the envelope compares as it did. Paths are left: they name files. */
export const hiddenEnvelope = (envelope: Envelope, offer: Offer): Envelope => {
  const key = offer.secret_key
  if (key === undefined) return envelope
  // A late result may be all that still has the command as it was given.
  const options = { key, held: [...(hidingFor(offer).held ?? []), ...secretsInArgv(envelope.command_argv ?? [])] }
  let changed = false
  const hide = (text: string) => {
    const hidden = redact(text, options)
    changed ||= hidden !== text
    return hidden
  }
  const { command_argv, message, notes, tests, fingerprint_error, items_not_run } = envelope
  const hidden: Envelope = {
    ...envelope,
    ...hiddenStream(envelope, "stdout", key, hide),
    ...hiddenStream(envelope, "stderr", key, hide),
    ...(command_argv && { command_argv: redactArgv(command_argv) }),
    ...(message && { message: hide(message) }),
    ...(fingerprint_error && { fingerprint_error: hide(fingerprint_error) }),
    ...(items_not_run && { items_not_run: redactItems(offer.command_argv, items_not_run, { key }) }),
    ...(notes && { notes: notes.map(hide) }),
    ...(tests && { tests: hiddenTests(tests, hide) }),
  }
  // The agent's hash is of the secret too, and was checked on arrival.
  const resealed = (changed || options.held.length) && Result.getOrUndefined(Result.try(() => envelopeHash(hidden)))
  return resealed ? { ...hidden, envelope_sha256: resealed } : hidden
}

const isArgv = (value: unknown): value is Argv =>
  Array.isArray(value) && value.every((word) => typeof word === "string")

/** For `JSON.parse`, on what a relay stored before it hid anything. The stored text stays as it is. */
export const hidingReviver = (name: string, value: unknown): unknown => {
  if (typeof value === "string") return redact(value)
  return name.endsWith("argv") && isArgv(value) ? redactArgv(value) : value
}
