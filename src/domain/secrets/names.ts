/** What a name says of its value. `certain`: it is a secret. `possible`: it is one if it looks made by a machine. */
export type Secrecy = "certain" | "possible" | "none"

const PASSWORD = /(?:pass(?:word|wd|phrase|code)|secret|\bpsk|密码|口令|密钥)$/
const QUALIFIED_KEY = /(?:api|access|secret|private|account|signing|encryption|master|auth|license|subscription) ?key$/
const QUALIFIED_TOKEN = /(?:api|access|auth|bearer|refresh|secret|session|security|private|bot) ?token$/
const SHORT_PASSWORD = /(?:db|user|admin|root|smtp|mail|ssh|sql|redis|ftp|proxy|store|key|require) ?(?:pass|pwd)$/
const MENTION = /pass(?:word|wd|phrase)|secret|token|credential|\b(?:auth|authorization|pass|pwd)$|\w ?key(?: data)?$/
/** The last word of a name that tells of a secret without being it. */
const ABOUT =
  /\b(?:id|name|file|path|dir|url|uri|arn|type|kind|mode|sock|version|hash|algorithm|length|timeout|ttl|days)$|^(?:no|use|has) |(?:public|pub|cache) ?key/

const wordsOf = (name: string) =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .replace(/[\d_-]+/g, " ")
    .trim()
    .toLowerCase()

const classify = (name: string): Secrecy => {
  const words = wordsOf(name)
  if (ABOUT.test(words)) return "none"
  const subject = words.replace(/ (?:base|value|string|text)$/, "")
  if ([PASSWORD, QUALIFIED_KEY, QUALIFIED_TOKEN, SHORT_PASSWORD].some((kind) => kind.test(subject))) return "certain"
  // Among environment variables these short words have no other meaning.
  if (/^[A-Z\d_]+$/.test(name) && /\btoken$|. (?:pass|pwd|pat)$|password/.test(words)) return "certain"
  return MENTION.test(words) && !/^(?:PASS|PWD)$/.test(name) ? "possible" : "none"
}

const MAX_REMEMBERED = 10_000
const remembered = new Map<string, Secrecy>()

/** For the name of a variable, key, flag or header, in any style of writing. */
export const secrecyOf = (name: string): Secrecy => {
  let secrecy = remembered.get(name)
  if (secrecy === undefined) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear()
    // A copy, because a slice would keep the whole text that it was cut from in memory.
    remembered.set(structuredClone(name), (secrecy = classify(name)))
  }
  return secrecy
}

/** Whether the word after this one, on a command line, is a secret. */
export const isSecretFlag = (word: string): boolean =>
  /^--?[\w-]{1,64}$/.test(word) && (secrecyOf(word) === "certain" || /^(?!--no-).*[-_](?:token|pass)$/i.test(word))

/** A letter, a digit, `_` or `-`. */
export const isNameCharacter = (code: number) =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57) || code === 95 || code === 45
