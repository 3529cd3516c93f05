#!/usr/bin/env node
import { enableCompileCache } from "node:module"

// Before anything else loads: compiling the bundle is most of a short command's time.
enableCompileCache()
await import("./main.ts")
