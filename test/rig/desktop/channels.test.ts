import { afterAll, beforeAll, describe } from "vitest"
import { desktopContract } from "../../desktop/contract.ts"
import { channelNames, openChannel } from "../support/channels.ts"
import { launchSample } from "../support/index.ts"

describe.each(channelNames)("the helper over %s", (name) => {
  let channel
  beforeAll(async () => void (channel = await openChannel(name)))
  afterAll(() => channel?.close())
  desktopContract(() => ({ ...channel, config: { ...channel.config, focusFallback: "never" }, launchSample }))
})
