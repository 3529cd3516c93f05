import { describe } from "vitest"
import { viminaContract } from "./support/contract.ts"
import { formOn, onFake, onFakeProcess, onProcess, wireForm } from "./support/harness.ts"

const names = { title: "Order form", button: "提交" }

describe.each([
  ["the builtin engine on a desktop in memory", onFake],
  ["the process engine on the fake process", onFakeProcess],
])("%s", (_, open) =>
  viminaContract((options) => {
    const client = open(options)
    return { ...client, ...formOn(client.machine) }
  }),
)

describe("the process engine on a real child", () =>
  viminaContract((options) => {
    const client = onProcess(options)
    return {
      ...client,
      ...names,
      focusField: () => {},
      renameButton: () =>
        client.arrange({ windows: [JSON.parse(JSON.stringify(wireForm()).replace("提交", "Delete all"))] }),
      clicks: () => client.seen("clicked").length,
      typed: () => client.seen("typed").join(""),
      heldCount: () => client.held().length,
    }
  }))
