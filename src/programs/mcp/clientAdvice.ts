/** What to change in the MCP client at hand, for errors whose cause lies in the way that it starts or asks. */
import * as McpSchema from "effect/ai/McpSchema"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { FarhandError } from "../../domain/errors.ts"
import { Settings } from "../../services/Settings.ts"

interface Client {
  /** How to pass a variable on to the server. */
  readonly pass: (variable: string) => string
  /** Why it may have said no without asking anybody. */
  readonly declines?: string
}

const inJson = (file: string, prefix: string) => (variable: string) =>
  `add "env": {"${variable}": "\${${prefix}${variable}}"} to the server in ${file}`

/** By the name that each gives itself. */
const CLIENTS: ReadonlyArray<readonly [RegExp, Client]> = [
  [/claude-code/i, { pass: inJson(".mcp.json", "") }],
  [
    /codex/i,
    {
      pass: (variable) => `add env_vars = ["${variable}"] under [mcp_servers.farhand] in ~/.codex/config.toml`,
      declines: "Under Full Access, Codex declines every form by itself: choose a mode that asks.",
    },
  ],
  [/cursor/i, { pass: inJson("~/.cursor/mcp.json", "env:") }],
  [/visual studio code/i, { pass: inJson(".vscode/mcp.json", "env:") }],
]

const OTHER: Client = { pass: (variable) => `add ${variable} to the server's environment in the client's settings` }

export const currentClient = Effect.map(Effect.serviceOption(McpSchema.McpRequestContext), (request) => {
  const name = Option.getOrUndefined(request)?.clientInfo?.name ?? ""
  return CLIENTS.find(([pattern]) => pattern.test(name))?.[1] ?? OTHER
})

const VARIABLE = /\b(?:SSH|W2M|VIMINA)_[A-Z_]+|(?<=the variable )\w+/

/** A client starts its servers with few variables, so a setup that works in a terminal can fail here. */
export const variableAdvice = Effect.fnUntraced(function* ({ _tag, message }: FarhandError) {
  const variable =
    _tag === "LoginRefused" && process.platform !== "win32" ? "SSH_AUTH_SOCK" : VARIABLE.exec(message)?.[0]
  if (variable === undefined || (yield* Settings).env[variable]) return ""
  return `\nThe MCP client started this server without ${variable}. If it works in a terminal, ${(yield* currentClient).pass(variable)}.`
})
