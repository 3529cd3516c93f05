import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import ssh2, { type AnyAuthMethod, type BaseAgent, type KeyboardInteractiveAuthMethod, type ParsedKey } from "ssh2"
import { InvalidTarget } from "../../../domain/desktop/connectionErrors.ts"
import type { Hop } from "./hops.ts"
import { type Env, expandHome, readIfPresent } from "./userFiles.ts"

export interface Credential {
  /** Names it in an error; never the secret itself. */
  readonly label: string
  readonly method: AnyAuthMethod
  /** For a server that offers this method and not the other. */
  readonly orElse?: AnyAuthMethod
}

/** The credential, or why the file gives none. The parser's own message is dropped: it can quote the file. */
const keyCredential = (path: string, hop: Hop): Credential | string => {
  let text
  try {
    text = readIfPresent(path)
  } catch (error) {
    return `it cannot be read (${error})`
  }
  if (text === undefined) return "there is no such file on this machine. Correct privateKeyPath"
  const key = ssh2.utils.parseKey(text, hop.passphrase && Redacted.value(hop.passphrase))
  if (key instanceof Error) {
    if (!/passphrase/i.test(key.message)) return "it is not a private key in OpenSSH or PEM format"
    return `it is encrypted and the passphrase is ${hop.passphrase ? "wrong" : "not set"}. Set passphrase, or use ssh-agent in place of privateKeyPath`
  }
  if (!key.isPrivateKey()) return "it is a public key. Name the file without .pub"
  return { label: `the key ${path}`, method: { type: "publickey", username: hop.user, key } }
}

/** Only the user's own `ssh` can use one. Its type stands in the part of the file that is never encrypted. */
const isSecurityKey = (path: string) => {
  const text = Result.getOrUndefined(Result.try(() => readIfPresent(path))) ?? ""
  return /sk-[\w-]{1,30}@openssh\.com/.test(Buffer.from(text.replace(/-----.*/g, ""), "base64").toString("latin1"))
}

/** A server that takes no `password` login may ask for the same password as its one hidden question. */
const passwordCredential = (username: string, password: string): Credential => {
  let isUnused = true
  const prompt: KeyboardInteractiveAuthMethod["prompt"] = (_name, _instructions, _language, questions, answer) =>
    answer(questions.map(({ echo }) => (isUnused && !echo ? ((isUnused = false), password) : "")))
  return {
    label: "the password",
    method: { type: "password", username, password },
    orElse: { type: "keyboard-interactive", username, prompt },
  }
}

/** The agent with the keys that `IdentityFile` names first, since sshd allows only a few tries. */
const agentFor = (socket: string, { identityFiles, identitiesOnly }: Hop) => {
  const publicLines = identityFiles.map((path) =>
    Result.getOrUndefined(Result.try(() => readIfPresent(`${path.replace(/\.pub$/, "")}.pub`))),
  )
  const isNamed = (key: ParsedKey) => publicLines.some((line) => line?.includes(key.getPublicSSH().toString("base64")))
  const agent = ssh2.createAgent(socket) as BaseAgent<ParsedKey>
  const list = agent.getIdentities.bind(agent)
  agent.getIdentities = (done) =>
    list((error, keys = []) => {
      const all = keys as Array<ParsedKey>
      done(error, [...all.filter(isNamed), ...(identitiesOnly ? [] : all.filter((key) => !isNamed(key)))])
    })
  return agent
}

/** What to log in with, in order. A password or key in the settings is used alone, so a mistake in it shows. */
export const credentialsOf = Effect.fnUntraced(function* (hop: Hop, env: Env) {
  const { user: username, password, privateKeyPath, agent } = hop
  const credentials: Array<Credential> = []
  if (privateKeyPath && !isSecurityKey(expandHome(privateKeyPath, env))) {
    const key = keyCredential(expandHome(privateKeyPath, env), hop)
    if (typeof key === "string")
      return yield* new InvalidTarget({ problem: `Cannot use the key ${privateKeyPath}: ${key}.` })
    credentials.push(key)
  }
  if (password) credentials.push(passwordCredential(username, Redacted.value(password)))
  if (privateKeyPath || password) return credentials

  const keys = hop.identityFiles.map((path) => keyCredential(path, hop)).filter((key) => typeof key !== "string")
  if (agent) keys.push({ label: "ssh-agent", method: { type: "agent", username, agent: agentFor(agent, hop) } })
  return keys
})
