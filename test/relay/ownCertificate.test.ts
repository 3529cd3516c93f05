import { once } from "node:events"
import { readFileSync, statSync } from "node:fs"
import { createServer } from "node:http"
import { createServer as createTlsServer } from "node:https"
import { connect } from "node:net"
import { join } from "node:path"
import { Effect, Layer, Result } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { joinLine, parseJoinLine, relayBaseUrl, splitAddress } from "../../src/domain/fleet/relayUrl.ts"
import { RelayClientLive } from "../../src/layers/fleet/client/RelayClientLive.ts"
import { ownCertificate } from "../../src/layers/fleet/relay/ownCertificate.ts"
import { RelayClient } from "../../src/services/fleet/RelayClient.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { embeddedRelay } from "./support/relay.ts"

const asDispatcher = (options, use) =>
  Effect.runPromise(Effect.provide(RelayClient.use(use), Layer.provide(RelayClientLive, coreServices(options).layer)))

const listening = async (server) => {
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close().closeAllConnections())
  return server.address().port
}

const startRelay = async () => {
  const home = scratchFolder()
  const relay = await embeddedRelay({ state: join(home, "relay"), tls: "auto", basePath: "fleet" })
  onTestFinished(relay.stop)
  const invitation = await asDispatcher({ home }, (client) => client.pairingCode)
  const { rabbit, pair } = Result.getOrThrow(parseJoinLine(invitation.join))
  expect(pair).toBe(invitation.pairing_code)
  return {
    relay,
    home,
    rabbit,
    at: (rabbitUrl, env) => ({ env, config: { fleet: { rabbitUrl, operatorToken: relay.token } } }),
  }
}

it("keeps its certificate, privately, and is found by a dispatcher on its machine", async () => {
  const { relay, home, rabbit } = await startRelay()
  expect(await asDispatcher({ home }, (client) => client.probe)).toMatchObject({ url: relay.url, problem: null })
  expect((await ownCertificate(join(home, "relay"))).pin).toBe(splitAddress(rabbit).certificate)
  if (process.platform !== "win32") expect(statSync(join(home, "relay", "tls.pem")).mode & 0o777).toBe(0o600)
  expect(readFileSync(join(home, "relay", "relay-url.txt"), "utf8")).toBe(`${rabbit}\n`)
})

it("is trusted only where it is pinned, and a server with another key gets no request", async () => {
  const { relay, rabbit, at } = await startRelay()
  const problemAt = async (address) =>
    (await asDispatcher(at(address), (client) => Effect.flip(client.devices))).message
  expect(await asDispatcher(at(rabbit), (client) => client.devices)).toEqual([])
  expect(await problemAt(relay.url)).toMatch(/pins no certificate/)

  const seen = []
  const port = await listening(createTlsServer(await ownCertificate(undefined), ({ url }) => seen.push(url)))
  const problem = await problemAt(rabbit.replace(`:${relay.port}`, `:${port}`))
  expect([problem, seen]).toEqual([expect.stringMatching(/^No answer from the relay at https:\S{20,30} .*pins/), []])
})

it("is reached under any name, also through a proxy's tunnel", async () => {
  const { relay, rabbit, at } = await startRelay()
  const tunnels = []
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnels.push(url)
    const onward = connect(relay.port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"))
    for (const end of [socket, onward]) end.on("error", () => {})
    socket.pipe(onward).pipe(socket)
  })
  const env = { HTTPS_PROXY: `http://127.0.0.1:${await listening(proxy)}` }
  const address = rabbit.replace(`127.0.0.1:${relay.port}`, "relay.invalid")
  expect([await asDispatcher(at(address, env), (client) => client.devices), tunnels]).toEqual([
    [],
    ["relay.invalid:443"],
  ])
})

it("reads a join line however it was pasted, and refuses every part of one", async () => {
  const rabbit = `https://[::1]:8787/a+b+${(await ownCertificate(undefined)).pin}`
  const line = joinLine(rabbit, "my own+code")
  for (const pasted of [line, ` "${line}"\r\n`, line.replace(/.{80}/g, "$&\n")]) {
    expect(Result.getOrThrow(parseJoinLine(pasted))).toEqual({ rabbit, pair: "my own+code" })
  }
  expect(Result.getOrThrow(relayBaseUrl(rabbit, false))).toBe(rabbit)
  for (let end = rabbit.indexOf("+MI") + 24; end < rabbit.length; end += 7) {
    const cut = rabbit.slice(0, end)
    expect([parseJoinLine(cut), relayBaseUrl(cut, false)].map(Result.isFailure), cut).toEqual([true, true])
  }
  expect([line, rabbit.replace("https", "http")].map((text) => Result.isFailure(relayBaseUrl(text, true)))).toEqual([
    true,
    true,
  ])
})
