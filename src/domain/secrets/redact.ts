const REDACTED = "[redacted]"

const namedSecret =
  /((?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private)[_-]?key)["']?[ \t]{0,8}[:=][ \t]{0,8})("[^"\r\n]{1,512}"|'[^'\r\n]{1,512}'|[^\s"',;&]+)/gi
const bearerToken = /\b(Bearer[ \t]{1,8})[\w.~+/-]{8,}=*/gi
const webToken = /(?<![\w-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*/g
const urlPassword = /(:\/\/[^\s/@:]{0,256}:)[^\s/@]{1,512}@/g
const privateKey = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g

/** Hides text that has the shape of a credential. It cannot recognise a bare password. */
export const redact = (text: string): string =>
  text
    .replace(privateKey, REDACTED)
    .replace(bearerToken, `$1${REDACTED}`)
    .replace(webToken, REDACTED)
    .replace(urlPassword, `$1${REDACTED}@`)
    .replace(namedSecret, `$1${REDACTED}`)
