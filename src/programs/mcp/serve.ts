import * as McpProtocol from "effect/ai/McpProtocol"
import * as McpServer from "effect/ai/McpServer"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SettingsFromFile } from "../../layers/configFile.ts"
import { ToolsetsLive } from "../live.ts"
import { version } from "../version.ts"
import { ApprovalMcp } from "./ApprovalMcp.ts"
import { AttachmentsMcp } from "./AttachmentsMcp.ts"
import { registerTools } from "./registerTools.ts"

export const serveMcp = (options: { config: string | undefined; clientApproves: boolean }) =>
  McpServer.runStdio({
    name: "farhand",
    version,
    // The stateless 2026-07-28 protocol has no elicitation during a call, which approval needs.
    protocols: [McpProtocol.v2025_11_25, McpProtocol.v2025_06_18, McpProtocol.v2025_03_26, McpProtocol.v2024_11_05],
    registrations: Layer.effectDiscard(registerTools),
    onStdinEnd: "interrupt",
    // Room for the largest file that `filesystem_push` takes, as base64.
    maxBufferSize: 140_000_000,
  }).pipe(
    Effect.provide(
      Layer.merge(McpServer.McpServer.layer, ToolsetsLive).pipe(
        Layer.provideMerge(Layer.merge(ApprovalMcp(options.clientApproves), AttachmentsMcp)),
        Layer.provideMerge(SettingsFromFile(options.config)),
      ),
    ),
  )
