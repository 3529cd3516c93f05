#!/usr/bin/env node
// No named import: an older Node would stop at it with a syntax error.
import module from "node:module"

if ("enableCompileCache" in module) {
  // Before anything else loads: compiling the bundle is most of a short command's time.
  module.enableCompileCache()
  const args = process.argv.slice(2)
  if (args[0] === "call") process.exitCode = await (await import("./background/passOn.ts")).passOn(args)
  if (process.exitCode === undefined) await import("./main.ts")
} else {
  console.error(
    `farhand needs Node 22.19 or later, and this is ${process.version}. ` +
      "On Node 20, start a fleet agent with w2m-localside, which takes the flags of `farhand agent`.",
  )
  process.exitCode = 1
}
