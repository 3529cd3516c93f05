/** A terminal's colour, cursor, title, link and character set sequences. */
// oxlint-disable-next-line no-control-regex -- control characters are its subject
export const TERMINAL_CODE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)/g
