import type { Envelope } from "../wire/envelope.ts"
import { osName } from "../wire/requirements.ts"
import { spellings, wholeNames } from "./masks.ts"

const OS_NAMES = new Map([
  ["windows", ["windows", "win32", "win64", "windows_nt"]],
  ["macos", ["macos", "darwin", "osx", "mac os x"]],
])
const ARCH_NAMES = [
  ["x64", "x86_64", "amd64"],
  ["arm64", "aarch64"],
  ["ia32", "x86", "i386", "i686"],
]

/** A bare number is never a version: "41" against "42" must stay a difference. */
const versionNames = (version: unknown) => {
  const found =
    typeof version === "string" ? /(?<!\d)(\d{1,9}(?:\.\d{1,9}){1,4})(?:[.-][\w.-]{1,64})?/.exec(version) : null
  return found ? [found[0], found[1] ?? ""].flatMap((name) => [name, `v${name}`]) : []
}

const toolchainOf = ({ caps, toolchain }: Envelope) =>
  Object.entries({ ...caps, ...toolchain })
    .filter(([, version]) => typeof version === "string")
    .toSorted()

/** Equal for two machines exactly when neither platform nor toolchain differs. */
export const platformKey = (envelope: Envelope): string =>
  JSON.stringify([envelope.platform?.os, envelope.platform?.os_version, envelope.platform?.arch, toolchainOf(envelope)])

/** For each kind of fact, the lower-case words in which this machine would print its own. */
const factsOf = (envelope: Envelope) => {
  const os = osName(envelope.platform?.os ?? "")
  const arch = envelope.platform?.arch?.toLowerCase() ?? ""
  const facts: Array<[string, ReadonlyArray<string>]> = [
    ["OS names", OS_NAMES.get(os) ?? [os]],
    ["architecture names", ARCH_NAMES.find((names) => names.includes(arch)) ?? [arch]],
    ["OS versions", versionNames(envelope.platform?.os_version)],
    ["temp folders", envelope.facts?.temp.flatMap(spellings) ?? []],
    ["home folders", envelope.facts?.home.flatMap(spellings) ?? []],
    ...toolchainOf(envelope).map(([tool, version]): [string, Array<string>] => [
      `${tool} versions`,
      versionNames(version),
    ]),
  ]
  return {
    windows: os === "windows",
    words: new Map(facts.map(([kind, words]) => [kind, words.map((word) => word.toLowerCase())])),
  }
}

/** What Windows prints, then what the others do. Jest and Mocha avoid the signs that its old console lacks. */
const WINDOWS_PAIRS = new Map([
  ["\\ /", "separators"],
  ["\\\\ /", "separators"],
  ["; :", "separators"],
  ["√ ✓", "check marks"],
  ["√ ✔", "check marks"],
])

/** Where these signs separate no paths, each pattern placed just after the sign. A backslash in a URL is a usual Windows bug. */
const NOT_IN_A_PATH = [
  String.raw`(?<=(?:https?|wss?):[^\s"'<>()]{0,256})`,
  // Between numbers: 7/2, 1/2/2027, 12:30.
  String.raw`(?<=(?<![\w./\\])\d[\d./\\:;]{0,32} ?[/\\:;])(?= ?\d[\d./\\:;]{0,32}(?![\w./\\:;-]))`,
  String.raw`(?<=\w[:;])(?=\s|$)`,
]
const SIGN = String.raw`(?:\\\\?|[/;:])(?!${NOT_IN_A_PATH.join("|")})|[√✓✔]`

/**
 * Compares lines of two machines. They may differ only where each prints its own value of the same fact, so a
 * Linux machine that prints "darwin" is not excused.
 */
export const platformComparer = (first: Envelope, second: Envelope) => {
  const [a, b] = [factsOf(first), factsOf(second)]
  const words = [...a.words.values(), ...b.words.values()].flat().filter(Boolean)
  const token = new RegExp(String.raw`(${wholeNames(words)}|${SIGN})`, "iu")

  const kindOf = (left: string, right: string) => {
    const sign =
      a.windows === b.windows ? undefined : WINDOWS_PAIRS.get(a.windows ? `${left} ${right}` : `${right} ${left}`)
    if (sign) return sign
    for (const [kind, own] of a.words) {
      if (own.includes(left.toLowerCase()) && b.words.get(kind)?.includes(right.toLowerCase())) return kind
    }
    return undefined
  }

  return {
    /** A line without its facts, so that lines in any order can be paired up. */
    skeleton: (line: string) =>
      line
        .split(token)
        .filter((_, place) => place % 2 === 0)
        .join("\0"),
    /** Adds the kinds of fact that explain the difference to `kinds`; false when something is left over. */
    explains: (left: string, right: string, kinds: Set<string>): boolean => {
      if (left === right) return true
      const [ours, theirs] = [left.split(token), right.split(token)]
      return (
        ours.length === theirs.length &&
        ours.every((part, place) => {
          if (part === theirs[place]) return true
          const kind = place % 2 === 1 ? kindOf(part, theirs[place] ?? "") : undefined
          if (kind !== undefined) kinds.add(kind)
          return kind !== undefined
        })
      )
    },
  }
}
