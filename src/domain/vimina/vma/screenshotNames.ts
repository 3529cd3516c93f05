import { safeFileName } from "../../safeFileName.ts"
import { ScriptSyntaxError } from "../errors.ts"
import { linesOf } from "./parse.ts"

/** By its text, because Vimina's engine need not read a line as ours does. */
const takesScreenshot = /^screenshot(?!\w*\s*=)|^(?!\/\/).*\bscreenshot\(/i
/** No comment may follow, since that engine would take it for part of the name. */
const plainScreenshot =
  /^screenshot[ (]{0,4}(?:["']?([\p{L}\p{N}_.-]{1,60}\.png)["']?(?:[ ,]{1,4}-?\d{1,5}){0,4})? ?\)?$/iu

const isConfined = (line: string) => {
  const match = plainScreenshot.exec(line)
  return match !== null && (match[1] === undefined || safeFileName(match[1]) === match[1])
}

/** Vimina's own engine writes a screenshot to any path. A plain name lands in its working directory, which is ours. */
export const unconfinedScreenshot = (source: string): ScriptSyntaxError | undefined => {
  const index = linesOf(source).findIndex((line) => takesScreenshot.test(line.trim()) && !isConfined(line.trim()))
  const problem =
    'On Vimina.exe a screenshot stands alone on its line, with a plain name and numbers written out: screenshot "a.png" 0 0 400 300.'
  return index < 0 ? undefined : new ScriptSyntaxError({ line: index + 1, column: 1, problem })
}
