import { byId, el } from "../../../../fleet/relay/page/browser/dom.ts"
import { call, events, Refusal } from "../../../../fleet/relay/page/browser/session.ts"
import type { PageEvent, ShownAction } from "../pageData.ts"
import { followScreen, markElement } from "./screen.ts"

const MAX_ROWS = 200
const RETRY_MS = 1000
const STOPPED =
  "Stopped. Every action on this machine is refused until you lift the stop, also after this page is closed."

const token = location.hash.slice(1)
const [stopButton, list] = [byId<HTMLButtonElement>("stop"), byId("actions")]
const tones = { running: "busy", confirmed: "good", sent: "", failed: "bad" }
let isStopped = false

const problemText = (error: unknown) =>
  error instanceof Refusal
    ? error.message
    : "farhand watch does not answer, so nothing here is live and Stop cannot work."

const showAction = ({ id, words, window, rect, state, error, conversation, at }: ShownAction) => {
  const row = el(
    "div",
    "row",
    el("span", "", words),
    el("span", `badge ${tones[state]}`, error ?? state),
    el("span", "soft", [new Date(at).toLocaleTimeString(), window, conversation].filter(Boolean).join(" · ")),
  )
  row.dataset.id = id
  const begun = list.querySelector(`[data-id="${CSS.escape(id)}"]`)
  if (begun) begun.replaceWith(row)
  else list.prepend(row)
  list.children[MAX_ROWS]?.remove()
  if (rect) markElement(rect)
}

const show = (event: PageEvent) => {
  if (event.type === "action") return showAction(event.action)
  isStopped = event.stopped
  document.title = `${isStopped ? "Stopped: " : ""}${event.machine}`
  document.body.classList.toggle("stopped", isStopped)
  document.body.classList.remove("away")
  byId("status").textContent = event.machine
  byId("notice").textContent = isStopped ? STOPPED : ""
  stopButton.textContent = isStopped ? "Lift the stop" : "Stop"
  stopButton.disabled = false
}

stopButton.addEventListener("click", ({ detail: clicks }) => {
  // The second half of a hurried double click must not lift the stop.
  if (isStopped && clicks > 1) return
  call<PageEvent>(isStopped ? "lift" : "stop", { token, body: {} }).then(show, (error) => {
    byId("notice").textContent = problemText(error)
  })
})
window.addEventListener("hashchange", () => location.reload())

const followEvents = async (signal: AbortSignal) => {
  for await (const event of events<PageEvent>("events", { token, signal })) show(event)
}

for (;;) {
  const connection = new AbortController()
  const { signal } = connection
  const error = await Promise.race([followEvents(signal), followScreen(token, signal)]).catch(
    (thrown: unknown) => thrown,
  )
  connection.abort()
  document.body.classList.add("away")
  byId("status").textContent = problemText(error)
  stopButton.disabled = true
  if (error instanceof Refusal && error.status === 401) break
  await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
}
