import { describe, onTestFinished } from "vitest"
import { blobsSuite } from "./blobsSuite.ts"
import { devicesSuite } from "./devicesSuite.ts"
import { embeddedRelay } from "./relay.ts"
import { runsSuite } from "./runsSuite.ts"
import { secretsSuite } from "./secretsSuite.ts"
import { splitsSuite } from "./splitsSuite.ts"
import { storeSuite } from "./storeSuite.ts"

/** Everything that must hold on both databases. `newDatabase` gives the relay options for an empty one. */
export const relaySuites = (newDatabase) => {
  const start = async (options) => {
    const relay = await embeddedRelay({ ...newDatabase(), ...options })
    onTestFinished(relay.stop)
    return relay
  }
  describe("the store", () => storeSuite(newDatabase))
  describe("machines", () => devicesSuite(start))
  describe("runs", () => runsSuite(start))
  describe("splits", () => splitsSuite(start))
  describe("secrets", () => secretsSuite(start))
  describe("blobs", () => blobsSuite(start))
}
