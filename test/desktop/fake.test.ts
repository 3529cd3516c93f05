import { describe } from "vitest"
import { memoryDesktop } from "../../src/programs/testing.ts"
import { desktopContract } from "./contract.ts"
import { openFakeSample } from "./fakeSample.ts"

describe("the in-memory desktop", () =>
  desktopContract(() => {
    const { layer, machine } = memoryDesktop()
    return {
      desktop: layer,
      config: { focusFallback: "never" },
      launchSample: (options) => openFakeSample(machine, options),
    }
  }))
