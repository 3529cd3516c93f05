import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { relayProcess } from "../../relay/support/relay.ts"
import { call } from "../../relay/support/wire.ts"
import { scratchFolder } from "../../support/core.ts"

it("serves TLS, and nothing in clear, when given a certificate", async () => {
  const state = scratchFolder()
  const [cert, key] = [join(state, "cert.pem"), join(state, "key.pem")]
  const subject = ["-subj", "/CN=relay", "-addext", "subjectAltName=IP:127.0.0.1"]
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  })
  const relay = await relayProcess(state, ["--tls-cert", cert, "--tls-key", key])
  onTestFinished(() => relay.stop())

  expect(relay.url).toMatch(/^https:/)
  expect(await relay.call("GET", "/v1/devices", undefined, { ca: readFileSync(cert) })).toMatchObject({
    status: 200,
    body: { devices: [] },
  })
  await expect(call(`${relay.url}/healthz`)).rejects.toThrow("self-signed")
  await expect(call(`${relay.url.replace("https", "http")}/healthz`)).rejects.toThrow("socket hang up")
  expect(await relay.stop("SIGINT")).toBe(0)
})
