/** Finds the words that will mean the same element after the app has been started again. */
import * as Result from "effect/Result"
import { hasMarker, redactLabelled } from "../../secrets/redact.ts"
import { parseElement } from "../elementText.ts"
import { namesPassword, quoted } from "../labels.ts"
import type { Element } from "../protocol/shapes.ts"
import type { Arrival } from "../rules/echo.ts"
import { isRow } from "../rules/rows.ts"
import { likeliest, passes, wholeFilter } from "../rules/selectors.ts"
import type { ExpectedElement, Selector } from "../steps.ts"
import { type Argument, holdsSecret } from "./Entry.ts"

/** An element of the tree that the conversation saw. */
export type Known = Pick<
  Element,
  "key" | "controlType" | "name" | "automationId" | "patterns" | "states" | "traits" | "rect" | "depth"
>

export interface Named {
  readonly selector: Selector
  /** What the selector meant, where that is known. */
  readonly element: Known | undefined
  /** The combo box or the group that it is a choice of. */
  readonly choiceOf?: Known | undefined
}

/** A larger number is a window's handle, which is another at each start. */
const lasts = (automationId: string) => automationId !== "" && !/^\d{5,}$/.test(automationId)

export const elementText = ({ controlType, name, automationId }: Selector): string => {
  const id = automationId && `#${/^[\w.-]+$/.test(automationId) ? automationId : quoted(automationId)}`
  const type = controlType?.replace(/^./, (first) => first.toUpperCase())
  return [type, name && quoted(name), id, !name && !id && "*"].filter(Boolean).join(" ")
}

const isWritable = (selector: Selector) => {
  const parsed = parseElement(elementText(selector))
  return typeof parsed !== "string" && parsed.name === selector.name && parsed.automationId === selector.automationId
}

const chosenIn: Readonly<Record<string, string>> = { ListItem: "ComboBox", MenuItem: "ComboBox", RadioButton: "Group" }

const chooserOf = (tree: ReadonlyArray<Known>, element: Known | undefined) => {
  if (element === undefined) return undefined
  const index = tree.findIndex(({ key }) => key === element.key)
  let depth = tree[index]?.depth ?? 0
  const ancestors = tree
    .slice(0, Math.max(0, index))
    .toReversed()
    .filter((other) => other.depth < depth && ((depth = other.depth), true))
  return ancestors.slice(0, 2).find(({ controlType }) => controlType === chosenIn[element.controlType])
}

/** The failure is the reason, to follow "since". */
export const nameOfSelector = (selector: Selector, element: Known | undefined, tree: ReadonlyArray<Known>) => {
  const { automationId, ...rest } = selector
  if (Object.values(selector).some(holdsSecret)) return Result.fail("its name holds a secret")
  const lasting = automationId === undefined || lasts(automationId) ? selector : rest
  if (Object.keys(lasting).length === 0 || !isWritable(lasting)) return Result.fail("it has no name that lasts")
  // A field that was reached by its label has no such name itself.
  const isFound = element !== undefined && (element.name !== "" || !lasting.name)
  const typed = { ...(isFound && { controlType: element.controlType }), ...lasting }
  return Result.succeed<Named>({ selector: typed, element, choiceOf: chooserOf(tree, element) })
}

export const nameOfElement = (expected: ExpectedElement, tree: ReadonlyArray<Known>): Result.Result<Named, string> => {
  const element = tree.find(({ key }) => key === expected.key)
  if (element === undefined) return Result.fail("it has no name")
  const { controlType, name, automationId } = element
  // A row's button may be the only one of its name today, and belong to another row tomorrow.
  if (expected.beside?.length && !name.includes(expected.beside[0]?.name || "\0"))
    return Result.fail("only its row tells it from others")
  const byName = name === "" || holdsSecret(name) ? [] : [{ name }]
  const byId = lasts(automationId) ? [...byName, {}].map((known) => ({ ...known, automationId })) : []
  const isAlone = (selector: Selector) => {
    const matches = tree.filter(passes(wholeFilter(selector))).map((known) => ({ ...known, enabled: true }))
    const [only, ...others] = likeliest({ elements: matches })
    return others.length === 0 && only?.key === element.key && isWritable(selector)
  }
  const selector = [...byName, ...byId, ...(name === "" ? [{}] : [])]
    .map((known) => ({ controlType, ...known }))
    .find(isAlone)
  if (selector) return Result.succeed({ selector, element, choiceOf: chooserOf(tree, element) })
  return Result.fail(byName.length === 0 ? "it has no name that can be written" : "others have the same name")
}

export const fieldLabel = ({ selector, element }: Pick<Named, "selector" | "element">): string =>
  [selector.name, element?.name, selector.automationId].find((label) => label && !holdsSecret(label)) ?? "Text"

/** The element as an argument. The name of a choice, a row or a link is data, so it stands apart. */
export const withName = ({ selector, element, choiceOf }: Named): { element: string; name?: Argument } => {
  const { name, ...rest } = selector
  const isData = element !== undefined && (isRow(element) || element.controlType === "Hyperlink")
  const isChoice = choiceOf !== undefined || element?.controlType === "RadioButton"
  if (name === undefined || selector.automationId !== undefined || !(isChoice || isData))
    return { element: elementText(selector) }
  const field = !isChoice ? undefined : choiceOf?.name && !holdsSecret(choiceOf.name) ? choiceOf.name : "Choice"
  return { element: elementText(rest), name: field === undefined ? { echo: name } : { field, value: name } }
}

/** Only text that was seen in the clear is kept, and not if it is a secret by its shape or by its field's name. */
export const entered = (field: string, text: string, arrival: Arrival): Argument => {
  if (!/[^\r\n]/.test(text)) return { field, value: text }
  if (arrival === "password" || namesPassword(field) || hasMarker(redactLabelled(field, text)))
    return { secret: arrival === "password" && field === "Text" ? "password" : field, isNew: true }
  return arrival === "plain" ? { field, value: text } : { unseen: field }
}
