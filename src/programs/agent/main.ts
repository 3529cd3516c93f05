#!/usr/bin/env node
import { agentCommand } from "../cli/commands/agent.ts"
import { runCli } from "../cli/runCli.ts"

runCli(agentCommand("w2m-localside", "w2m-localside"))
