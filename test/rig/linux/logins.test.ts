import { execFileSync } from "node:child_process"
import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, expect, it } from "vitest"
import { installOnHost } from "../../../scripts/rig/cache.ts"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { launchGtkSample } from "../../../scripts/rig/linux/launchSample.ts"
import { findProgram } from "../../../src/layers/findProgram.ts"
import { userWith } from "../../transport/support/client.ts"
import * as L from "./support.ts"

beforeAll(async () => {
  if (findProgram("ssh", "/", process.env) === undefined) await installOnHost("openssh-client")
})

/** A client with a key that the rig accepts only with its certificate, so that the user's own ssh logs in. */
const withCertificate = (port) => {
  const { privateKeyPath, ...login } = linuxInfo().config.ssh
  const env = { ...userWith({ config: "" }), PATH: process.env.PATH }
  const [authority, key] = ["authority", "id_ed25519"].map((name) => join(env.HOME, ".ssh", name))
  for (const path of [authority, key]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path])
  execFileSync("ssh-keygen", ["-q", "-s", authority, "-I", "test", "-n", login.user, `${key}.pub`])
  appendFileSync(`${privateKeyPath}.pub`, `cert-authority ${readFileSync(`${authority}.pub`)}`)
  return L.connect({ config: { ssh: { ...login, port } }, env })
}

it("drives a desktop after a login with a certificate", async () => {
  await using app = await launchGtkSample()
  const client = withCertificate(linuxInfo().ports.standard)
  await client.call("screen_read", { window: app.windowId })
  await client.act("click", { element: "Submit" })
  await expect.poll(app.clicks).toEqual(["submit"])
})

it("says the same of an sshd that forwards no sockets, whichever way it logged in", async () => {
  const port = linuxInfo().ports.withoutForwarding
  const byKey = await L.connect({ ssh: { port } }).refusal("app_list", {})
  const byCertificate = await withCertificate(port).refusal("app_list", {})
  expect(byCertificate._tag).toBe(byKey._tag)
  for (const { message } of [byKey, byCertificate]) expect(message).toContain("AllowStreamLocalForwarding")
})
