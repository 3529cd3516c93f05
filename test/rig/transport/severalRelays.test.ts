import { once } from "node:events"
import { createServer, request } from "node:http"
import { expect, it, onTestFinished } from "vitest"
import { embeddedRelay } from "../../relay/support/relay.ts"
import { liveDesktop } from "../../transport/support/client.ts"
import { pairedDesktop } from "../../transport/support/pairedDesktop.ts"
import { startPostgres } from "../support/index.ts"

/** Sends each request to the next relay. */
const balancer = async (relays) => {
  let turn = 0
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming
    const passed = request(relays[turn++ % relays.length].url + url, { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    )
    incoming.pipe(passed.on("error", () => outgoing.destroy()))
    outgoing.on("close", () => passed.destroy())
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

it("reaches a desktop through three relays behind one address, and ends its link when it is unpaired", async () => {
  const postgres = await startPostgres()
  onTestFinished(() => postgres.stop())
  const options = { database: postgres.createDatabase(), operatorToken: "one-token-for-all" }
  const relays = await Promise.all([1, 2, 3].map(() => embeddedRelay(options)))
  for (const relay of relays) onTestFinished(relay.stop)
  const url = await balancer(relays)
  const machine = await pairedDesktop(relays[0], { url })
  const desktop = liveDesktop({ fleet: { rabbitUrl: url, operatorToken: options.operatorToken } })
  for (let round = 0; round < 10; round++) await desktop.request("beep", {}, { host: "office" })
  expect(machine.ran()).toHaveLength(10)

  await relays[1].ok("POST", "/v1/revoke", { machine: "office" })
  await expect.poll(() => machine.logged.length, { timeout: 30_000 }).toBeGreaterThan(0)
  expect((await desktop.failure("beep", {}, { host: "office" }))._tag).toBe("RelayDesktopRefused")
  expect(machine.ran()).toHaveLength(10)
})
