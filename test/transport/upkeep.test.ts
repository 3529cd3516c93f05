import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { TestClock } from "effect/testing"
import { HostUnreachable, LoginRefused } from "../../src/domain/desktop/connectionErrors.ts"
import { NO_BYTES, decodeFrame } from "../../src/domain/desktop/protocol/frames.ts"
import { ChannelBroken } from "../../src/layers/desktop/channels/Channel.ts"
import { requireUserSession } from "../../src/layers/desktop/channels/stdio.ts"
import { helperClient } from "../../src/layers/desktop/helperClient.ts"
import { removeHelpers, unpackHelper } from "../../src/layers/desktop/localHelperFiles.ts"
import { ApprovalDenied } from "../../src/domain/errors.ts"
import { keptChannel } from "../../src/layers/desktop/channels/keptChannel.ts"
import { Caller } from "../../src/services/Caller.ts"
import { scratchFolder } from "../support/core.ts"

/** A client whose helper answers every request with `result`. `log` holds each operation, opening and closing. */
const clientOver = Effect.fnUntraced(function* (kind, result = {}) {
  const log = []
  const exchange = (id, frame) =>
    Effect.sync(() => (log.push(decodeFrame(frame).message.op), { message: { id, result }, bytes: NO_BYTES }))
  const channel = { kind, instance: "one", isOpen: () => true, post: () => Effect.void, exchange }
  const open = Effect.acquireRelease(
    Effect.sync(() => (log.push("open"), channel)),
    () => Effect.sync(() => log.push("close")),
  )
  const client = helperClient("pc", open, yield* Effect.scope)
  return { log, channel, request: (op) => client({ op, params: {}, timeoutMs: 1_000 }) }
})

it.effect("closes a channel after ten idle minutes, and opens another for the next call", () =>
  Effect.gen(function* () {
    const { log, request } = yield* clientOver("forward")
    for (const pause of ["9 minutes", "9 minutes", "12 minutes"]) {
      yield* request("ping")
      yield* TestClock.adjust(pause)
    }
    yield* request("ping")
    expect(log).toEqual(["open", "ping", "ping", "ping", "close", "open", "ping"])
  }),
)

it.effect.each([
  ["sftp", 1, 27],
  ["sftp", 0, 0],
  ["forward", 1, 0],
])("renews the lease on held keys only through the mailbox, and not for ever: %j", ([kind, held, pings]) =>
  Effect.gen(function* () {
    const { log, request } = yield* clientOver(kind, { cursor: { x: 0, y: 0 }, held })
    yield* request("input")
    yield* TestClock.adjust("9 minutes")
    expect(log.filter((op) => op === "ping")).toHaveLength(pings)
  }),
)

const unreachable = Effect.fail(new HostUnreachable({ host: "pc", reason: "reset" }))
const broken = Effect.fail(new ChannelBroken({ reason: "reset" }))

it.effect.each([
  ["its link breaks again", [unreachable, unreachable], "ok", 4],
  ["the machine stays away", Array(9).fill(unreachable), "UnknownOutcome", 6],
  ["a connection times out", [Effect.delay(unreachable, "20 seconds")], "UnknownOutcome", 2],
  ["the login is refused", [Effect.fail(new LoginRefused({ host: "pc", tried: [] }))], "UnknownOutcome", 2],
])("asks for an action's lost reply, but not for long, when %s", ([, reconnections, ending, connections]) =>
  Effect.gen(function* () {
    const { log, channel } = yield* clientOver("forward")
    const ways = [Effect.succeed({ ...channel, exchange: () => broken }), ...reconnections]
    let opened = 0
    const client = helperClient(
      "pc",
      Effect.suspend(() => ways[opened++] ?? Effect.succeed(channel)),
      yield* Effect.scope,
    )
    const call = yield* Effect.forkChild(client({ op: "beep", params: {}, timeoutMs: 1_000 }))
    yield* TestClock.adjust("1 minute")
    const ended = yield* Effect.match(Fiber.join(call), { onSuccess: () => "ok", onFailure: ({ _tag }) => _tag })
    expect([ended, opened]).toEqual([ending, connections])
    expect(log).not.toContain("beep")
  }),
)

it.effect("refuses a local helper in session 0, which would report a desktop with no windows", () =>
  Effect.gen(function* () {
    const [service, user] = [yield* clientOver("stdio", { sessionId: 0 }), yield* clientOver("stdio", { sessionId: 2 })]
    expect((yield* Effect.flip(requireUserSession("pc", service.channel))).message).toContain("no desktop")
    expect(yield* requireUserSession("pc", user.channel)).toBe(user.channel)
  }),
)

it.effect("puts a question while connecting to whoever calls, and takes one person's no for nobody else's", () =>
  Effect.gen(function* () {
    const { channel } = yield* clientOver("forward")
    const open = Effect.flatMap(Effect.delay(Effect.service(Caller), "1 second"), ({ conversation }) =>
      conversation === "ann" ? Effect.fail(new ApprovalDenied({ reason: "no." })) : Effect.succeed(channel),
    )
    const connected = keptChannel(open, yield* Effect.scope)
    const calls = yield* Effect.forEach(["ann", "bo"], (conversation) =>
      Effect.forkChild(Effect.isSuccess(Effect.provideService(connected, Caller, { conversation }))),
    )
    yield* TestClock.adjust("5 seconds")
    expect(yield* Fiber.joinAll(calls)).toEqual([false, true])
  }),
)

it("removes only its own versions from the local helper folder, at a start and on uninstall", () => {
  const home = scratchFolder()
  const theirs = ["helper/notes.txt", "helper/helper-scripts/farhand.ps1", "helper/helper-0123456789abcdef/notes.txt"]
  const released = "helper/helper-fedcba9876543210/farhand.ps1"
  for (const file of [...theirs, released].map((path) => join(home, path))) {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, "text")
    utimesSync(dirname(file), 0, 0)
  }
  const current = unpackHelper(home)
  expect([existsSync(join(current, "farhand.ps1")), existsSync(join(home, released))]).toEqual([true, false])
  removeHelpers(home)
  expect(readdirSync(join(home, "helper"))).not.toContain(basename(current))
  expect(theirs.filter((path) => existsSync(join(home, path)))).toEqual(theirs)
})
