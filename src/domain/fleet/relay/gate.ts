import { placeholdersIn } from "../agent/command.ts"
import { namesOf } from "../variables.ts"
import { Feature, type Profile } from "../wire/device.ts"
import { type Unmet, unmetRequirement } from "../wire/requirements.ts"
import { needsWorkTrees } from "../wire/sync.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"

export const hasFeature = (profile: Profile, feature: string): boolean => profile.features?.includes(feature) ?? false

/** Why a machine cannot take part, as far as the relay can tell. The agent tests again. */
export const gate = (task: Task, profile: Profile): Unmet | undefined => {
  const { platform = [], toolchain = {} } = task.requirements ?? {}
  // Only the agent can look for a tool that it did not list.
  const known = Object.fromEntries(Object.entries(toolchain).filter(([tool]) => Object.hasOwn(profile.caps, tool)))
  const unmet = unmetRequirement({ platform, toolchain: known }, { os: profile.platform.os, tools: profile.caps })
  if (unmet) return unmet
  if (task.write && !task.sync && profile.caps.writable === false) {
    return {
      code: "READ_ONLY_MACHINE",
      message: "This machine's agent may not write to its project. Let it, or use sync.",
    }
  }
  const variables = namesOf(task.env)
  if (variables.length > 0 && !hasFeature(profile, Feature.env)) {
    return {
      code: "AGENT_TOO_OLD",
      message: `This machine's agent cannot set variables, and the run has ${listed(variables)}. Upgrade Farhand there.`,
    }
  }
  const extended =
    task.sync ||
    task.retry ||
    task.junit?.length ||
    task.artifacts?.length ||
    (task.mode === "split" && placeholdersIn(task.command_argv).size > 0)
  if (extended && !hasFeature(profile, Feature.extended)) {
    return {
      code: "AGENT_TOO_OLD",
      message:
        "A W2M agent cannot sync, retry, fill in placeholders or collect files. Run `farhand agent` on this machine.",
    }
  }
  if (task.sync && !hasFeature(profile, Feature.sync)) {
    return { code: "SYNC_NOT_ACCEPTED", message: "Start this machine's agent with --accept-sync." }
  }
  if (needsWorkTrees(task.sync, task.cwd_rel) && !hasFeature(profile, Feature.workTrees)) {
    return {
      code: "AGENT_TOO_OLD",
      message:
        "This machine's agent cannot run several setup steps, set up in a subfolder or start clean. Upgrade Farhand there.",
    }
  }
  if (task.sync?.repositories?.attributes && !hasFeature(profile, Feature.repositories)) {
    return { code: "AGENT_TOO_OLD", message: "This machine's agent cannot lay out submodules. Upgrade Farhand there." }
  }
  return undefined
}
