import { readFile } from "node:fs/promises"
import { homedir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { LocalIdentity } from "../../../services/fleet/RelayClient.ts"
import type { Settings } from "../../../services/Settings.ts"

const decode = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Struct({
  machine_id: Schema.String,
  machine_name: Schema.optionalKey(Schema.NullOr(Schema.String)),
  device_token: Schema.optionalKey(Schema.NullOr(Schema.String)),
})))

export const localIdentity = ({ config, env }: Settings["Service"]) =>
  Effect.promise(async (): Promise<LocalIdentity> => {
    const usual = env.DSH_DEVICE_FILE || join(env.DSH_HOME || join(homedir(), ".dsh"), "xclient", "device.json")
    const file = config.fleet.stateDir ? join(config.fleet.stateDir, "device.json") : usual
    const bytes = await readFile(file).catch(() => undefined)
    const device = bytes && Option.getOrUndefined(decode(new TextDecoder().decode(bytes)))
    return {
      file,
      present: bytes !== undefined,
      machineId: device?.machine_id ?? null,
      machineName: device?.machine_name ?? null,
      paired: Boolean(device?.device_token),
      problem: bytes && !device ? "The file is not a device identity." : null,
    }
  })
