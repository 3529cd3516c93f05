import { describe } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { desktopContract } from "../../desktop/contract.ts"
import { launchSample, useRig } from "../support/index.ts"

describe.each(["forward", "sftp"])("the helper over %s", (channel) =>
  desktopContract(async () => {
    const { config } = await useRig()
    return { desktop: DesktopLive, config: { ssh: { ...config.ssh, channel } }, launchSample }
  }))
