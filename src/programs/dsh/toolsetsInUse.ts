import type { Agent } from "@deepseek-ai/dsh-agent"
import type { Config } from "../../domain/config/Config.ts"
import { Toolset } from "../../domain/Toolset.ts"
import { loadCatalog } from "./loadCatalog.ts"

type Session = Agent["session"]

/** Early releases of DSH keep it in the request's header, later ones in the history. */
const systemPromptOf = (session: Session) =>
  session.requestHeader()?.system ??
  (session.deriveMessages().findLast(({ role }) => role === "system")?.content ?? [])
    .map((block) => (block.type === "text" ? block.text : ""))
    .join("\n")

/** In Code Mode a request lists only `run_code`, and the system prompt declares the other tools. */
const lastOffered = (session: Session) => {
  const listed = session.requestHeader()?.tools?.map((tool) => tool.name) ?? []
  return new Set(listed.includes("run_code") ? systemPromptOf(session).match(/\w+/g) : listed)
}

/** The toolsets that a conversation had at its last request. */
export const toolsetsInUse = (config: Config, session: Session): Array<Toolset> => {
  const offered = lastOffered(session)
  return Toolset.literals.filter((toolset) => {
    const tools = offered.size === 0 ? [] : loadCatalog().toolsOf(config, [toolset])
    // Most, not all: an upgrade or a new config may have added a tool since.
    return tools.filter((tool) => offered.has(tool.name)).length > tools.length / 2
  })
}
