// oxlint-disable no-control-regex -- control characters are the subject of this file

import { TERMINAL_CODE } from "../terminalCodes.ts"

export const withoutEscapes = (text: string): string => text.replace(TERMINAL_CODE, "")

/** Text that is safe in a terminal and legal in XML: no escape sequences, and no control characters but tab and LF. */
export const printable = (text: string): string =>
  withoutEscapes(text)
    .replaceAll("\r\n", "\n")
    .replaceAll("\r", "\n")
    .replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]/g, "\ufffd")
