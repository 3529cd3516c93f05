/** Finds credentials by their place in a URL, an HTTP header or a well-known command, and PINs. */
import type { Span } from "./Span.ts"
import { isNoWord, isPlaceholder, isProse, looksGenerated } from "./values.ts"

interface Place {
  /** Text that every match holds. Looking for it is far quicker than the pattern. */
  readonly sign: string
  /** It ends with the secret, as its first group. */
  readonly pattern: RegExp
  readonly isSecret: (value: string) => boolean
}

const isPassword = (value: string) => !/^(?:pass(?:word)?|pwd|x-oauth-basic)$|\$\{/i.test(value)

const PLACES: ReadonlyArray<Place> = [
  {
    sign: "://",
    // A password may hold `@` or `/` unescaped, so it runs to the last `@` before the host. After a port, it is a path.
    pattern: /:\/\/[^\s/@:"'`[]{0,128}:([^\s/"'`]{1,256}|(?!\d+\/)[\w+=-]{1,64}\/[\w+=/-]{1,64})(?=@[\w[])/g,
    isSecret: isPassword,
  },
  { sign: "://", pattern: /:\/\/([\w.~%-]{16,256})(?=@|:(?:x-oauth-basic)?@)/g, isSecret: looksGenerated },
  { sign: "@", pattern: /:([^\s:/"']{1,128})(?=@(?:tcp|unix)\()/g, isSecret: isPassword },
  { sign: "uth", pattern: /[aA]uth=?\(["'][^\s"']{0,64}["'], ?["']([^\r\n"']{1,256})/g, isSecret: isPassword },
  { sign: "=", pattern: /(?:[?&;](?:sig|key)|[Ss]ignature)=([\w%+/=-]{16,1024})/g, isSecret: looksGenerated },
  {
    sign: "earer",
    pattern: /Bearer[ \t]{1,8}([\w.~+/-]{8,8192}={0,2})/gi,
    isSecret: (value) => isNoWord(value) || value.length > 24,
  },
  {
    sign: "",
    pattern:
      /Authorization\\?["']?[ ]?[:=,][ ]{0,8}\[?\\?["'`]?(?:Basic|Bearer|Token|Negotiate|NTLM|Bot|ApiKey) ([\w.~+/:-]{4,8192}={0,2})/gi,
    isSecret: (value) => !isProse(value) && !/^(?:[a-z]{1,14}|[A-Z_]+)$/.test(value),
  },
  {
    sign: "ookie",
    pattern: /Cookie["']?: ["']?([\w.-]{1,64}=[^\r\n"']{8,8192})/gi,
    isSecret: (value) => value.split(/[=; ]/).some(looksGenerated),
  },
  {
    sign: "-u",
    pattern: / (?:-u|--user) ["']?[^\s:"']{1,64}:([^\s"']{1,256})/g,
    isSecret: (value) => isPassword(value) && !/^\d+$|^[a-z]{1,8}$/.test(value),
  },
  {
    sign: " -",
    pattern: /(?:sshpass|login|mysql\w{0,5}|redis-cli)(?: [^\s]{1,64}){0,8}? -[pa] ?["']?([^\s"'-][^\s"']{0,256})/g,
    isSecret: isNoWord,
  },
  {
    sign: "",
    pattern: /(?:IDENTIFIED BY|ConvertTo-SecureString(?: -String)?) ["']([^\r\n"']{1,256})/g,
    isSecret: isPassword,
  },
  {
    sign: "",
    // A chip has pins and a package is pinned, so the name alone says nothing: its value must be a bare code.
    pattern:
      /(?<![a-z])(?:pin|puk)(?:[ _-]?(?:code|number|码))?\\?["']?[ ]{0,8}[:=：][ \t]{0,64}\\?["']?(\d{4,12})(?![.-]?\w)/gi,
    isSecret: () => true,
  },
]

export const logins = (text: string, found: Array<Span>): void => {
  for (const { sign, pattern, isSecret } of PLACES) {
    if (!text.includes(sign)) continue
    pattern.lastIndex = 0
    for (let match; (match = pattern.exec(text));) {
      const [value, end] = [match[1]!, pattern.lastIndex]
      if (!isPlaceholder(value) && isSecret(value)) found.push({ start: end - value.length, end })
    }
  }
}
