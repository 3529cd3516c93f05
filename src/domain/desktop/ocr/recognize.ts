/** Turns one run of text into a string, with a model that gives each character's odds at every few pixels. */
import type { Grey } from "./ink.ts"
import { gapsIn, resized } from "./strip.ts"

export interface Model {
  /** The first entry is empty and stands for no character. The last is the space. */
  readonly alphabet: ReadonlyArray<string>
  /** For each step along a line that is `LINE_HEIGHT` high, the odds of each entry of the alphabet. */
  readonly run: (line: Grey) => Promise<Float32Array>
}

const [LINE_HEIGHT, STEP, MARGIN] = [48, 8, 6]
/** Time grows with the width, so a line is first read at the smallest size that suits most type. */
const [FIRST_HEIGHT, SECOND_HEIGHT] = [30, 38]
/** Latin letters that are narrower than a step get lost. */
const WIDER = 1.3
const [SURE, NOISE, EMPTY] = [0.7, 0.6, 0.6]
/** The model leaves out most spaces. It still gives one some odds, and fewer will do where the picture has a gap. */
const [SPACE, SPACE_IN_GAP] = [0.3, 0.002]
/** The model's memory and time grow faster than a line's length. */
const LONGEST_LINE = 40
const HAN = /\p{Script=Han}/u

interface Reading {
  readonly text: string
  /** The odds of its least likely character, and their mean over all. */
  readonly least: number
  readonly mean: number
}

const readAt = async ({ alphabet, run }: Model, strip: Grey, height: number, stretch = 1): Promise<Reading> => {
  const scale = (stretch * height) / strip.height
  const odds = await run(resized(strip, { width: scale * strip.width, height }, MARGIN, (LINE_HEIGHT - height) / 2))
  const gaps = gapsIn(strip).map((x) => (x * scale + MARGIN) / STEP - 0.5)
  const size = alphabet.length
  const certainties: Array<number> = []
  let [text, previous, lastStep, space] = ["", 0, 0, 0]
  for (let step = 0, start = 0; start < odds.length; step++, start += size) {
    // Where the model is torn between l, I and 1, each of them may be less likely than no character.
    const isEmpty = odds[start]! + odds[start + size - 1]! > EMPTY
    let best = isEmpty ? 0 : 1
    for (let entry = 2; entry < (isEmpty ? 0 : size - 1); entry++)
      if (odds[start + entry]! > odds[start + best]!) best = entry
    space = Math.max(space, odds[start + size - 1]!)
    if (best !== 0 && best !== previous) {
      const hasGap = gaps.some((gap) => gap > lastStep && gap < step)
      text += (space > (hasGap ? SPACE_IN_GAP : SPACE) ? " " : "") + alphabet[best]
      certainties.push(0)
      space = 0
    }
    if (best !== 0) {
      certainties.push(Math.max(certainties.pop()!, odds[start + best]! + odds[start + size - 1]!))
      lastStep = step
    }
    previous = best
  }
  const mean = certainties.reduce((sum, one) => sum + one, 0) / certainties.length || 0
  return { text, least: Math.min(mean, ...certainties), mean }
}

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

/** Empty when the strip is no text. */
export const recognize = async (model: Model, strip: Grey): Promise<string> => {
  const { width, height } = strip
  const cut = width > LONGEST_LINE * height ? gapsIn(strip).find((x) => x > width / 3) : undefined
  if (cut !== undefined) {
    const head = await recognize(model, columns(strip, 0, Math.round(cut)))
    return `${head} ${await recognize(model, columns(strip, Math.round(cut), width))}`.trim()
  }
  const first = await readAt(model, strip, FIRST_HEIGHT)
  // The model skips a narrow letter without any doubt, but the picture shows how many there are at least.
  const letters = gapsIn(strip, 1).length + 1
  const missing = ({ text }: Reading) => (HAN.test(text) ? 0 : Math.max(0, letters - text.replaceAll(" ", "").length))
  const worth = (reading: Reading) => reading.mean - 0.05 * Math.min(3, missing(reading))
  const isDoubtful = first.mean > 0 && (first.least < SURE || missing(first) > 0)
  const second = isDoubtful ? await readAt(model, strip, SECOND_HEIGHT, HAN.test(first.text) ? 1 : WIDER) : first
  const { text, mean } = worth(second) + 0.01 >= worth(first) ? second : first
  return mean >= NOISE && /[\p{L}\p{N}]/u.test(text) ? tidy(text.trim()) : ""
}
