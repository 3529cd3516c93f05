import type { Change } from "../../domain/Change.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"

const MAX_ACT_LENGTH = 1000

/**
 * A change worded with the caller's own text, such as a path. The audit log gets it redacted and cut; if that
 * alters it, the person is shown the exact words as well. No window rule covers such a change.
 */
export const changeOn = (host: Host, words: string, detail?: string): Change => {
  const act = cleanLabel(words, MAX_ACT_LENGTH)
  const shown = [...(act === words ? [] : [words]), ...(detail ? [detail] : [])].join("\n")
  return { machine: host.label, act, ...(shown !== "" && { detail: shown }) }
}
