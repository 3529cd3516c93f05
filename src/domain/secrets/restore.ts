import * as Result from "effect/Result"
import { SecretWouldBeLost } from "./errors.ts"
import { findSecrets } from "./findSecrets.ts"
import { hasMarker, MARKER } from "./redact.ts"

/** A line as the model reads it, and as it really is. A private key makes one line of many. */
interface Line {
  shown: string
  real: string
  readonly secrets: Array<string>
}

const LINE_BREAK = /(\r\n|\r|\n)/

const linesOf = (original: string) => {
  const lines: Array<Line> = [{ shown: "", real: "", secrets: [] }]
  const add = (shown: string, real: string) => {
    lines.at(-1)!.shown += shown
    lines.at(-1)!.real += real
  }
  const addPlain = (text: string) =>
    text
      .split(LINE_BREAK)
      .forEach((part, place) => (place % 2 ? lines.push({ shown: "", real: "", secrets: [] }) : add(part, part)))
  let from = 0
  for (const { start, end } of findSecrets(original)) {
    addPlain(original.slice(from, start))
    add(MARKER, original.slice(start, end))
    lines.at(-1)!.secrets.push(original.slice(start, end))
    from = end
  }
  addPlain(original.slice(from))
  return lines
}

/** As in "The witness, [redacted], said so", which someone may mean to write. */
const isInSentence = (line: string) =>
  !hasMarker(line.replace(/(?<=\p{L},? )\[redacted\](?=[,.]? \p{L}|\.$)/gu, "")) &&
  findSecrets(line.replaceAll(MARKER, "s7and1n")).length === 0

/** Whether the lines that occur once in each text come in the same order in both. */
const keepsOrder = (before: ReadonlyArray<string>, after: ReadonlyArray<string>, repeated: string) => {
  const [old, now] = [Map.groupBy(before, String), Map.groupBy(after, String)]
  const isKept = (line: string) => line === repeated || (old.get(line)?.length === 1 && now.get(line)?.length === 1)
  return before.filter(isKept).join("\n") === after.filter(isKept).join("\n")
}

/**
 * Puts the secrets of `original`, the present text of a field or file, back where `edited` has their markers. A
 * secret returns only to an unchanged line: in a changed one it could be uncovered, or sent to another host.
 */
export const restoreSecrets = (edited: string, original: string): Result.Result<string, SecretWouldBeLost> => {
  if (!hasMarker(edited)) return Result.succeed(edited)
  const lines = linesOf(original)
  const holdsSecrets = lines.some(({ secrets }) => secrets.length > 0)
  const marked = Map.groupBy(
    lines.filter(({ shown }) => hasMarker(shown)),
    ({ shown }) => shown,
  )
  const parts = edited.split(LINE_BREAK)
  const after = parts.filter((_, place) => place % 2 === 0)
  const uses = new Map<string, number>()
  const restored: Array<{ readonly line: number; readonly secrets: Array<string> }> = []

  for (const [place, shown] of after.entries()) {
    if (!hasMarker(shown)) continue
    const lost = (reason: SecretWouldBeLost["reason"]) =>
      Result.fail(new SecretWouldBeLost({ line: place + 1, reason }))
    const alike = marked.get(shown)
    if (alike === undefined) {
      if (!holdsSecrets && isInSentence(shown)) continue
      return lost(holdsSecrets ? "changed" : "elsewhere")
    }
    const use = uses.get(shown) ?? 0
    uses.set(shown, use + 1)
    if (use === 0 && alike.some(({ real }) => real !== alike[0]!.real)) {
      if (
        !keepsOrder(
          lines.map((line) => line.shown),
          after,
          shown,
        )
      )
        return lost("ambiguous")
    }
    const { real, secrets } = alike[use] ?? alike[0]!
    parts[place * 2] = real
    restored.push({ line: place + 1, secrets })
  }

  const text = parts.join("")
  const hidden = Map.groupBy(findSecrets(text), ({ start, end }) => text.slice(start, end))
  const exposed = restored.find(({ secrets }) => secrets.some((secret) => hidden.get(secret)?.pop() === undefined))
  return exposed ? Result.fail(new SecretWouldBeLost({ line: exposed.line, reason: "exposed" })) : Result.succeed(text)
}
