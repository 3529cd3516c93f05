/** Turns one run of text into a string, with a model that gives each character's odds at every few pixels. */
import type { Grey } from "./ink.ts"
import { gapsIn, resized } from "./strip.ts"

export interface Model {
  /** The first entry is empty and stands for no character. The last is the space. */
  readonly alphabet: ReadonlyArray<string>
  /** For each step along a line, the odds of each entry of the alphabet. */
  readonly run: (line: Grey) => Promise<Float32Array>
}

const [STEP, MARGIN] = [8, 6]
/** Time grows with the area, so a line is first read at the smallest size that suits most type. `line` has margins. */
const FIRST = { line: 36, height: 28, stretch: 1.07 }
const SECOND = { line: 48, height: 38, stretch: 1 }
/** Latin letters that are narrower than a step get lost. */
const WIDER = 1.3
const [SURE, NOISE, EMPTY] = [0.7, 0.6, 0.6]
/** The model leaves out most spaces. It still gives one some odds, and fewer will do where the picture has a gap. */
const [SPACE, SPACE_IN_GAP] = [0.3, 0.002]
/** The model's memory and time grow faster than a line's length. */
const LONGEST_LINE = 40
const HAN = /\p{Script=Han}/u

interface Letter {
  /** With the space before it, if there is one. */
  readonly text: string
  /** In the strip's pixels. */
  readonly x: number
  odds: number
}

const readAt = async ({ alphabet, run }: Model, strip: Grey, { line, height, stretch }: typeof FIRST, wider = 1) => {
  const scale = (stretch * wider * height) / strip.height
  const odds = await run(resized(strip, { width: scale * strip.width, height }, MARGIN, (line - height) / 2))
  const gaps = gapsIn(strip).map((x) => (x * scale + MARGIN) / STEP - 0.5)
  const size = alphabet.length
  const letters: Array<Letter> = []
  let [previous, lastStep, space] = [0, 0, 0]
  for (let step = 0, start = 0; start < odds.length; step++, start += size) {
    // Where the model is torn between l, I and 1, each of them may be less likely than no character.
    const isEmpty = odds[start]! + odds[start + size - 1]! > EMPTY
    let best = isEmpty ? 0 : 1
    for (let entry = 2; entry < (isEmpty ? 0 : size - 1); entry++)
      if (odds[start + entry]! > odds[start + best]!) best = entry
    space = Math.max(space, odds[start + size - 1]!)
    if (best !== 0 && best !== previous) {
      const hasGap = gaps.some((gap) => gap > lastStep && gap < step)
      const text = (space > (hasGap ? SPACE_IN_GAP : SPACE) ? " " : "") + alphabet[best]
      letters.push({ text, x: ((step + 0.5) * STEP - MARGIN) / scale, odds: 0 })
      space = 0
    }
    if (best !== 0) {
      const letter = letters.at(-1)!
      letter.odds = Math.max(letter.odds, odds[start + best]! + odds[start + size - 1]!)
      lastStep = step
    }
    previous = best
  }
  return letters
}

const textOf = (letters: ReadonlyArray<Letter>) => letters.map(({ text }) => text).join("")
const meanOf = (letters: ReadonlyArray<Letter>) =>
  letters.reduce((sum, { odds }) => sum + odds, 0) / letters.length || 0

/** The model skips a narrow letter without any doubt, but the picture shows how many there are at least. */
const missingFrom = (letters: ReadonlyArray<Letter>, strip: Grey) =>
  HAN.test(textOf(letters)) ? 0 : Math.max(0, gapsIn(strip, 1).length + 1 - letters.length)

/** The model writes Chinese punctuation wherever it likes. An access key is in narrow brackets in Chinese too. */
const tidy = (text: string) =>
  HAN.test(text)
    ? text.replace(/ ?[(（] ?(\w) ?[)）]/g, "($1)").replace(/(?<=\p{Script=Han}) (?=\p{Script=Han})/gu, "")
    : text.normalize("NFKC")

const columns = ({ width, height, tones }: Grey, from: number, to: number): Grey => {
  const part = new Uint8Array((to - from) * height)
  for (let row = 0; row < height; row++)
    part.set(tones.subarray(row * width + from, row * width + to), row * (to - from))
  return { width: to - from, height, tones: part }
}

/** Cuts a line where both the picture and the reading have a space. */
const wordsOf = (strip: Grey, letters: ReadonlyArray<Letter>) => {
  const cuts = gapsIn(strip).filter((gap) => {
    const next = letters.findIndex(({ x }) => x > gap)
    return next > 0 && letters[next]!.text.startsWith(" ")
  })
  const edges = [-Infinity, ...cuts, Infinity]
  return edges.slice(1).map((to, index) => {
    const from = edges[index]!
    const own = letters.filter(({ x }) => x > from && x <= to)
    return { own, part: columns(strip, Math.round(Math.max(0, from)), Math.round(Math.min(strip.width, to))) }
  })
}

/** A doubtful word is read once more, larger. */
const checked = async (model: Model, strip: Grey, first: ReadonlyArray<Letter>) => {
  if (first.length === 0 || (first.every(({ odds }) => odds >= SURE) && missingFrom(first, strip) === 0)) return first
  const second = await readAt(model, strip, SECOND, HAN.test(textOf(first)) ? 1 : WIDER)
  const worth = (letters: ReadonlyArray<Letter>) => meanOf(letters) - 0.05 * Math.min(3, missingFrom(letters, strip))
  return worth(second) + 0.01 >= worth(first) ? second : first
}

/** The model reads a row's icon and its tree's lines as doubtful Chinese or dots, which would spoil the row's name. */
export const withoutIcon = (words: ReadonlyArray<ReadonlyArray<Letter>>): ReadonlyArray<ReadonlyArray<Letter>> => {
  const [first = [], ...others] = words
  const space = first.findIndex(({ text }, index) => index > 0 && text.startsWith(" "))
  const [head, rest] = space < 0 ? [first, others] : [first.slice(0, space), [first.slice(space), ...others]]
  const [icon, name] = [textOf(head), textOf(rest.flat())]
  const isIcon = /[\p{Script=Han}…]/u.test(icon) && !/\w/.test(icon) && meanOf(head) < NOISE
  return isIcon && /[a-z]/i.test(name) && !HAN.test(name) ? rest : words
}

/** Empty when the strip is no text. */
export const recognize = async (model: Model, strip: Grey): Promise<string> => {
  const { width, height } = strip
  const cut = width > LONGEST_LINE * height ? gapsIn(strip).find((x) => x > width / 3) : undefined
  if (cut !== undefined) {
    const head = await recognize(model, columns(strip, 0, Math.round(cut)))
    return `${head} ${await recognize(model, columns(strip, Math.round(cut), width))}`.trim()
  }
  const first = await readAt(model, strip, FIRST)
  const words: Array<ReadonlyArray<Letter>> = []
  for (const { part, own } of wordsOf(strip, first)) words.push(await checked(model, part, own))
  const text = withoutIcon(words)
    .map((word) => textOf(word).trim())
    .filter(Boolean)
    .join(" ")
  return meanOf(words.flat()) >= NOISE && /[\p{L}\p{N}]/u.test(text) ? tidy(text) : ""
}
