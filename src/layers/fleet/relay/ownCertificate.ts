import { X509Certificate } from "node:crypto"
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { replaceFile } from "../../replaceFile.ts"

/** The key and the certificate share a file, so that no crash can leave one without the other. */
export const OWN_CERTIFICATE_FILE = "tls.pem"

/** Machines pin it for good, so it must not expire, nor be too new for one whose clock is wrong. */
const VALID = { notBeforeDate: new Date("2000-01-01"), notAfterDate: new Date("2200-01-01") }

const generate = async () => {
  const { generate } = await import("selfsigned")
  const made = await generate([{ name: "commonName", value: "Farhand relay" }], {
    ...VALID,
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "basicConstraints", cA: false }],
  })
  return `${made.private.trim()}\n${made.cert.trim()}\n`
}

/** The certificate in the state folder, made on first use. Without a folder it lasts as long as the process. */
export const ownCertificate = async (state: string | undefined) => {
  const file = state && join(state, OWN_CERTIFICATE_FILE)
  const kept = file && existsSync(file) ? await readFile(file, "utf8") : undefined
  const pem = kept ?? (await generate())
  if (file && kept === undefined) replaceFile(file, pem, { flush: true })
  return { cert: pem, key: pem, pin: new X509Certificate(pem).raw.toString("base64url") }
}
