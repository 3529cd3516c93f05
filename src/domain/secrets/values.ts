/** What a value's own look says: made by a machine, chosen by a person, or no secret at all. */

export const MARKER = "[redacted]"

/** Words joined as an identifier is, such as `Uint8Array` or `dotDotToken`. */
export const isIdentifier = (value: string): boolean =>
  /^_?[A-Z]?[a-z]{1,15}\d{0,5}(?:[A-Z][a-z]{1,15}\d{0,2})+$/.test(value) &&
  value.match(/[A-Z]/g)!.length * 3 <= value.length

const hasRandomCase = (value: string) =>
  (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 7 >= value.length && !isIdentifier(value)

/** Letters mixed with digits or signs, or with their case at random, as no word and few identifiers are. */
export const isNoWord = (value: string): boolean =>
  value.length >= 6 &&
  /[a-z]/i.test(value) &&
  !/^[\d.,]+[a-z]{1,3}$/i.test(value) &&
  (/\d|[a-z][!@#$%^&*+~][a-z]/i.test(value) || hasRandomCase(value))

/** A run of random characters, as keys and tokens have. */
export const looksGenerated = (value: string): boolean =>
  value.length >= 12 &&
  /^[\w+/=.:~%-]+$/.test(value) &&
  value
    .split(/[_.:-]/)
    .some(
      (part) => part.length >= 8 && !isIdentifier(part) && (/\d[a-z]|[a-z]\d\d/i.test(part) || hasRandomCase(part)),
    ) &&
  /[a-z]/i.test(value)

const REFERENCE =
  /^(?:\$[{(]|\/\*|\{\{|#\{|%[({]|\$(?:env:\w+|[A-Z_][A-Z\d_]*|[a-z_]+)$|%\w+%$|\{\w*\}$|<[^<>]*>$|<[a-z]+$|%[svr]\b)/
const BLANKED = /^(?:[*•●xX.…_#?-]+|\W{1,3}|[[(]\w+[\])])$/
const EXAMPLE = /^(?:foo|bar|baz|xyz|asdf|qwer|secret|value|text)$/i
const KEYWORD =
  /^(?:null|nil|none|undefined|true|false|yes|no|on|off|string|str|number|int|bool|boolean|bytes|any|unknown|void|never|object|buffer|uint8array)$/i

/** It stands in for a value: a variable, a blank, a type, an example, or our own marker. */
export const isPlaceholder = (value: string): boolean =>
  value === "" ||
  value.includes("[redacted") ||
  REFERENCE.test(value) ||
  BLANKED.test(value) ||
  KEYWORD.test(value) ||
  EXAMPLE.test(value)

const SMALL_WORD =
  /(?:^|\s)(?:an?|the|is|are|was|be|not|no|must|should|can|cannot|too|to|of|for|in|if|or|and|with|has|your|this|that|when|will|required|invalid|expected|missing|failed|passed|skipped|ok)(?![\w-])/i

/** Sentences have small words, and passphrases seldom do. */
export const isProse = (value: string): boolean => SMALL_WORD.test(value)

/** Too short or too common to hide wherever it appears: a word, a number, a path or an address. */
export const isOrdinary = (value: string): boolean =>
  value.length < 7 ||
  /^(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|[\d.]{1,9})$/.test(value) ||
  /^(?:~|\.{1,2}|\/[A-Z]?[a-z]+|[A-Za-z]:)[\\/]/.test(value) ||
  (/^[a-z]+:\/\/[^@?]*$/.test(value.slice(0, 2048)) && !value.split("/").slice(3).some(looksGenerated))
