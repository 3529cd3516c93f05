import { hash } from "node:crypto"
import { mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { deflateSync } from "node:zlib"
import { replaceFile } from "../../replaceFile.ts"

export const gitHash = (bytes: Buffer, idBytes: number) => hash(idBytes === 20 ? "sha1" : "sha256", bytes, "buffer")

/** An object of the repository that `sibling`, any of its ids, comes from. */
export const gitObject = (type: "blob" | "tree", body: Buffer, sibling: string) => {
  const bytes = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body])
  return { bytes, id: gitHash(bytes, sibling.length / 2).toString("hex") }
}

export const storeObject = (objects: string, { bytes, id }: ReturnType<typeof gitObject>): string => {
  const file = join(objects, id.slice(0, 2), id.slice(2))
  // Written even if it is there, so that it counts as new when old objects are pruned.
  mkdirSync(dirname(file), { recursive: true })
  replaceFile(file, deflateSync(bytes, { level: 1 }), { flush: false })
  return id
}
