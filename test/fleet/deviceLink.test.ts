import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { createServer, request } from "node:http"
import { connect, createServer as createTcpServer } from "node:net"
import { join } from "node:path"
import { pipeline } from "node:stream"
import { Duration, Effect, Exit, Fiber, Layer, Schedule, Scope, Stream } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { encodeFrame, frameReader } from "../../src/domain/desktop/protocol/frames.ts"
import { proxyFor } from "../../src/domain/fleet/proxy.ts"
import { deviceLink } from "../../src/layers/fleet/client/deviceLink.ts"
import { RelayClientLive } from "../../src/layers/fleet/client/RelayClientLive.ts"
import { isFinal, redial } from "../../src/layers/fleet/client/retry.ts"
import { RelayClient } from "../../src/services/fleet/RelayClient.ts"
import { embeddedRelay } from "../relay/support/relay.ts"
import { Machine, sha256 } from "../relay/support/wire.ts"
import { coreServices, scratchFolder } from "../support/core.ts"

const run = Effect.runPromise
const failure = (effect) => run(Effect.flip(effect))

const scoped = (effect) => {
  const scope = Scope.makeUnsafe()
  onTestFinished(() => run(Scope.close(scope, Exit.void)))
  return run(Scope.provide(effect, scope))
}

const serve = async (handler) => {
  const server = createServer(handler).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => void server.close().closeAllConnections())
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` })
}

const startRelay = async () => {
  const relay = await embeddedRelay()
  onTestFinished(relay.stop)
  return relay
}

const pairedLink = async (relay, url = relay.url, env = {}) => {
  const machine = new Machine(relay.url, "m")
  const link = await scoped(deviceLink({ url, env, token: () => machine.token }))
  machine.token = (await run(link.pair({ ...machine.profile, pairing_code: await relay.code() }))).device_token
  return { link, machine }
}

const dispatcher = (relay, rabbitUrl = relay.url, env = {}) => {
  const core = coreServices({ env, config: { fleet: { rabbitUrl, operatorToken: relay.token, insecure: true } } })
  return scoped(
    Effect.flatMap(Layer.build(Layer.provide(RelayClientLive, core.layer)), (services) =>
      Effect.provide(RelayClient, services),
    ),
  )
}

it("takes an offer to its result, with a file each way", async () => {
  const relay = await startRelay()
  const { link, machine } = await pairedLink(relay)
  await run(link.hello(machine.profile))
  const events = []
  await scoped(
    Effect.forkScoped(Stream.runForEach(link.events(machine.id), (event) => Effect.sync(() => events.push(event)))),
  )
  await expect.poll(() => events[0]?.type).toBe("ready")
  const { task_id } = await relay.submit()
  await expect.poll(() => events[1]?.type).toBe("task.offer")
  expect(await run(link.heartbeat({ task_id }))).toMatchObject({ cancel: false })

  const [sent, received] = [join(scratchFolder(), "sent"), join(scratchFolder(), "received")]
  const data = Buffer.alloc(700_000, "abc")
  writeFileSync(sent, data)
  await run(link.upload(sha256(data), task_id, sent))
  await run(link.download(sha256(data), received))
  expect(readFileSync(received).equals(data)).toBe(true)
  expect(await failure(link.download("0".repeat(64), received))).toMatchObject({ status: 404, code: "NOT_FOUND" })

  expect(isFinal(await failure(link.result({ task_id: "not an id" })))).toBe(true)
  await run(link.result(machine.envelope(events[1])))
  expect((await relay.verdict(task_id)).aggregate.status).toBe("consistent")
})

it("carries a desktop frame and its answer, and says when the agent is not connected", async () => {
  const relay = await startRelay()
  const [{ link, machine }, client] = [await pairedLink(relay), await dispatcher(relay)]
  const call = client.callDesktop(machine.id, 7, encodeFrame({ id: 7, op: "ping" }))
  expect(await failure(call)).toMatchObject({ _tag: "RelayRefused", status: 421 })

  const read = frameReader()
  const answering = Stream.runForEach(link.desktopRequests, (bytes) =>
    Effect.forEach(
      read(Buffer.from(bytes)).filter(({ message }) => message.id),
      ({ message }) => link.desktopReply(message.id, encodeFrame({ echo: message.op })),
    ),
  )
  const waiting = Effect.runFork(call)
  await scoped(Effect.forkScoped(answering))
  expect(frameReader()(Buffer.from(await run(Fiber.join(waiting))))[0].message).toEqual({ echo: "ping" })
  await run(client.tellDesktop(machine.id, encodeFrame({ cancel: 7 })))
})

it("gives up on a stream that a proxy holds back, and does not take a proxy's 404 for the relay's", async () => {
  const { url } = await serve((incoming, reply) => {
    if (incoming.url === "/v1/hello")
      reply.end(JSON.stringify({ protocol_version: 1, rabbit_time: "", heartbeat_ms: 1 }))
    else if (incoming.url.startsWith("/v1/stream"))
      reply.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders()
    else reply.writeHead(404).end("<html>")
  })
  const link = await scoped(deviceLink({ url, env: {}, token: () => "t" }))
  await run(link.hello(new Machine("", "m").profile))
  expect((await failure(Stream.runDrain(link.events("m")))).message).toMatch(/proxy may be buffering/)
  const notFound = await failure(link.heartbeat({}))
  expect([notFound.status, isFinal(notFound)]).toEqual([404, false])
})

it("goes through the proxy that the environment names, but never to loopback", async () => {
  const relay = await startRelay()
  const seen = []
  const proxy = await serve((incoming, reply) => {
    seen.push(incoming.url)
    const { method, headers, url } = incoming
    const onward = request(relay.url + new URL(url).pathname, { method, headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    )
    incoming.pipe(onward)
  })
  proxy.on("connect", ({ url }, socket) => (seen.push(url), socket.end("HTTP/1.1 407 Who are you\r\n\r\n")))
  const env = { HTTP_PROXY: new URL(proxy.url).host, https_proxy: proxy.url.replace("//", "//ann:proxy-password@") }

  await pairedLink(relay, relay.url, env)
  await run((await dispatcher(relay, relay.url, env)).devices)
  expect(seen).toEqual([])

  await pairedLink(relay, "http://relay.invalid", env)
  expect(await run((await dispatcher(relay, "http://relay.invalid", env)).devices)).toHaveLength(2)
  expect(seen).toEqual(["http://relay.invalid/v1/pair", "http://relay.invalid/v1/devices"])

  const { message } = await failure((await dispatcher(relay, "https://relay.invalid", env)).devices)
  expect(seen.at(-1)).toBe("relay.invalid:443")
  expect(message).toMatch(/https_proxy names, refused the user or password/)
  expect(message).not.toContain("proxy-password")
})

it("says that a proxy is down, or of a kind that it cannot use, and not that the relay is", async () => {
  const relay = await startRelay()
  const dead = await serve(() => {})
  await new Promise((closed) => dead.close(closed))
  const proxy = dead.url.replace("//", "//ann:proxy-password@")
  for (const [url, env, cause] of [
    ["https://relay.invalid", { HTTPS_PROXY: proxy }, /was not reached: the proxy .* HTTPS_PROXY names.*ECONNREFUSED/],
    ["http://relay.invalid", { all_proxy: proxy }, /was not reached: the proxy .* all_proxy names/],
    [
      "https://relay.invalid",
      { ALL_PROXY: proxy.replace("http", "socks5h") },
      /ALL_PROXY names, cannot be reached: ECONNREFUSED/,
    ],
    ["https://relay.invalid", { ALL_PROXY: proxy.replace("http", "ftp") }, /ALL_PROXY must be an http/],
  ]) {
    const { message } = await failure((await dispatcher(relay, url, env)).devices)
    expect(message).toMatch(cause)
    expect(message).not.toContain("proxy-password")
  }
})

it.each([
  [407, "", /names, wants a login\. Write it as http:\/\/USER:PASSWORD@/],
  [401, "ann:proxy-password@", /names, refused the user or password/],
])("blames an HTTP proxy's %i on its login, with a tunnel and without", async (status, login, cause) => {
  const proxy = await serve((_, reply) => reply.writeHead(status).end("<html>"))
  proxy.on("connect", (_, socket) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`))
  const env = { ALL_PROXY: proxy.url.replace("//", `//${login}`) }
  for (const url of ["http://relay.invalid", "https://relay.invalid"]) {
    const { message } = await failure((await dispatcher({ token: "t" }, url, env)).devices)
    expect(message).toMatch(cause)
    expect(message).not.toContain("proxy-password")
  }
})

/** A SOCKS 5 server that wants a login, as `ssh -D` cannot, and takes every name for the relay's. */
const socksTo = async (relay) => {
  const asked = []
  const server = createTcpServer(async (socket) => {
    socket.on("error", () => {})
    const answer = async (...bytes) => (socket.write(Buffer.from(bytes)), (await once(socket, "data"))[0])
    const [greeting] = await once(socket, "data")
    if (!greeting.subarray(2).includes(2)) return socket.end(Buffer.from([5, 255]))
    if (`${await answer(5, 2)}` !== "\x01\x03ann\x08p@ss 密") return socket.end(Buffer.from([1, 1]))
    asked.push(`${(await answer(1, 0)).subarray(5, -2)}`)
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
    pipeline(socket, connect(new URL(relay.url).port, "127.0.0.1"), socket, () => {})
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => void server.close())
  return { asked, as: (login) => ({ ALL_PROXY: `socks5h://${login}127.0.0.1:${server.address().port}` }) }
}

it("logs in to a SOCKS proxy and leaves the relay's name to it, but never uses it for loopback", async () => {
  const relay = await startRelay()
  const socks = await socksTo(relay)
  const env = socks.as(`ann:${encodeURIComponent("p@ss 密")}@`)
  await pairedLink(relay, relay.url, env)
  expect(socks.asked).toEqual([])
  expect(await run((await dispatcher(relay, "http://relay.invalid", env)).devices)).toHaveLength(1)
  expect(socks.asked).toEqual(["relay.invalid"])

  for (const [login, cause] of [
    ["", "wants a login. Write it as socks5h://USER:PASSWORD@"],
    ["ann:proxy-password%@", "refused the user or password"],
    [`ann:${"proxy-password".repeat(20)}@`, "over 255 bytes"],
  ]) {
    const { message } = await failure((await dispatcher(relay, "http://relay.invalid", socks.as(login))).devices)
    expect(message).toContain(cause)
    expect(message).not.toContain("proxy-password")
  }
})

it.each([
  ["relay.example.com", "other.org, EXAMPLE.com", true],
  ["relay.example.com", "*.example.com", true],
  ["relay.example.com", "relay.example.com:443", true],
  ["relay.example.com", "*", true],
  ["10.1.2.3:8787", "10.0.0.0/8", true],
  ["10.1.2.3", "10.1.2.1-10.1.2.9", true],
  ["[fd00::1]", "10.0.0.0/8 fd00::1", true],
  ["badexample.com", "example.com,my-host", false],
  ["relay.example.com", "relay.example.com:8787", false],
  ["11.1.2.3", "10.0.0.0/8,11.0.0.0/99", false],
])("for %s, NO_PROXY=%s leaves the proxy out: %s", (host, NO_PROXY, isDirect) => {
  const { success } = proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: "proxy.invalid:3128", NO_PROXY })
  expect(success?.url.href).toBe(isDirect ? undefined : "http://proxy.invalid:3128/")
})

it("dials again ever more slowly, and quickly once a connection has held", async () => {
  const step = await run(Schedule.toStep(redial))
  let now = 1e6
  const pauseAfter = async (heldMs) => {
    const pause = Duration.toMillis((await run(step((now += heldMs), undefined)))[1])
    now += pause
    return pause
  }
  for (let tries = 0; tries < 8; tries++) await pauseAfter(10)
  expect(await pauseAfter(10)).toBeGreaterThan(7000)
  expect(await pauseAfter(6000)).toBeLessThan(400)
})

it.each([200, 500])("gives up on a reply of status %i that never ends", async (status) => {
  const chunk = Buffer.alloc(2 ** 20, " ")
  let mebibytes = 0
  const { url } = await serve((_, response) => {
    const more = () => (mebibytes++ < 1000 ? response.write(chunk, (error) => error || more()) : response.end("{}"))
    response.writeHead(status, { "content-type": "application/json" })
    more()
  })
  const link = await scoped(deviceLink({ url, env: {}, token: () => "token" }))
  expect(await failure(link.heartbeat({}))).toMatchObject({ _tag: "LinkFailure" })
  expect(mebibytes).toBeLessThan(300)
})
