/** An element named in one string, in the words of a read's own line: `e12`, `Save`, `Button "Save"` or `#save`. */

export interface NamedElement {
  readonly name?: string
  readonly controlType?: string
  readonly automationId?: string
}

const QUOTED = String.raw`"((?:[^"]|(?<=\\)")*)"`
const DESCRIBED = new RegExp(String.raw`^(?:([A-Z][A-Za-z]*) )?(?:\*|(?:${QUOTED})? ?(?:#(?:([\w.-]+)|${QUOTED}))?)$`)

const unquoted = (text: string | undefined) => text?.replaceAll('\\"', '"')

/** An id, or else a selector. Text in none of the other forms is a name, so `Edit` is the menu, not the type. */
export const parseElement = (written: string): string | NamedElement => {
  const text = written.trim()
  if (/^e\d+$/.test(text)) return text
  const [, controlType, quotedName, plainId, quotedId] = DESCRIBED.exec(text) ?? []
  const [name, automationId] = [unquoted(quotedName), plainId ?? unquoted(quotedId)]
  const selector = { ...(name && { name }), ...(controlType && { controlType }), ...(automationId && { automationId }) }
  return Object.keys(selector).length > 0 ? selector : { name: written }
}
