import { describe } from "vitest"
import { viminaContract } from "./support/contract.ts"
import { onFake, onProcess, wireForm } from "./support/harness.ts"

const names = { title: "Order form", button: "提交" }

describe("the fake, which is the builtin engine on a desktop in memory", () =>
  viminaContract((options) => {
    const client = onFake(options)
    const { machine } = client
    const button = machine.control("提交")
    return {
      ...client,
      ...names,
      focusField: () => (machine.foreground.focus = machine.control("Name")),
      renameButton: () => (button.name = "Delete all"),
      clicks: () => machine.received.filter(({ kind, control }) => kind === "click" && control === button).length,
      typed: () => machine.control("Name").value ?? "",
      heldCount: () => machine.held.size,
    }
  }))

describe("the process engine", () =>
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
