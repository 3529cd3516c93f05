/** What one call is about to do to a machine: the subject of the policy, the question and the audit record. */
export interface Change {
  /** The machine or machines, as the person knows them. */
  readonly machine: string
  /** The exact act, worded to follow "On MACHINE, ", such as `click the button "Save" in Notepad`. */
  readonly act: string
  /** Text that the person must see whole, such as a script or the steps of a batch. */
  readonly detail?: string
  /** The allow rule of the user's config that covers this very call, if one does. */
  readonly allowedBy?: string | undefined
  /** The id of the conversation's grant that covers this very call, or that it gives. */
  readonly grant?: string | undefined
  /** It is asked about whatever the allow rules, grants and `requireApproval` say, as the use of a named secret is. */
  readonly alwaysAsk?: boolean | undefined
  /** It needs approval but leaves the machine as it is, so a read-only conversation may ask for it. */
  readonly readsOnly?: true
  /** Set by the pipeline: this is the tool call itself, not a question that came up on its way. */
  readonly declared?: true
}

/** These could hide part of a question or rewrite a terminal's line. The two joiners are part of ordinary writing. */
const invisible = /(?![\n\t\u200C]|\u200D)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

const showInvisible = (text: string) => text.replace(invisible, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)

/** The question as every entry point shows it. */
export const question = ({ machine, act, detail }: Change): string => {
  const headline = `On ${machine}, ${act}`.replace(/\s+/g, (space) => (space.includes("\n") ? " " : space))
  // PowerShell and VMA end a line, and so a comment, at a lone carriage return too.
  return showInvisible(detail ? `${headline}:\n${detail.replace(/\r\n?/g, "\n")}` : headline)
}
