// How much of what a window's tree says was read from its picture, at the right place.
import { overlap } from "../../src/domain/desktop/geometry.ts"

const HAN = /\p{Script=Han}/u

/** Words are compared letter for letter, without their case and the punctuation round them. */
const wordsOf = (text: string) => text.toLowerCase().match(/\p{L}[\p{L}\p{N}]+/gu) ?? []

/** A Chinese label counts if all its characters were read, in order and with no other between them. */
const hanOf = (text: string) => text.replace(/\P{Script=Han}/gu, "")

export const scoreOf = ({ language, labels }, lines) => {
  const misses = []
  let total = 0
  for (const { name, rect } of labels) {
    const read = lines
      .filter((line) => overlap(rect, line.rect))
      .map((line) => line.text)
      .join(" ")
    const found = new Set(wordsOf(read))
    const wanted = language === "en" ? wordsOf(name) : HAN.test(name) ? [hanOf(name)] : []
    total += wanted.length
    for (const unit of wanted) {
      if (!(language === "en" ? found.has(unit) : hanOf(read).includes(unit))) misses.push({ unit, read })
    }
  }
  return { total, misses }
}
