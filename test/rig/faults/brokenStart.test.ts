import { expect, it } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { dropSshConnections, schtasksCalls, useRig, waitFor } from "../support/index.ts"
import { killHelper, killInRig, setups } from "./support/processes.ts"
import { product } from "./support/product.ts"

const rig = await useRig()

it("leaves no scheduled task when the link breaks while the helper starts", async () => {
  await using farhand = product(rig.config, { FARHAND_HOME: scratchFolder() })
  await killHelper()
  const known = schtasksCalls().length
  const starting = farhand.call("cursor_location").catch((error) => error)
  await waitFor("the task to run", () =>
    schtasksCalls()
      .slice(known)
      .some(({ args }) => args[0] === "/Run"),
  )
  // Windows OpenSSH ends the commands of a connection that has gone.
  killInRig(setups())
  await dropSshConnections()
  await starting
  await expect.poll(() => schtasksCalls().at(-1).tasks, { timeout: 30_000 }).toEqual([])
  await farhand.call("cursor_location")
})
