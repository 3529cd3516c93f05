/** Tells source code from a literal, in the text that follows a name such as `password`. */
import { looksGenerated } from "./values.ts"

const BRACKET = /^[!&*<@-]{0,2}[[({]/
const CALL_OR_INDEX = /^[!&*]{0,2}[a-z_$#][\w$]*(?:(?:[?!]?\.|::|->)#?[\w$]+)*[([<]/i
const MINIFIED = /^!?\w{1,3}(?:,[\w$]+:|=>)/
const MEMBER = /^!?[a-z_$][\w$]*[?!]?(?:\.|::|->)#?[a-z_$]{2}/i
const OPERAND = /^!?[a-z_$]+(?:[,;)}\]]|\|\||&&|\?\?)/i

export const isExpression = (word: string): boolean =>
  [BRACKET, CALL_OR_INDEX, MINIFIED].some((form) => form.test(word)) ||
  // A token can have dots too.
  ((MEMBER.test(word) || OPERAND.test(word)) && !looksGenerated(/^[\w+/.-]*/.exec(word)![0]))

const HOLDER_OR_CONSTANT = /^[a-z]+(?:[A-Z][a-z]+)*(?:Password|Token|Key)$|^[A-Z]+(?:_[A-Z]+)+$/
const SNAKE_CASE = /^[a-z]*(?:_[a-z]+)+$/

/** In `password: newPassword` or `password = new_password`, the value is the variable that holds one. */
export const isVariable = (word: string, name: string, isAssigned: boolean): boolean =>
  /[a-z]/.test(name) && (HOLDER_OR_CONSTANT.test(word) || (isAssigned && SNAKE_CASE.test(word)))

/** Whether the text before a name makes it a variable, a member, a branch of `?:` or the start of a string argument. */
export const declares = (lead: string): boolean =>
  /\b(?:const|let|var|readonly|this|self|param|exports)[ .]$|\? $|\(["']$/.test(lead.slice(-12))

/** Whether the rest of a line has the operators and closing signs of a statement. */
export const isStatement = (line: string): boolean => /[,;({[)]$|\s[|=?:&<>+*/-]{1,3}(?:\s|$)|[(`"]/.test(line)

/** In `"password: " + name`, the quote ends a string and begins none. A template is no literal either. */
export const continuesCode = (quoted: string): boolean =>
  /^[ ]?[+,;)\]}](?:\s|$)|^\)[,;)]|^[+,.][\w$.]+[+,.()]|\$\{/.test(quoted)
