/** Which numbers a person could give a slider, a spin box or the like. A program can set any, and the app may cut it. */
import { Unsupported } from "../errors.ts"
import { elementLabel } from "../labels.ts"
import type { Range } from "../protocol/looks.ts"
import type { Element } from "../protocol/shapes.ts"
import { confirmed, ofElement, pending, type ReadBack, sent } from "./readBack.ts"

const isNear = (value: number, wanted: number) => Math.abs(value - wanted) <= 1e-6 * Math.max(1, Math.abs(wanted))
const isWhole = (value: number) => Math.abs(value - Math.round(value)) <= 1e-4
/** Browsers keep their numbers in single precision. */
const numberText = (value: number) => String(Number.isInteger(value) ? value : Number(value.toPrecision(7)))

/** With how many decimals it shows its number. An app may show a text of its own instead, such as a time or a percentage. */
const decimalsShown = ({ shown = "", now }: Range) => {
  const [, whole, fraction = ""] = /^(-?\d+)(?:[.,](\d+))?$/.exec(shown.replace("\u2212", "-")) ?? []
  const isRounded = Math.abs(Number(`${whole}.${fraction}`) - now) <= 0.5001 / 10 ** fraction.length
  return isRounded ? fraction.length : undefined
}

const decimalsKept = (range: Range) => {
  const { rounds, step, least, now } = range
  return decimalsShown(range) ?? (rounds && step && [step, least, now].every(Number.isInteger) ? 0 : undefined)
}

const isOnStep = ({ least, step }: Range, value: number) => step !== undefined && isWhole((value - least) / step)

/** Whether a number that is typed into it is one of its range. */
export const showsOwnNumber = (range: Range): boolean => decimalsShown(range) !== undefined

type Named = Pick<Element, "controlType" | "name">

const refusal = (control: Named, { least, most }: Range, numbers: string) =>
  new Unsupported({
    detail: `Nothing was changed: ${elementLabel(control)} takes ${numbers} from ${numberText(least)} to ${numberText(most)}.`,
  })

export const outOfRange = (control: Named, range: Range, value: number): Unsupported | undefined => {
  const isBeyond = (end: number, side: number) =>
    side * (value - end) > 0 && (Number.isInteger(end) || !isNear(value, end))
  return isBeyond(range.least, -1) || isBeyond(range.most, 1) ? refusal(control, range, "a number") : undefined
}

export const tooFine = (control: Named, range: Range, value: number): Unsupported | undefined => {
  const decimals = decimalsKept(range)
  if (decimals === undefined || isWhole(value * 10 ** decimals) || isOnStep(range, value)) return undefined
  return refusal(
    control,
    range,
    decimals === 0 ? "a whole number" : `a number in steps of ${(10 ** -decimals).toFixed(decimals)}`,
  )
}

const isKnownStop = (range: Range, value: number) => {
  if (range.rounds || Number.isInteger(value) || isNear(value, range.least) || isNear(value, range.most)) return true
  const decimals = decimalsShown(range)
  return decimals === undefined ? isOnStep(range, value) : isWhole(value * 10 ** decimals)
}

const MAY_BE_CUT = sent("it holds the fraction, but nothing shows that a person could set it, so the app may round it")

export const movedTo = (value: number): ReadBack =>
  ofElement(1500, (before, { element, range }) => {
    if (isNear(Number(element.value), value)) return !range || isKnownStop(range, value) ? confirmed : MAY_BE_CUT
    const result =
      element.value === before.element.value
        ? "kept its value. If it has such a value, click it and press the arrow keys"
        : "took another value"
    return pending(`${elementLabel(element)} ${result}`)
  })
