import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { inspect } from "node:util"
import { Cause } from "effect"
import { question } from "../../../../src/domain/Change.ts"
import { failureText } from "../../../../src/programs/failureText.ts"

/** As text, in PowerShell's encoding, and in base64 at each alignment, less the ends that neighbours change. */
const spellings = (secret) =>
  [Buffer.from(secret), Buffer.from(secret, "utf16le")].flatMap((bytes) => [
    bytes,
    bytes.toString("hex"),
    ...[0, 1, 2].map((skip) => bytes.subarray(skip).toString("base64").slice(0, -4)),
  ])

/** Gathers all that the product says and stores, by where it was found. */
export const haystack = () => {
  const pieces = []
  const add = (where, content) =>
    void pieces.push({
      where,
      content: Buffer.from(
        content instanceof Buffer
          ? content
          : typeof content === "string"
            ? content
            : inspect(content, { depth: null, maxStringLength: null, maxArrayLength: null }),
      ),
    })
  return {
    add,
    addFolder: (folder, skipped = /$^/) => {
      for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
        const path = join(entry.parentPath, entry.name)
        if (entry.isFile() && !skipped.test(path)) add(path, readFileSync(path))
      }
    },
    /** Makes a call, keeps all that comes of it, and returns the result or the error. */
    call: async (farhand, name, input) => {
      const ending = await farhand.call(name, input).then(
        (output) => (add(`text of ${name}`, farhand.tools.get(name).render(output)), output),
        (error) => (add(`error text of ${name}`, failureText(Cause.fail(error))), error),
      )
      add(`result of ${name}`, ending)
      for (const change of farhand.asked.splice(0)) add(`question of ${name}`, question(change))
      return ending
    },
    /** Each of `secrets` that was found, with the place. */
    find: (secrets) => [
      ...new Set(
        Object.entries(secrets).flatMap(([name, secret]) =>
          pieces
            .filter(({ content }) => spellings(secret).some((spelling) => content.includes(spelling)))
            .map(({ where }) => `${name} in ${where}`),
        ),
      ),
    ],
  }
}
