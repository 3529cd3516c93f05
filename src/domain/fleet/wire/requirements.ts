import * as Result from "effect/Result"
import * as SemVer from "effect/SemVer"
import * as SemVerRange from "effect/SemVerRange"
import type { Caps } from "./device.ts"
import type { Requirements } from "./task.ts"

export interface Unmet {
  readonly code: string
  readonly message: string
}

const OS_NAMES = new Map([
  ["win32", "windows"],
  ["win", "windows"],
  ["darwin", "macos"],
  ["mac", "macos"],
])

/** `windows`, `macos` or `linux`, also from Node's names for them. */
export const osName = (name: string): string => OS_NAMES.get(name.toLowerCase()) ?? name.toLowerCase()

/** npm's range syntax, and W2M's `==` and commas. */
export const parseRange = (range: string) => SemVerRange.parse(range.replaceAll("==", "=").replaceAll(",", " "))

/** `version` is whatever the tool prints, such as `v24.1.0` or `git version 2.39.2.windows.1`. */
export const versionMatches = (version: string, range: string): boolean => {
  const found = /(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?/.exec(version)
  const parsed = parseRange(range)
  if (!found || Result.isFailure(parsed)) return false
  const core = [1, 2, 3].map((part) => Number(found[part] ?? 0)).join(".")
  return SemVerRange.matches(parsed.success, SemVer.parseUnsafe(core))
}

/** The first requirement that a machine fails. A tool that `tools` does not mention is missing. */
export const unmetRequirement = (
  { platform = [], toolchain = {} }: Requirements,
  machine: { readonly os: string; readonly tools: Caps },
): Unmet | undefined => {
  if (platform.length > 0 && !platform.some((os) => osName(os) === osName(machine.os))) {
    return {
      code: "PLATFORM_MISMATCH",
      message: `The run needs ${platform.join(" or ")}; this machine is ${machine.os}.`,
    }
  }
  for (const [tool, range] of Object.entries(toolchain)) {
    const version = machine.tools[tool]
    if (typeof version === "string" && versionMatches(version, range)) continue
    const found = typeof version === "string" ? version : "none"
    return {
      code: `MISSING_${tool.toUpperCase()}`,
      message: `The run needs ${tool} ${range}; this machine has ${found}.`,
    }
  }
  return undefined
}
