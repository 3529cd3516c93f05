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
}
