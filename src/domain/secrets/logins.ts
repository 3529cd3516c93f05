/** Finds credentials by their place in a URL, an HTTP header or a well-known command line. */
import type { Span } from "./Span.ts"
import { isNoWord, isPlaceholder, isProse, looksGenerated } from "./values.ts"

const isPassword = (value: string) => !/^(?:pass(?:word)?|pwd|x-oauth-basic)$|\$\{/i.test(value)

/** Each pattern ends with the secret, as its first group. */
const PLACES: ReadonlyArray<readonly [RegExp, (value: string) => boolean]> = [
  // A password may hold `@` or `/` unescaped, so it runs to the last `@` before the host. After a port, it is a path.
  [/:\/\/[^\s/@:"'`[]{0,128}:((?:[^\s/"'`]{1,256}|(?!\d+\/)[\w+=-]{1,64}\/[\w+=/-]{1,64}))(?=@[\w[])/g, isPassword],
  [/:\/\/([\w.~%-]{16,256})(?=@|:(?:x-oauth-basic)?@)/g, looksGenerated],
  [/[?&;](?:sig|[Ss]ignature|X-Amz-Signature|key)=([\w%+/=-]{16,1024})/g, looksGenerated],
  [/Bearer[ \t]{1,8}([\w.~+/-]{8,8192}={0,2})/gi, (value) => isNoWord(value) || value.length > 24],
  [
    /Authorization\\?["']?[ ]?[:=,][ ]{0,8}\[?\\?["'`]?(?:Basic|Bearer|Token|Negotiate|NTLM|Bot|ApiKey) ([\w.~+/:-]{4,8192}={0,2})/gi,
    (value) => !isProse(value) && !/^(?:[a-z]{1,14}|[A-Z_]+)$/.test(value),
  ],
  [/Cookie["']?: ["']?([\w.-]{1,64}=[^\r\n"']{8,8192})/gi, (value) => value.split(/[=; ]/).some(looksGenerated)],
  [
    / (?:-u|--user) ["']?[^\s:"']{1,64}:([^\s"']{1,256})/g,
    (value) => isPassword(value) && !/^\d+$|^[a-z]{1,8}$/.test(value),
  ],
  [/(?:sshpass|login|mysql\w{0,5}|redis-cli)(?: [^\s]{1,64}){0,8}? -[pa] ?["']?([^\s"'-][^\s"']{0,256})/g, isNoWord],
]

export const logins = (text: string, found: Array<Span>): void => {
  for (const [pattern, isSecret] of PLACES) {
    pattern.lastIndex = 0
    for (let match; (match = pattern.exec(text));) {
      const [value, end] = [match[1]!, pattern.lastIndex]
      if (!isPlaceholder(value) && isSecret(value)) found.push({ start: end - value.length, end })
    }
  }
}
