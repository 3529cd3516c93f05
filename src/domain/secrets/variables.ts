import { findSecrets } from "./findSecrets.ts"
import { secrecyOf } from "./names.ts"
import { isNoWord, looksGenerated } from "./values.ts"

type Env = Readonly<Record<string, string | undefined>>

const MENTIONS_SECRET = /TOKEN(?!IZ)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(^|_)(KEY|PAT|PASS|AUTH)(_|$)/i

/** Whether to keep a variable from a program that we start. In doubt it is kept back, since that damages no text. */
export const mentionsSecret = (name: string): boolean => MENTIONS_SECRET.test(name) || secrecyOf(name) === "certain"

const isSecretValue = (name: string, value: string) => {
  const secrecy = secrecyOf(name)
  if (secrecy === "certain") return true
  return secrecy === "possible"
    ? isNoWord(value) || value.length >= 16
    : MENTIONS_SECRET.test(name) && looksGenerated(value)
}

/** The secrets in an environment, for `holdSecrets`: whole values, and the passwords inside URLs and the like. */
export const secretsInVariables = (env: Env): Array<string> =>
  Object.entries(env).flatMap(([name, value = ""]) =>
    isSecretValue(name, value) ? [value] : findSecrets(value).map(({ start, end }) => value.slice(start, end)),
  )
