/** The live picture, and the mark on the element that was last acted on. */
import type { Rect } from "../../../../../domain/desktop/protocol/shapes.ts"
import { byId } from "../../../../fleet/relay/page/browser/dom.ts"
import { call } from "../../../../fleet/relay/page/browser/session.ts"
import type { ScreenReply, ScreenUpdate } from "../pageData.ts"

const [canvas, mark] = [byId<HTMLCanvasElement>("screen"), byId("mark")]
let shown: Rect | undefined
let marked: Rect | undefined

const placeMark = () => {
  mark.hidden = !shown || !marked
  if (!shown || !marked) return
  const percent = (part: number, whole: number) => `${(100 * part) / whole}%`
  mark.classList.toggle("point", marked.width === 0)
  Object.assign(mark.style, {
    left: percent(marked.x - shown.x, shown.width),
    top: percent(marked.y - shown.y, shown.height),
    width: percent(marked.width, shown.width),
    height: percent(marked.height, shown.height),
  })
}

export const markElement = (rect: Rect) => {
  marked = rect
  placeMark()
}

const draw = async ({ rect, width, height, patches }: ScreenUpdate) => {
  const decoded = await Promise.all(
    patches.map(async ({ x, y, png }) => {
      const bytes = Uint8Array.from(atob(png), (char) => char.charCodeAt(0))
      return { x, y, image: await createImageBitmap(new Blob([bytes])) }
    }),
  )
  // Setting the size clears the canvas.
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height })
  for (const { x, y, image } of decoded) {
    canvas.getContext("2d")!.drawImage(image, x, y)
    image.close()
  }
  byId("view").hidden = false
  shown = rect
  placeMark()
}

const untilVisible = () =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }))

/** Ends only by failing. No picture is taken for a tab that nobody sees. */
export const followScreen = async (token: string, signal: AbortSignal) => {
  for (let version = 0, hasProblem = false; ;) {
    if (document.hidden) await untilVisible()
    const path: string = `screen?since=${version}${hasProblem ? "&problem" : ""}`
    const { update, problem } = await call<ScreenReply>(path, { token, signal })
    if (update) await draw(update)
    version = update?.version ?? version
    hasProblem = problem !== undefined
    byId("problem").textContent = problem ?? ""
    document.body.classList.toggle("blind", hasProblem)
  }
}
