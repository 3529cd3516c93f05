import { TERMINAL_CODE } from "../terminalCodes.ts"

/** What can stand inside a secret without changing it: a terminal code, or the NUL of UTF-16 that was read as UTF-8. */
export const INTERRUPTION = new RegExp(String.raw`${TERMINAL_CODE.source}|\0(?:(?=[^\0]\0)|(?<=\0[^\0]\0))`, "g")

export const isInterrupted = (text: string): boolean => text.includes("\x1b") || text.includes("\0")

export const uninterrupted = (text: string): string => (isInterrupted(text) ? text.replace(INTERRUPTION, "") : text)
