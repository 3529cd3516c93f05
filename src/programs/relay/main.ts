#!/usr/bin/env node
import { relayCommand } from "../cli/commands/relay.ts"
import { runCli } from "../cli/runCli.ts"

runCli(relayCommand("w2m-rabbit", "w2m-rabbit"))
