import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Effect, Layer, ManagedRuntime } from "effect"
import { onTestFinished } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { Desktop } from "../../../src/services/desktop/Desktop.ts"
import { coreServices, scratchFolder } from "../../support/core.ts"

/** A home folder whose `.ssh` holds these files. */
export const userWith = (files = {}) => {
  const folder = scratchFolder()
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, ".ssh", name)), { recursive: true })
    writeFileSync(join(folder, ".ssh", name), text)
  }
  return { HOME: folder, USERPROFILE: folder, SSH_AUTH_SOCK: join(folder, "no-agent") }
}

/** The live `Desktop`, as one client process has it. Its calls reject with the typed error. */
export const liveDesktop = (config, { env = {}, ...options } = {}) => {
  const core = coreServices({ config, env: { ...userWith(), ...env }, ...options })
  const runtime = ManagedRuntime.make(Layer.provideMerge(DesktopLive, core.layer))
  onTestFinished(() => runtime.dispose())
  const program = (op, params = {}, { host, ssh, ...rest } = {}) =>
    Desktop.use((desktop) =>
      Effect.flatMap(desktop.resolve({ host, ssh }), (found) => desktop.request(found, op, params, rest)),
    )
  return {
    ...core,
    runtime,
    program,
    resolve: (choice = {}) => runtime.runPromise(Desktop.use((desktop) => desktop.resolve(choice))),
    request: (op, params, { signal, ...rest } = {}) => runtime.runPromise(program(op, params, rest), { signal }),
    /** The error of a request that must fail. */
    failure: (...call) => runtime.runPromise(Effect.flip(program(...call))),
  }
}
