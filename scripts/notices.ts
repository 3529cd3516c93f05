import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const packageFolder = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/

const noticeOf = (folder: string) => {
  const { name, version, license = "" } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
  // A few packages ship without the text of their licence.
  const path = file ? join(folder, file) : join(import.meta.dirname, "licenses", `${name}.txt`)
  return `${name} ${version}\n\n${existsSync(path) ? readFileSync(path, "utf8").trim() : license}\n`
}

/** The bundles hold other packages' code, whose licences ask that their text goes along. */
export const writeNotices = (modules: Iterable<string>, path: string) => {
  const folders = new Set(
    [...modules].filter((id) => !id.startsWith("\0")).flatMap((id) => packageFolder.exec(id) ?? []),
  )
  writeFileSync(
    path,
    [...folders]
      .toSorted()
      .map(noticeOf)
      .join(`\n${"-".repeat(80)}\n\n`),
  )
}
