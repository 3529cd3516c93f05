import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { LocalIdentity } from "../../../services/fleet/RelayClient.ts"
import type { Settings } from "../../../services/Settings.ts"
import { identityFile, readIdentity, w2mIdentityFile } from "../agent/identity.ts"

export const localIdentity = ({ config, env, home }: Settings["Service"]): Effect.Effect<LocalIdentity> =>
  Effect.suspend(() => {
    const own = identityFile(config.fleet.stateDir ?? join(home, "agent"))
    const found = [own, w2mIdentityFile(env)].find((path) => existsSync(path))
    const blank = {
      file: found ?? own,
      present: found !== undefined,
      machineId: null,
      machineName: null,
      paired: false,
      problem: null,
    }
    return Effect.match(readIdentity([blank.file]), {
      onFailure: ({ message }) => ({ ...blank, problem: message }),
      onSuccess: (device) =>
        device
          ? {
              ...blank,
              machineId: device.machine_id,
              machineName: device.machine_name ?? null,
              paired: Boolean(device.device_token),
            }
          : blank,
    })
  })
