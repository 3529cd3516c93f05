import * as Effect from "effect/Effect"
import { NotRun } from "../../../domain/fleet/agent/errors.ts"
import { namesOf } from "../../../domain/fleet/variables.ts"
import { commandHash, normalizeCwd } from "../../../domain/fleet/wire/hashes.ts"
import { unmetRequirement } from "../../../domain/fleet/wire/requirements.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import type { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { variableName } from "../../findProgram.ts"
import { refuse } from "./admit.ts"

/** Refuses what needs no look at the files, so that nothing is synced for a command that will not run. */
export const gate = Effect.fnUntraced(function* ({ config, profile, versions }: AgentMachine["Service"], offer: Offer) {
  const { requirements = {} } = offer
  const tools = yield* versions(Object.keys(requirements.toolchain ?? {}))
  const unmet = unmetRequirement(requirements, { os: profile.platform.os, tools })
  if (unmet) return yield* refuse(unmet.code, unmet.message)
  if (offer.sync && !config.acceptSync) {
    return yield* refuse(
      "SYNC_NOT_ACCEPTED",
      "This machine does not take synced files. Restart its agent with --accept-sync.",
    )
  }
  // Whoever may sync can already run any code here.
  const accepted = Object.fromEntries(config.acceptEnv.map((name) => [name, ""]))
  const isAccepted = (name: string) => config.acceptSync || Object.hasOwn(accepted, variableName(accepted, name))
  const unlisted = namesOf(offer.env).filter((name) => !isAccepted(name))
  if (unlisted.length > 0) {
    const flags = unlisted.map((name) => `--accept-env ${name}`).join(" ")
    return yield* refuse(
      "ENV_NOT_ACCEPTED",
      `This machine does not let a run set ${listed(unlisted)}. To let it, restart the agent with ${flags}.`,
    )
  }
  if (offer.items?.length === 0) {
    return yield* refuse("EMPTY_BATCH", "The batch has no items, and some programs would then run everything.")
  }
  const leaves = (glob: string) =>
    /^([\\/]|[a-z]:)/i.test(glob) || normalizeCwd(`${offer.cwd_rel}/${glob}`) === undefined
  if (leaves(".")) {
    return yield* refuse("CWD_OUTSIDE_PROJECT", `${offer.cwd_rel} leads out of the project. Name a folder inside it.`)
  }
  const outside = [...(offer.junit ?? []), ...(offer.artifacts ?? [])].find(leaves)
  if (outside) {
    return yield* refuse(
      "PATH_OUTSIDE_PROJECT",
      `${outside} leads out of the project. Give a glob relative to the command's folder.`,
    )
  }

  const actual = commandHash(offer.command_argv, offer.cwd_rel, offer.env)
  if (offer.command_hash === undefined || offer.command_hash === actual) return
  return yield* new NotRun({
    findings: {
      status: "unverifiable",
      anchor_mismatches: [{ anchor: "command", expected: offer.command_hash, actual }],
      message: "The command is not the one that was hashed, so nothing was run.",
    },
  })
})
